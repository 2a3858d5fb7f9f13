"""Sorts references into citations between known papers and references that must wait."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeAlias

from hedgerow.loaders.identity import PaperIndex
from hedgerow.schema.identifiers import reference_keys

Keys: TypeAlias = tuple[str, ...]


class Bibliography(NamedTuple):
    citing: str  # an identifier in any spelling
    cited: Iterable[Keys]


@dataclass
class Resolution:
    """`citations` and `waiting` hold no repeats. The counts are of references as given."""

    citations: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    waiting: defaultdict[str, set[Keys]] = field(default_factory=lambda: defaultdict(set))
    resolved: int = 0
    unresolved: int = 0
    self_citations: int = 0


def resolve(bibliographies: Iterable[Bibliography], index: PaperIndex) -> Resolution:
    """A reference waits if either end is unknown. One with no keys is only counted."""
    find = cache(index.resolve)
    result = Resolution()
    for spelling, references in bibliographies:
        citing = index.resolve(reference_keys(spelling))
        for keys in references:
            cited = find(keys)
            if (citing and citing == cited) or spelling in keys:
                result.self_citations += 1
            elif citing and cited:
                result.resolved += 1
                result.citations[citing].add(cited)
            else:
                result.unresolved += 1
                if keys:
                    result.waiting[citing or spelling].add(keys)
    return result
