"""Reads the items, and the links between papers, back as columns."""

from array import array
from itertools import islice

import numpy as np
import polars as pl

from hedgerow.cypher.database import Database, Transaction
from hedgerow.cypher.nodes import ItemNodes
from hedgerow.schema.items import STORED_ITEM_COLUMNS, item_table
from hedgerow.schema.links import Links
from hedgerow.schema.records import DEFAULT_KIND

_ROWS_AT_ONCE = 20_000


def read_items(database: Database) -> pl.DataFrame:
    """Papers first, so that a paper's number is its row; then by id."""
    items = database.reading(_read_items).with_columns(
        pl.col(pl.List(pl.String)).fill_null([]),
        pl.col("terms").fill_null(""),
        pl.col("kind").fill_null(DEFAULT_KIND),
    )
    linked = pl.col("linked_keywords").list.sort()
    keywords = pl.when(linked.list.len() > 0).then(linked).otherwise("given_keywords")
    items = items.with_columns(linked, keywords=keywords)
    return items.sort("paper", "id", descending=[True, False])


def _read_items(transaction: Transaction) -> pl.DataFrame:
    records = transaction.stream("graph.items")
    parts = [STORED_ITEM_COLUMNS.to_frame()]
    while rows := list(islice(records, _ROWS_AT_ONCE)):
        parts.append(item_table(dict(zip(rows[0].keys(), zip(*rows, strict=True), strict=True))))
    return pl.concat(parts)


def read_links(database: Database, paper_ids: pl.Series) -> Links:
    """Citations and then predicted links, each sorted by their ends' rows in `paper_ids`."""
    return database.reading(lambda transaction: _read_links(transaction, paper_ids))


def _read_links(transaction: Transaction, paper_ids: pl.Series) -> Links:
    paper_nodes = ItemNodes(transaction, paper_ids)
    sources, counts = array("q"), array("q")
    columns = [array(code) for code in "qdbd"]
    for node, *lists in transaction.stream("graph.links"):
        sources.append(node)
        counts.append(len(lists[0]))
        for column, values in zip(columns, lists, strict=True):
            column.fromlist(values)
    targets, weight, predicted, score = map(np.asarray, columns)
    source = paper_nodes.rows(np.repeat(sources, counts))
    target = paper_nodes.rows(targets)
    order = np.lexsort((target, source, predicted))
    order = order[((source >= 0) & (target >= 0) & (source != target))[order]]
    return Links(source[order], target[order], weight[order], predicted[order] > 0, score[order])
