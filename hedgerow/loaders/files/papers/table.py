"""Papers in a table: one of your own, or an export from Scopus or a reference manager."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
import polars as pl

from hedgerow.loaders.files.options import ReadOptions
from hedgerow.loaders.files.papers.description import Description, Entry, read_date, split_list
from hedgerow.loaders.files.papers.names import split_names
from hedgerow.loaders.files.papers.references import written_reference_keys
from hedgerow.loaders.files.tables.numbers import read_sizes
from hedgerow.loaders.files.tables.table import ABSENT, LIST_MARK, Table, mark_lists
from hedgerow.schema.graph import MAX_ID_LENGTH
from hedgerow.schema.identifiers import reference_keys

_UNDATED = ("", "0", "n.d.", "in press", "forthcoming", "unknown", *ABSENT)
_NO_ABSTRACT = "[No abstract available]"  # Scopus
_LISTS = ("authors", "keywords", "index_keywords", "references", "categories")
_BLANK_IN_R = ("authors", "abstract", "keywords", "index_keywords", "categories", "url")
_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family")  # CSL JSON
# A DOI may end in something like `3.0.CO;2-X`.
_BETWEEN_REFERENCES = re.compile(r";(?!2-[\w#](?![\w.]))|[|\n]")


def read_paper_table(table: Table, options: ReadOptions) -> Iterator[Entry]:
    columns = {role: table.whole(role) for role in table.layout.spellings}
    columns |= {role: columns[role].replace("NA", None) for role in _BLANK_IN_R}
    columns |= {role: mark_lists(columns[role]) for role in _LISTS}
    columns["id"] = table.ids("id", required=False)
    columns["size"] = read_sizes(table, options.decimal).cast(pl.String)
    for line, row in table_rows(table, columns):
        yield line, row if isinstance(row, str) else _describe(row, "id" in table.places)


def table_rows(
    table: Table, columns: Mapping[str, pl.Series]
) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Each row with its blanks as empty texts, or the reason why it was refused."""
    parsed = table.finish(line=table.lines, **{k: c.fill_null("") for k, c in columns.items()})
    yield from ((row.pop("line"), row) for row in parsed.rows.iter_rows(named=True))
    yield from ((reject.line, reject.cause) for reject in parsed.rejects)


def _describe(row: dict[str, str], has_ids: bool) -> Description | str:
    date = re.sub(r"^([12])[,. ](\d{3})$", r"\1\2", row["year"])  # formatted as a quantity
    if date.lower() not in _UNDATED and read_date(date)[0] is None:
        return f"year is not a year: {date[:60]!r}"
    return Description(
        id=row["id"],
        doi=row["doi"],
        other_ids=[row["arxiv"], row["source_id"], "pmid:" + row["pmid"].removesuffix(".0")],
        title=row["title"].replace(LIST_MARK, " "),
        authors=_elements(row["authors"]) or split_names(row["authors"]),
        date=date,
        abstract=row["abstract"].removeprefix(_NO_ABSTRACT),
        keywords=[*_listed(row["keywords"]), *_listed(row["index_keywords"])],
        categories=_listed(row["categories"]),
        url=row["url"],
        size=int(row["size"]) if row["size"] else None,
        volume=row["volume"],
        pages=row["pages"],
        references=[_keys(text, has_ids) for text in _references(row["references"]) if text],
    )


def _elements(cell: str) -> list[str]:
    """The elements of a cell that was a list in its source. Objects give their name or id."""
    elements = cell.split(LIST_MARK)[:-1]
    return [_label(text) if text.startswith("{") else text.strip() for text in elements]


def _label(text: str) -> str:
    try:
        fields: dict[str, Any] = orjson.loads(text)
    except orjson.JSONDecodeError:
        return text
    name = " ".join(str(fields[part]) for part in _NAME_PARTS if fields.get(part))
    labels = map(fields.get, ("name", "literal", "display_name", "id", "paperId", "doi", "DOI"))
    return name or str(next(filter(None, labels), ""))


def _listed(cell: str) -> list[str]:
    return _elements(cell) or split_list(cell)


def _references(cell: str) -> list[str]:
    if elements := _elements(cell):
        return elements
    pieces = [piece.strip() for piece in _BETWEEN_REFERENCES.split(cell)]
    words = [word.strip(",") for word in cell.split()]
    if len(pieces) > 1:
        return pieces
    if all(word.startswith(("10.", "http")) for word in words) and len(words) > 1:
        return words
    ids = [piece.strip() for piece in cell.split(",")]
    return pieces if any(" " in piece for piece in ids) else ids


def _keys(reference: str, has_ids: bool) -> tuple[str, ...]:
    written = written_reference_keys(reference) if " " in reference else ()
    may_be_id = len(reference) <= MAX_ID_LENGTH and (has_ids or " " not in reference)
    return tuple(dict.fromkeys((*(reference_keys(reference) if may_be_id else ()), *written)))
