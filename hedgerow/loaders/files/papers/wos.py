"""Web of Science, as tagged plain text or as a table whose columns are the same tags."""

import re
from collections.abc import Iterator
from pathlib import Path

import rispy

from hedgerow.loaders.files.papers.description import Description, Entry
from hedgerow.loaders.files.papers.references import split_references, written_reference_keys
from hedgerow.loaders.files.papers.table import table_rows
from hedgerow.loaders.files.papers.tagged import Tags, read_tagged
from hedgerow.loaders.files.tables.columns import Layout
from hedgerow.loaders.files.tables.delimited import find_header, read_delimited

SIGNATURE = re.compile(r'^PT [A-Z] *$|^"?PT"?[\t,;] ?"?[A-Z]{2}\b|\AFN .*\nVR ', re.M | re.I)

_TAGS = (
    "AU",
    "AF",
    "TI",
    "DE",
    "ID",
    "AB",
    "CR",
    "PD",
    "PY",
    "EA",
    "VL",
    "BP",
    "DI",
    "WC",
    "UT",
    "PM",
)
_ONE_PER_LINE = ("AU", "AF", "CR")
_TABLE = Layout("papers", {tag: tag.lower() for tag in ("PT", *_TAGS)}, required=("PT", "TI"))


def read_wos(path: Path, text: str) -> Iterator[Entry]:
    header = find_header(text, _TABLE)
    if header is None:
        pattern = r"(?!FN|VR|EF)[A-Z][A-Z\d]( |$)"
        yield from read_tagged(text, rispy.WokParser, pattern, _TAGS, _describe)
        return
    table = read_delimited(path, text, header, _TABLE)
    for line, row in table_rows(table, {tag: table.whole(tag) for tag in _TAGS}):
        yield line, row if isinstance(row, str) else _describe(_as_tags(row))


def _as_tags(row: dict[str, str]) -> Tags:
    tags = Tags()
    for tag, cell in row.items():
        tags[tag] = split_references(cell) if tag in _ONE_PER_LINE else [cell]
    return tags


def _describe(tags: Tags) -> Description:
    return Description(
        doi="".join(tags.lines("DI")),
        other_ids=[tags.text("UT"), f"pmid:{tags.text('PM')}"],
        title=tags.text("TI"),
        authors=tags.lines("AF", "AU"),
        date=tags.text("PY", "EA"),
        month=tags.text("PD"),
        abstract=tags.text("AB"),
        keywords=[*tags.text("DE").split(";"), *tags.text("ID").split(";")],
        categories=tags.text("WC").split(";"),
        volume=tags.text("VL"),
        pages=tags.text("BP"),
        references=[written_reference_keys(reference) for reference in tags.lines("CR")],
    )
