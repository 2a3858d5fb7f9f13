"""The items, and the mapping between their ids and their rows."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import polars as pl

from hedgerow.schema.arrays import Ints, Mask
from hedgerow.schema.graph import MAX_ID_LENGTH, erasure_digest
from hedgerow.schema.identifiers import reference_keys
from hedgerow.schema.items import item_table
from hedgerow.schema.results import Item

_FIELDS = (
    *("id", "kind", "title", "url", "categories", "size", "hidden", "attributes"),
    *("year", "abstract", "doi", "authors", "keywords", "citations"),
)
_LISTS = ("categories", "authors", "keywords", "aliases")
_REMEMBERED_ITEMS = 20_000


class Catalogue:
    """Immutable. Papers come first, so a paper's row is also its number in the library.

    Rows never move: a deleted item stays as a hidden row with no id until the view is rebuilt.
    """

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        self.ids = table["id"]
        self.paper_count = table.height - table["citations"].null_count()
        self.visible: Mask = ~table["hidden"].to_numpy()
        self.present: Mask = self.ids.is_not_null().to_numpy()
        described = table.select(_FIELDS)
        self._remembered = lru_cache(_REMEMBERED_ITEMS)(lambda row: _fields(described, row))

    @classmethod
    def build(cls, items: pl.DataFrame, citations: Ints) -> Self:
        """`citations` has a count for each paper."""
        counts = pl.Series(citations).extend_constant(None, len(items) - len(citations))
        return cls(items.with_columns(citations=counts).select(*_FIELDS, "aliases").rechunk())

    def __len__(self) -> int:
        return len(self.ids)

    def fields(self, row: int) -> dict[str, Any]:
        """The arguments of `Item`, which the caller may change."""
        fields = self._remembered(row).copy()
        for name in ("categories", "attributes", "authors", "keywords"):
            fields[name] = fields[name].copy()
        return fields

    def item(self, row: int) -> Item:
        return Item(**self.fields(row))

    def row(self, id: str) -> int | None:
        """Finds a paper by any of its identifiers, too."""
        row = self._row_of_id.get(id)
        if row is None and self.paper_count and len(id) <= MAX_ID_LENGTH:
            known = self._row_of_alias
            return next((known[key] for key in reference_keys(id) if key in known), None)
        return row

    def rows(self, ids: Iterable[str]) -> Ints:
        """The rows of those ids that are known."""
        return np.array([row for row in map(self.row, ids) if row is not None], np.int32)

    def of_kinds(self, kinds: Sequence[str]) -> Mask:
        names, codes = self._kinds
        return np.array([name in kinds for name in names], bool)[codes]

    def like(self, rows: Ints) -> Mask:
        """The visible items of the same kinds as these; with no rows, of every kind."""
        names, codes = self._kinds
        if len(names) < 2 or not len(rows):
            return self.visible
        kinds = frozenset(codes[rows].tolist())
        if kinds not in self._visible_of_kinds:
            self._visible_of_kinds[kinds] = self.visible & np.isin(codes, list(kinds))
        return self._visible_of_kinds[kinds]

    def in_categories(self, categories: Sequence[str]) -> Mask:
        """Letter case is ignored."""
        found = np.zeros(len(self), bool)
        for category in categories:
            found[self._rows_of_category.get(category.lower(), [])] = True
        return found

    def titled(self, text: str) -> Mask:
        """The items whose title or id contains the text, in any letter case."""
        contains = pl.col("title", "id").str.to_lowercase().str.contains(text.lower(), literal=True)
        return (
            self.table.select(pl.any_horizontal(contains)).to_series().fill_null(False).to_numpy()
        )

    def updated(self, erased: set[str], items: list[dict[str, Any]]) -> Self:
        """With the items of these digests deleted, and then the given ones changed or added."""
        table, known = self.table, self._row_of_id
        gone = [row for digest in erased if (row := self._row_of_digest.get(digest)) is not None]
        if gone:
            is_gone = pl.int_range(pl.len()).is_in(gone)
            table = table.with_columns(
                id=pl.when(~is_gone).then("id"), hidden=is_gone | pl.col("hidden")
            )
        elif not items:
            return self
        if items:
            given = item_table({name: [item[name] for item in items] for name in items[0]})
            is_new = pl.Series([known.get(id) in (None, *gone) for id in given["id"]])
            table = table.update(given.filter(~is_new), on="id", maintain_order="left")
            table = pl.concat([table, given.filter(is_new).sort("id")], how="diagonal")
        updated = type(self)(table.with_columns(pl.col(_LISTS).fill_null([])))
        if not gone and len(updated) == len(self):
            updated._row_of_id = known
        return updated

    @cached_property
    def _row_of_id(self) -> dict[str, int]:
        return dict(zip(self.ids.to_list(), range(len(self)), strict=True))

    @cached_property
    def _row_of_alias(self) -> dict[str, int]:
        aliases = self.table.with_row_index().drop_nulls("id").select("aliases", "index")
        return dict(aliases.explode("aliases").drop_nulls().iter_rows())

    @cached_property
    def _row_of_digest(self) -> dict[str, int]:
        return {erasure_digest("Item", id): row for id, row in self._row_of_id.items() if id}

    @cached_property
    def _kinds(self) -> tuple[list[str], Ints]:
        kinds = self.table["kind"]
        return kinds.unique().sort().to_list(), kinds.rank("dense").to_numpy().astype(np.intp) - 1

    @cached_property
    def _visible_of_kinds(self) -> dict[frozenset[int], Mask]:
        return {}

    @cached_property
    def _rows_of_category(self) -> dict[str, Ints]:
        pairs = self.table.select("categories").with_row_index().explode("categories").drop_nulls()
        groups = pairs.group_by(pl.col("categories").str.to_lowercase()).agg("index")
        return {name: rows.to_numpy() for name, rows in zip(*groups.iter_columns(), strict=True)}


def _fields(described: pl.DataFrame, row: int) -> dict[str, Any]:
    fields = described.row(row, named=True)
    text, fields["attributes"] = fields["attributes"], {}
    with suppress(TypeError, ValueError):  # absent, or edited into something else in Cypher
        fields["attributes"] = dict(json.loads(text))
    return fields
