"""Reading lists."""

from enum import Enum
from typing import Annotated

import strawberry

from hedgerow.api.graph.catalogue import Item
from hedgerow.api.graph.describing import about, choice, described, resolver
from hedgerow.schema import results
from hedgerow.services.bibliography import format_papers


@strawberry.enum(description="What the tree of a reading list minimises.")
class Objective(Enum):
    RELEVANCE = choice(
        "relevance", "Link costs, plus how poorly each paper stands for its keyword."
    )
    CORRELATION = choice("correlation", "Link costs alone.")


@strawberry.enum(description="Why a paper is on the list.")
class Role(Enum):
    COVERING = choice("COVERING", "It covers a keyword.")
    BRIDGE = choice("BRIDGE", "It joins other papers of the tree.")
    PINNED = choice("PINNED", "It was named in `include`.")
    RELATED = choice("RELATED", "It fills the list up to `size`.")


@strawberry.enum(description="What joins two papers.")
class LinkKind(Enum):
    CITATION = choice("CITATION", "The source cites the target.")
    PREDICTED = choice("PREDICTED", "They are related, but neither cites.")


@strawberry.enum(description="A format that reference managers or spreadsheets read.")
class ExportFormat(Enum):
    BIBTEX = choice("bibtex", "BibTeX entries.")
    RIS = choice("ris", "RIS records.")
    CSV = choice("csv", "Comma-separated values with a header.")


@strawberry.type(description="A paper on a reading list.")
class ListedPaper(Item):
    role: Role = described("Why it is on the list.")
    covers: list[str] = described("The keywords of the request that it contains.")


@strawberry.type(description="A link between two papers of the list.")
class PaperLink:
    source: str = described("The id of the citing paper, or of the newer one.")
    target: str = described("The id of the other paper.")
    kind: LinkKind = described("Whether it is a citation or a prediction.")
    weight: float = described("How closely they are related, above 0 and at most 1.")
    in_tree: bool = described("Whether it belongs to the tree that `cost` measures.")
    shared_authors: list[str] = described("The authors of both.")
    shared_keywords: list[str] = described("The keywords of both.")
    years_apart: int | None = described("Null if either year is unknown.")


@strawberry.type(description="A keyword that no eligible paper contains.")
class UnmatchedKeyword:
    keyword: str = described("The keyword as it was given.")
    suggestions: list[str] = described("Near spellings that papers do contain.")


@strawberry.type(description="Papers that cover the keywords, with the links that join them.")
class ReadingList:
    papers: list[ListedPaper] = described("The papers, in reading order.")
    links: list[PaperLink] = described("The links between them.")
    cost: float = described("The cost of the tree alone, without the related papers.")
    optimal: bool = described("Whether it is proven that no cheaper tree exists.")
    lower_bound: float = described("No tree costs less than this.")
    connected: bool = described("False if it took several trees to cover the keywords.")
    unmatched: list[UnmatchedKeyword] = described("The keywords that were left out.")

    @resolver(str, "The papers as the text of a file.")
    @staticmethod
    def export(
        listing: strawberry.Parent[results.ReadingList],
        format: Annotated[ExportFormat, about("The file's format.")] = ExportFormat.BIBTEX,
    ) -> str:
        return format_papers(listing.papers, format.value)
