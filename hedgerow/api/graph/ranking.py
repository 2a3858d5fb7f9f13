"""Recommendations and cache plans."""

from enum import Enum

import strawberry

from hedgerow.api.graph.catalogue import CatalogueItem, Item, PageInfo
from hedgerow.api.graph.describing import choice, described


@strawberry.enum(description="How a ranking was made.")
class Strategy(Enum):
    HISTORY = choice("HISTORY", "By the model, from the user's events up to now.")
    ITEMS = choice("ITEMS", "By the model, from the given items.")
    CONTENT = choice(
        "CONTENT",
        "From items newer than the model, placed by links, keywords or categories.",
    )
    POPULAR_IN_CELL = choice("POPULAR_IN_CELL", "By popularity in the cell.")
    POPULAR = choice("POPULAR", "By popularity among all users.")


@strawberry.type(description="An item in a ranking.")
class ScoredItem(Item):
    score: float = described("Higher is better. Scores compare only within one ranking.")
    because: list[CatalogueItem] = described(
        "Up to three of the user's items, or of the given ones, that weigh most in the score."
    )


@strawberry.type(description="One page of ranked items, all from one model version.")
class Ranking:
    items: list[ScoredItem] = described("The items, best first.")
    page_info: PageInfo = described("Where this page ends. A cursor lasts as long as its model.")
    strategy: Strategy = described("How the ranking was made.")
    model_version: int = described("The version of the model that answered.")


@strawberry.enum(description="What a cache's capacity counts.")
class CapacityUnit(Enum):
    ITEMS = choice("items", "Items, whatever their size.")
    BYTES = choice("bytes", "Bytes, by each item's `size`.")
    MEGABYTES = choice("megabytes", "Millions of bytes, as an Int ends at 2 GB.")


@strawberry.type(description="An item that a cache should hold.")
class PlannedItem(Item):
    share: float = described("Its expected share of the cell's coming requests.")


@strawberry.type(description="What the cache of one cell should hold.")
class CachePlan:
    cell: str = described("The cell's id.")
    known_cell: bool = described("False if no user or event names the cell yet.")
    items: list[PlannedItem] = described("The items to hold, the most valuable first.")
    expected_hit_ratio: float = described("The share of coming requests that they would serve.")
    fetch: list[str] = described("The ids in the plan that are not in `cached`.")
    evict: list[str] = described("The ids in `cached` that are not in the plan.")
    model_version: int = described("The version of the model that planned it.")
