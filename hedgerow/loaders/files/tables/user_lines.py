"""Lines of `user item item ...`, as research data sets are shared."""

import re
from pathlib import Path

import polars as pl

from hedgerow.loaders.files.sources import UnfitError
from hedgerow.loaders.files.tables.columns import Layout
from hedgerow.loaders.files.tables.delimited import head_lines, opens_with_names, split_lines
from hedgerow.loaders.files.tables.table import Table


def looks_like_user_lines(text: str) -> bool:
    """Words between spaces, with no sign of another separator or of an unknown header."""
    lines = [line.strip() for line in head_lines(text) if line.strip()]
    if not any(" " in line for line in lines) or re.search(r'[,;|\t"#]', "".join(lines)):
        return False
    return not opens_with_names(lines)


def read_user_lines(path: Path, text: str, layout: Layout, certain: bool) -> Table:
    """One row for each item on a line. A line with only a user holds no interaction."""
    words = pl.col("text").str.extract_all(r"\S+")
    lines = split_lines(text).select("line", user=words.list.first(), item=words.list.slice(1))
    lines = lines.drop_nulls("user")
    if not certain and lines["item"].list.len().max() != 1 and lines["user"].is_duplicated().any():
        raise UnfitError(
            "a user has several lines, so these may be columns such as `user item rating`.",
            "Say --format lines if every word after the first is an item, or give positions: "
            "--column user=1 --column item=2 --column value=3.",
        )
    rows = lines.explode("item", empty_as_null=False)
    return Table(path, layout, ("user", "item"), (rows["user"], rows["item"]), rows["line"])
