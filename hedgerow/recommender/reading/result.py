"""A reading list, on paper numbers."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    COVERING = "covering"  # in the tree, and has a keyword
    BRIDGE = "bridge"  # in the tree only to join others
    PINNED = "pinned"  # included by request
    RELATED = "related"  # added around the tree to reach the list's size


@dataclass(frozen=True)
class ListedPaper:
    row: int
    role: Role
    covers: tuple[str, ...]  # the keywords it has, as the request spells them


@dataclass(frozen=True)
class ListedLink:
    source: int
    target: int
    predicted: bool
    weight: float
    in_tree: bool


@dataclass(frozen=True)
class Unmatched:
    keyword: str
    suggestions: tuple[str, ...]


@dataclass(frozen=True)
class ReadingList:
    papers: tuple[ListedPaper, ...]  # in reading order
    links: tuple[ListedLink, ...]  # every link between two listed papers
    cost: float  # the objective's value for the tree alone
    optimal: bool  # it is proven that no tree, or set of as few trees, is cheaper
    lower_bound: float  # on `cost`
    connected: bool  # false if the keywords need several trees
    unmatched: tuple[Unmatched, ...]
