"""What a node's properties become when a file describes it. Nothing given is ever blanked."""

from collections.abc import Sequence
from typing import Any

import orjson

from hedgerow.loaders.identity import DOI_PREFIX, PaperIndex
from hedgerow.loaders.revisions import Fields
from hedgerow.schema.identifiers import title_key
from hedgerow.schema.records import DEFAULT_KIND, PAPER_KIND, PaperRecord
from hedgerow.schema.text import stemmed_text

_TEXT_FIELDS = ("title", "abstract", "keywords")
_RECORD_FIELDS = (*_TEXT_FIELDS, "authors", "year", "month", "categories", "url", "size")
# Every property of an item that a load may write.
ITEM_FIELDS = (*_RECORD_FIELDS, "kind", "stub", "attributes", "doi", "terms", "aliases", "hints")


def merge_paper(
    paper: str, stored: Fields, records: Sequence[PaperRecord], index: PaperIndex
) -> Fields:
    """Later records win, field by field. A title and a year that meet here join the index."""
    fields: Fields = stored | {"kind": PAPER_KIND, "stub": None}
    for record in records:
        fields |= _given({name: getattr(record, name) for name in _RECORD_FIELDS})
    if not stored.get("terms") or any(
        fields.get(name) != stored.get(name) for name in _TEXT_FIELDS
    ):
        fields["terms"] = stemmed_text(
            fields.get("title"), fields.get("abstract"), fields.get("keywords") or ()
        )
    index.add(paper, (), filter(None, [title_key(fields.get("title"), fields.get("year"))]))
    aliases = index.aliases[paper]
    dois = (alias.removeprefix(DOI_PREFIX) for alias in aliases if alias.startswith(DOI_PREFIX))
    return fields | _given(
        {"aliases": aliases, "hints": index.hints[paper], "doi": next(dois, None)}
    )


def merge_item(stored: Fields, rows: Sequence[Fields]) -> Fields:
    """`rows` have `ITEM_COLUMNS`. Later rows win, field by field and attribute by attribute."""
    fields = stored | {"kind": stored.get("kind") or DEFAULT_KIND, "stub": None}
    for row in rows:
        given = _given(row)
        del given["id"]
        if "attributes" in given:
            old = orjson.loads(fields.get("attributes") or "{}")
            new = old | _given(orjson.loads(given.pop("attributes")))
            if new != old:
                given["attributes"] = orjson.dumps(new).decode()
        fields |= given
    return fields


def can_be_paper(stored: Fields) -> bool:
    """False for an item that was described as something else, such as a film with that id."""
    is_vague = stored["kind"] == DEFAULT_KIND and stored["title"] is None
    return bool(stored["stub"]) or is_vague or stored["kind"] == PAPER_KIND


def contradicts_paper(stored: Fields, row: Fields) -> bool:
    """Whether a row of an items file would rename a paper or make it something else."""
    return bool(stored.get("aliases")) and any(
        row[name] not in (None, stored.get(name)) for name in ("kind", "title")
    )


def _given(fields: dict[str, Any]) -> Fields:
    """Neo4j returns lists, so sequences are copied to lists, which compare equal to them."""
    return {
        name: list(value) if isinstance(value, tuple | list) else value
        for name, value in fields.items()
        if value not in (None, "", (), [])
    }
