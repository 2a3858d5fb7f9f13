"""OpenAlex works: pages of its API, arrays, or the JSON Lines of its snapshot."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hedgerow.loaders.files.json_records import json_records
from hedgerow.loaders.files.papers.description import Description, Entry
from hedgerow.loaders.files.papers.markup import from_html
from hedgerow.schema.identifiers import source_id

_WORK_ID = re.compile(r'"id"\s*:\s*"https?:\\?/\\?/openalex\.org\\?/W\d')
_OWN_FIELD = re.compile(r'"(publication_(year|date)|authorships|referenced_works|display_name)"')


def looks_like_openalex(text: str) -> bool:
    """An id is not enough, since a table of one's own may use OpenAlex's ids."""
    return bool(_WORK_ID.search(text) and _OWN_FIELD.search(text))


def read_openalex(path: Path, text: str) -> Iterator[Entry]:
    for line, work in json_records(path, text):
        try:
            yield line, work if isinstance(work, str) else _describe(work)
        except (AttributeError, TypeError):
            yield line, "a field doesn't have the shape that OpenAlex gives it"


def _describe(work: dict[str, Any]) -> Description:
    url = _text(work, "primary_location", "landing_page_url")
    cited = (source_id(link) for link in work.get("referenced_works") or ())
    return Description(
        doi=_text(work, "doi") or _text(work, "ids", "doi"),
        other_ids=[_text(work, "id"), _text(work, "ids", "pmid")],
        title=from_html(_text(work, "title") or _text(work, "display_name")),
        authors=[
            _text(authorship, "author", "display_name") or _text(authorship, "raw_author_name")
            for authorship in work.get("authorships") or ()
        ],
        date=_text(work, "publication_date") or _text(work, "publication_year"),
        abstract=from_html(
            _abstract(work.get("abstract_inverted_index") or {}) or _text(work, "abstract")
        ),
        keywords=[
            _text(keyword, "display_name") or _text(keyword, "keyword")
            for keyword in work.get("keywords") or ()
        ],
        categories=[_text(work, "primary_topic", "display_name")],
        url=url,
        volume=_text(work, "biblio", "volume"),
        pages=_text(work, "biblio", "first_page"),
        references=[(key,) if key else () for key in cited],
    )


def _text(value: Any, *keys: str) -> str:
    """OpenAlex may give null at any depth."""
    for key in keys:
        value = (value or {}).get(key)
    return "" if value is None else str(value)


def _abstract(places_by_word: dict[str, list[int]]) -> str:
    placed = sorted((place, word) for word, places in places_by_word.items() for place in places)
    return " ".join(word for _, word in placed)
