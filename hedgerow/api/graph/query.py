"""Every read. Each resolver checks who is asking, and then calls the services."""

from typing import Annotated

import strawberry

from hedgerow.api.context import Info
from hedgerow.api.graph.catalogue import CatalogueItem, ItemPage, Keyword
from hedgerow.api.graph.describing import about, resolver
from hedgerow.api.graph.inputs import After, FilterArgument, First, ItemId, UserId, filter_request
from hedgerow.api.graph.ranking import CachePlan, CapacityUnit, Ranking
from hedgerow.api.graph.reading import Objective, ReadingList
from hedgerow.api.graph.records import CellPage, Model, Overview, User
from hedgerow.api.limits import MAX_SEARCH_SECONDS
from hedgerow.schema import results
from hedgerow.schema.errors import NotFoundError
from hedgerow.schema.requests import DEFAULT_DEADLINE, check_range

Ids = list[str] | None


@strawberry.type(description="Reads. All the fields of one request see the same model version.")
class Query:
    @resolver(
        ReadingList,
        "A connected set of papers that covers all the keywords.",
    )
    def reading_list(
        self,
        info: Info,
        keywords: Annotated[list[str], about("Phrases to cover. `|` separates synonyms.")],
        size: Annotated[int, about("Fill up to this many papers. The tree is never cut.")] = 10,
        objective: Annotated[Objective, about("What the tree minimises.")] = Objective.RELEVANCE,
        user: Annotated[str | None, about("A reader whose history shapes the list.")] = None,
        include: Annotated[Ids, about("The ids of papers that must be on the list.")] = None,
        exclude: Annotated[Ids, about("The ids of papers that must not be.")] = None,
        from_year: Annotated[int | None, about("The earliest year of publication.")] = None,
        to_year: Annotated[int | None, about("The latest year of publication.")] = None,
        deadline: Annotated[
            float,
            about(f"Seconds until the best tree so far is returned, at most {MAX_SEARCH_SECONDS}."),
        ] = DEFAULT_DEADLINE,
    ) -> results.ReadingList:
        info.context.caller.require_user(user)
        check_range("deadline", deadline, 0, MAX_SEARCH_SECONDS)
        return info.context.answers.reading_list(
            keywords,
            size=size,
            objective=objective.value,
            user=user,
            include=include or (),
            exclude=exclude or (),
            from_year=from_year,
            to_year=to_year,
            deadline=deadline,
        )

    @resolver(
        Ranking,
        "What a user, or a visitor who liked some items, will want next.",
    )
    def recommend(
        self,
        info: Info,
        user: Annotated[str | None, about("The user's id. An unknown one is answered too.")] = None,
        items: Annotated[Ids, about("The ids of items that the visitor liked.")] = None,
        cell: Annotated[
            str | None, about("Whose favourites someone with no history gets. Needs the key.")
        ] = None,
        first: First = 10,
        after: After = None,
        filter: FilterArgument = None,
    ) -> results.Ranking:
        context = info.context
        context.caller.require_user(user)
        if cell is not None:
            context.caller.require_key()
        return context.answers.recommend(
            user,
            items=items or (),
            cell=cell,
            first=first,
            after=after,
            filter=filter_request(filter),
            explain="because" in context.selected,
        )

    @resolver(Ranking, "The items that are most like one item.")
    def similar(
        self,
        info: Info,
        item: ItemId,
        first: First = 10,
        after: After = None,
        filter: FilterArgument = None,
    ) -> results.Ranking:
        if info.context.visible_item(item) is None:
            raise NotFoundError(f"There is no item {item!r}.", "Look for it with `items(search:)`.")
        answers = info.context.answers
        return answers.similar(item, first=first, after=after, filter=filter_request(filter))

    @resolver(CachePlan, "What a cell's cache should hold. Needs the key.")
    def cache_plan(
        self,
        info: Info,
        cell: Annotated[str, about("The cell's id.")],
        capacity: Annotated[int, about("How much the cache holds.")],
        unit: Annotated[CapacityUnit, about("What `capacity` counts.")] = CapacityUnit.ITEMS,
        users: Annotated[Ids, about("The users to plan for, in place of the cell's own.")] = None,
        cached: Annotated[Ids, about("The ids that the cache holds now.")] = None,
    ) -> results.CachePlan:
        info.context.caller.require_key()
        if unit is CapacityUnit.MEGABYTES:
            capacity, unit = capacity * 10**6, CapacityUnit.BYTES
        return info.context.answers.cache_plan(
            cell, capacity, unit=unit.value, users=users, cached=cached or ()
        )

    @resolver(list[Keyword], "Completions of a keyword.")
    def keywords(
        self,
        info: Info,
        prefix: Annotated[str, about("What has been typed so far.")],
        first: First = 10,
    ) -> list[results.Keyword]:
        return info.context.answers.keywords(prefix, first=first)

    @resolver(
        CatalogueItem | None,
        "One item, or null. A token is not shown a hidden one.",
    )
    def item(self, info: Info, id: ItemId) -> results.Item | None:
        return info.context.visible_item(id)

    @resolver(CatalogueItem | None, "One paper, or null.")
    def paper(
        self, info: Info, id: Annotated[str, about("The paper's id, DOI or arXiv id.")]
    ) -> results.Item | None:
        item = info.context.visible_item(id)
        return item if item and item.citations is not None else None

    @resolver(ItemPage, "The catalogue, less its hidden items.")
    def items(
        self,
        info: Info,
        search: Annotated[str | None, about("Text that the title or id must contain.")] = None,
        first: First = 10,
        after: After = None,
        filter: FilterArgument = None,
    ) -> results.Page[results.Item]:
        answers = info.context.answers
        return answers.items(search=search, first=first, after=after, filter=filter_request(filter))

    @resolver(User | None, "One user, or null.")
    def user(self, info: Info, id: UserId) -> results.User | None:
        info.context.caller.require_user(id)
        return info.context.answers.user(id)

    @resolver(CellPage, "The edge cells. Needs the key.")
    def cells(
        self, info: Info, first: First = 10, after: After = None
    ) -> results.Page[results.Cell]:
        info.context.caller.require_key()
        return info.context.answers.cells(first=first, after=after)

    @resolver(
        Model | None,
        "The published model, or null before the first training. Needs the key.",
    )
    def model(self, info: Info) -> results.ModelInfo | None:
        info.context.caller.require_key()
        return info.context.answers.model()

    @resolver(list[Model], "The kept versions. Needs the key.")
    def models(self, info: Info) -> list[results.ModelInfo]:
        info.context.caller.require_key()
        return info.context.answers.models()

    @resolver(Overview, "What the server holds. Needs the key.")
    def overview(self, info: Info) -> results.Overview:
        info.context.caller.require_key()
        return info.context.answers.overview()
