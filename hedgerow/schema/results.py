"""What the services return, with ids in place of row numbers."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Generic, TypeVar

import polars as pl

Entry = TypeVar("Entry")


def _frame(entries: Sequence[Any]) -> pl.DataFrame:
    """A row for each entry, with the items in `because` as their ids."""
    rows = [asdict(entry) for entry in entries]
    for row in rows:
        if "because" in row:
            row["because"] = [item["id"] for item in row["because"]]
        # A struct with no fields cannot be stored, and attributes differ from item to item.
        if "attributes" in row:
            row["attributes"] = json.dumps(row["attributes"])
    return pl.DataFrame(rows, infer_schema_length=None, strict=False)


class Strategy(StrEnum):
    """How a ranking was made."""

    HISTORY = "HISTORY"  # the model, from the user's own events up to now
    ITEMS = "ITEMS"  # the model, from the given items
    CONTENT = "CONTENT"  # from items newer than the model, placed by links, keywords or categories
    POPULAR_IN_CELL = "POPULAR_IN_CELL"
    POPULAR = "POPULAR"


# Not frozen, which would make each of an answer's items three times as slow to build.
@dataclass
class Item:
    """Anything that can be recommended. The fields from `year` on belong to papers."""

    id: str
    kind: str
    title: str | None
    url: str | None
    categories: list[str]
    size: int | None
    hidden: bool
    attributes: dict[str, Any]
    year: int | None
    abstract: str | None
    doi: str | None
    authors: list[str]
    keywords: list[str]
    citations: int | None


@dataclass
class ScoredItem(Item):
    score: float
    because: list[Item]  # the user's own items that weigh most in the score


@dataclass(frozen=True)
class PageInfo:
    has_next_page: bool
    end_cursor: str | None


@dataclass(frozen=True)
class Page(Generic[Entry]):
    items: list[Entry]
    page_info: PageInfo

    def to_frame(self) -> pl.DataFrame:
        return _frame(self.items)


@dataclass(frozen=True)
class Ranking(Page[ScoredItem]):
    strategy: Strategy
    model_version: int


@dataclass
class ListedPaper(Item):
    role: str  # COVERING, BRIDGE, PINNED or RELATED
    covers: list[str]


@dataclass(frozen=True)
class PaperLink:
    source: str
    target: str
    kind: str  # CITATION or PREDICTED
    weight: float
    in_tree: bool
    shared_authors: list[str]
    shared_keywords: list[str]
    years_apart: int | None


@dataclass(frozen=True)
class UnmatchedKeyword:
    keyword: str
    suggestions: list[str]


@dataclass(frozen=True)
class ReadingList:
    papers: list[ListedPaper]  # in reading order
    links: list[PaperLink]
    cost: float  # of the tree alone
    optimal: bool
    lower_bound: float
    connected: bool
    unmatched: list[UnmatchedKeyword]

    def to_frame(self) -> pl.DataFrame:
        return _frame(self.papers)


@dataclass(frozen=True)
class Keyword:
    text: str
    papers: int


@dataclass
class PlannedItem(Item):
    share: float  # of the cell's coming requests


@dataclass(frozen=True)
class CachePlan:
    cell: str
    known_cell: bool  # if not, the plan follows the demand of all cells
    items: list[PlannedItem]
    expected_hit_ratio: float
    fetch: list[str]
    evict: list[str]
    model_version: int

    def to_frame(self) -> pl.DataFrame:
        return _frame(self.items)


@dataclass(frozen=True)
class Cell:
    id: str
    users: int


@dataclass(frozen=True)
class Interaction:
    item: Item
    time: datetime | None
    value: float | None
    cell: str | None


@dataclass(frozen=True)
class User:
    id: str
    cell: str | None
    interactions: int


@dataclass(frozen=True)
class ModelInfo:
    """One kept version. The accuracy is that of its check, and None if that was skipped."""

    version: int
    name: str
    trained_at: datetime
    published: bool
    users: int
    items: int
    events: int
    recall: float | None
    ndcg: float | None


@dataclass(frozen=True)
class Overview:
    """What a view holds."""

    items: int
    papers: int
    users: int
    built_at: datetime  # when it was read from Neo4j; on an edge node, the snapshot's date
    sequence: int  # the last live write that it reflects


@dataclass(frozen=True)
class Recorded:
    stored: int
    merged: int  # events that were already known
    unknown_items: list[str]  # their events were not stored
