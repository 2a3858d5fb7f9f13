"""RIS, as reference managers and Scopus write it."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

import rispy

from hedgerow.loaders.files.papers.description import Description, Entry
from hedgerow.loaders.files.papers.references import split_references, written_reference_keys
from hedgerow.loaders.files.papers.tagged import Tags, read_tagged

SIGNATURE = re.compile(r"^TY[ \xa0]{1,2}[-–—]", re.M)

_TAGS = (
    *("TI", "T1", "CT", "BT", "AU", "A1", "PY", "Y1", "DA", "AB", "N2"),
    *("KW", "DO", "DI", "UR", "AN", "VL", "SP", "N1", "CR"),
)
_REFERENCES = "References:"


def read_ris(text: str) -> Iterator[Entry]:
    # The standard puts two spaces and a hyphen after a tag; other writers and editors don't.
    spaces = "{1,2}" if re.search(r"(?m)^TY -", text) else "{2}"
    text = re.sub(rf"(?m)^([A-Z][A-Z\d])[ \xa0]{spaces}[-–—](?:[ \xa0]|$)", r"\1  - ", text)
    return read_tagged(text, rispy.RisParser, r"[A-Z][A-Z\d]  -", _TAGS, _describe)


def _describe(tags: Tags) -> Description:
    links = tags.lines("UR")
    month = re.match(r"\d{4}[-/](\d\d?)", tags.text("DA"))
    return Description(
        doi="".join(tags.lines("DO", "DI")[:1]),
        other_ids=[*tags.lines("AN"), *links],
        title=tags.text("TI", "T1", "CT", "BT"),
        authors=tags.lines("AU", "A1"),
        date=tags.text("PY", "Y1", "DA"),
        month=month[1] if month else tags.text("DA"),
        abstract=tags.text("AB", "N2"),
        keywords=[keyword for line in tags.lines("KW") for keyword in line.split(";")],
        url="".join(links[:1]),
        volume=tags.text("VL"),
        pages=tags.text("SP"),
        references=[written_reference_keys(text) for text in tags.lines("CR") or _noted(tags)],
    )


def _noted(tags: Tags) -> list[str]:
    """Scopus lists references in a note, one to a line, each but the last ending in `;`."""
    lines = list(dropwhile(lambda line: not line.startswith(_REFERENCES), tags.lines("N1")))
    count = sum(1 for _ in takewhile(lambda line: line.endswith(";"), lines)) + 1
    listed = " ".join(lines[:count]).removeprefix(_REFERENCES).strip()
    return list(filter(None, split_references(listed)))
