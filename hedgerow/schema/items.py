"""Stored items as a table."""

from collections.abc import Mapping, Sequence

import polars as pl

_TEXTS = pl.List(pl.String)
STORED_ITEM_COLUMNS = pl.Schema(
    {
        "id": pl.String(),
        "paper": pl.Boolean(),
        "kind": pl.String(),
        "title": pl.String(),
        "url": pl.String(),
        "categories": _TEXTS,
        "size": pl.Int64(),
        "hidden": pl.Boolean(),
        "attributes": pl.String(),
        "year": pl.Int32(),
        "month": pl.Int32(),
        "abstract": pl.String(),
        "doi": pl.String(),
        "authors": _TEXTS,
        "aliases": _TEXTS,
        "terms": pl.String(),
        "given_keywords": _TEXTS,
        "linked_keywords": _TEXTS,
    }
)


def item_table(columns: Mapping[str, Sequence[object]]) -> pl.DataFrame:
    """An edit in Cypher may leave a value of another type, which must not stop every server."""
    types = STORED_ITEM_COLUMNS
    return pl.DataFrame([pl.Series(n, v, types[n], strict=False) for n, v in columns.items()])
