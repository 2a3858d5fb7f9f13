"""How well each paper answers a request, and so what it costs for it to stand for a keyword."""

from dataclasses import dataclass

import numpy as np

from hedgerow.recommender.reading.network import Network
from hedgerow.recommender.reading.phrases import Occurrences, PhraseIndex
from hedgerow.schema.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Keyword:
    text: str
    phrases: list[list[str]]  # the terms of each synonym
    found: Occurrences


class Relevance:
    def __init__(self, index: PhraseIndex, network: Network, citations: Ints, time: Floats) -> None:
        self._citations = citations

    def scores(
        self, keywords: list[Keyword], pinned: Ints, hidden: Mask, taste: Floats | None
    ) -> Floats:
        return np.log1p(self._citations)

    def start_costs(self, keyword: Keyword, usable: Mask, scores: Floats) -> Floats:
        mine = scores[keyword.found.rows[usable]]
        costs: Floats = mine.max() - mine
        return costs
