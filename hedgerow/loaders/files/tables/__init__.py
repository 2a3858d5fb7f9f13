"""Tables in every format, opened as one `Table`."""

import re
from dataclasses import replace

import polars as pl

from hedgerow.loaders.files.json_records import looks_like_json
from hedgerow.loaders.files.sources import File, UnfitError
from hedgerow.loaders.files.tables.columns import INTERACTIONS, Layout
from hedgerow.loaders.files.tables.delimited import assume_header, find_header, read_delimited
from hedgerow.loaders.files.tables.movielens import is_movielens, read_movielens
from hedgerow.loaders.files.tables.table import Table
from hedgerow.loaders.files.tables.typed import read_frame, read_json, read_parquet
from hedgerow.loaders.files.tables.user_lines import looks_like_user_lines, read_user_lines

_FORMATS_BY_SUFFIX = {
    "parquet": "parquet",
    "json": "json",
    "jsonl": "json",
    "ndjson": "json",
    "bib": "bibtex",
    "bibtex": "bibtex",
    "ris": "ris",
    "ciw": "wos",
    "abs": "arxiv",
}


def format_by_name(file: File) -> str | None:
    """The format that the file's suffix or first bytes declare, before any text is decoded."""
    suffix = file.name.rpartition(".")[2]
    if suffix in _FORMATS_BY_SUFFIX:
        return _FORMATS_BY_SUFFIX[suffix]
    if suffix in ("xlsx", "xls", "ods"):
        raise UnfitError("it is a workbook.", "Save the sheet as CSV.")
    if suffix in ("enw", "nbib"):
        raise UnfitError("EndNote's and PubMed's own formats are not read.", "Export RIS or CSV.")
    if re.match(r"cit-hep..-dates", file.name):  # it would pass for a list of pairs
        raise UnfitError("its dates disagree with the papers' records, whose ids give the month.")
    if file.data.startswith(b"PAR1"):
        return "parquet"
    return "movielens" if is_movielens(file) else None


def open_table(source: File | pl.DataFrame, layout: Layout, format: str | None) -> Table:
    if isinstance(source, pl.DataFrame):
        return read_frame(source, layout)
    format = format or format_by_name(source)
    if format == "parquet":
        return read_parquet(source, layout)
    if format == "movielens":
        return read_movielens(source, layout)
    interactions = layout.kind == INTERACTIONS.kind
    if format not in (None, "csv", "json") and not (format == "lines" and interactions):
        raise UnfitError(f"the {format} format holds no table of {layout.kind}.")
    text = source.text()
    if format == "json" or (format is None and looks_like_json(text)):
        return read_json(source.path, text, layout)
    if format == "lines":
        return read_user_lines(source.path, text, layout, certain=True)
    if not layout.by_position and (header := find_header(text, layout)):
        return read_delimited(source.path, text, header, layout)
    # In a folder, only its name tells a list of users' cells from a list of their items.
    if not source.named and not re.search(layout.hint, source.name):
        layout = replace(layout, pair=())
    elif interactions and not format and not layout.chosen and looks_like_user_lines(text):
        return read_user_lines(source.path, text, layout, certain=False)
    return read_delimited(source.path, text, assume_header(text, layout), layout)
