"""Why two papers are linked: the three things that their KTA weight is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hedgerow.schema.text import author_key, phrase


@dataclass(frozen=True)
class PaperFacts:
    authors: Sequence[str]
    keywords: Sequence[str]
    year: int | None


@dataclass(frozen=True)
class LinkReasons:
    shared_authors: tuple[str, ...]
    shared_keywords: tuple[str, ...]
    years_apart: int | None


def link_reasons(first: PaperFacts, second: PaperFacts) -> LinkReasons:
    """What the papers share, as the first one spells it."""
    return LinkReasons(
        _shared(first.authors, second.authors, author_key),
        _shared(first.keywords, second.keywords, phrase),
        None if first.year is None or second.year is None else abs(first.year - second.year),
    )


def _shared(
    ours: Sequence[str], theirs: Sequence[str], key: Callable[[str], str]
) -> tuple[str, ...]:
    their_keys = set(map(key, theirs))
    return tuple(text for text in ours if key(text).strip() and key(text) in their_keys)
