"""Reading lists: keywords in, a connected set of papers out."""

from hedgerow.recommender.reading.library import Library
from hedgerow.recommender.reading.reasons import LinkReasons, PaperFacts, link_reasons
from hedgerow.recommender.reading.request import Objective, ReadingRequest
from hedgerow.recommender.reading.result import (
    ListedLink,
    ListedPaper,
    ReadingList,
    Role,
    Unmatched,
)

__all__ = [
    "Library",
    "LinkReasons",
    "ListedLink",
    "ListedPaper",
    "Objective",
    "PaperFacts",
    "ReadingList",
    "ReadingRequest",
    "Role",
    "Unmatched",
    "link_reasons",
]
