"""How well each paper answers a request, and so what it costs for it to stand for a keyword.

A score is the logarithm of the odds that a new paper on the keywords would cite this one.
"""

from dataclasses import dataclass

import numpy as np

from hedgerow.recommender.reading.network import Network
from hedgerow.recommender.reading.phrases import Occurrences, PhraseIndex
from hedgerow.schema.arrays import Floats, Ints, Mask

# Matching: BM25 over the title, abstract and keywords, for whole phrases and for their words.
FIELD_WEIGHTS = np.array([3.0, 1.0, 2.0])
SATURATION = 1.2
LENGTH_EFFECT = 0.5
WORD_SHARE = 0.6
MAX_WORDS = 64

# Voting: the best and newest matches vote for the papers that they link to.
VOTERS = 100
VOTER_SHARPNESS = 4
PREDICTED_VOTE = 0.25
TYPICAL_VOTE = 0.01

# The parts of a score, fitted to what physics and visualisation papers went on to cite.
MATCH = 2.4
VOTES = 0.9
CITATIONS = 0.2
AGE = -0.6
TASTE = 0.5

# In the units of link costs, which run from 1 to 7.4.
COST_PER_SCORE = 2.0
WEAK_MATCH_COST = 4.0


@dataclass(frozen=True)
class Keyword:
    text: str
    phrases: list[list[str]]  # the terms of each synonym
    found: Occurrences


class Relevance:
    def __init__(self, index: PhraseIndex, network: Network, citations: Ints, time: Floats) -> None:
        self._index, self._network = index, network
        age = _ages(time)
        self._freshness = 1 / (1 + age)
        self._standing = CITATIONS * np.log1p(citations) + AGE * np.log1p(age)
        self._mean_length = index.lengths.sum() / max(len(time), 1)

    def scores(
        self, keywords: list[Keyword], pinned: Ints, hidden: Mask, taste: Floats | None
    ) -> Floats:
        """A score for every paper. A pinned paper counts as a perfect match."""
        match = self._match(keywords)
        match[hidden] = 0
        match /= match.max() or 1
        match[pinned] = 1
        scores: Floats = self._standing + MATCH * match
        voted, votes = self._votes(match)
        scores[voted] += VOTES * np.log1p(votes / TYPICAL_VOTE)
        return scores if taste is None else scores + TASTE * _liking(taste)

    def start_costs(self, keyword: Keyword, scores: Floats) -> Floats:
        """What each of a keyword's papers lacks, beside the best of them."""
        merit = COST_PER_SCORE * scores[keyword.found.rows]
        merit += WEAK_MATCH_COST * self._strength(keyword.found)
        costs: Floats = merit.max() - merit
        return costs

    def _match(self, keywords: list[Keyword]) -> Floats:
        words = dict.fromkeys(w for keyword in keywords for terms in keyword.phrases for w in terms)
        rarest = sorted(words, key=self._index.frequency)[:MAX_WORDS]
        evidence = [(keyword.found, 1 - WORD_SHARE) for keyword in keywords]
        evidence += [(self._index.find([[word]]), WORD_SHARE) for word in rarest]
        match = np.zeros(len(self._standing))
        for found, share in evidence:
            rarity = np.log((len(match) + 1) / (len(found.rows) + 0.5))
            match[found.rows] += share * rarity * self._strength(found)
        return match

    def _strength(self, found: Occurrences) -> Floats:
        """From 0 to 1: how much each paper is about the phrase."""
        count = found.counts @ FIELD_WEIGHTS
        length = self._index.lengths[found.rows] / self._mean_length
        strength: Floats = count / (count + SATURATION * (1 + LENGTH_EFFECT * (length - 1)))
        return strength

    def _votes(self, match: Floats) -> tuple[Ints, Floats]:
        """The papers that get votes, and the share of the voters that link to each."""
        voters = np.flatnonzero(match > 0)
        say = match[voters] ** VOTER_SHARPNESS * self._freshness[voters]
        if len(voters) > VOTERS:
            kept = np.flatnonzero(say >= np.partition(say, -VOTERS)[-VOTERS])
            kept = np.sort(kept[np.argsort(-say[kept], kind="stable")[:VOTERS]])
            voters, say = voters[kept], say[kept]
        network = self._network
        links = network.leaving(voters)
        votes = say[np.searchsorted(voters, network.source[links])] / say.sum()
        votes[network.predicted[links]] *= PREDICTED_VOTE
        voted, slot = np.unique(network.target[links], return_inverse=True)
        return voted, np.bincount(slot, votes)


def _ages(time: Floats) -> Floats:
    """Years before the library's present, which a few wrong dates cannot move."""
    known = time[~np.isnan(time)]
    if not len(known):
        return np.zeros(len(time))
    ages: Floats = np.quantile(known, 0.99, method="higher") - np.nan_to_num(time, nan=known.mean())
    return np.maximum(ages, 0)


def _liking(taste: Floats) -> Floats:
    """A reader's scores freed from their scale: minus the log of each one's share of the ranks."""
    known = np.flatnonzero(~np.isnan(taste))
    _, slot, ties = np.unique(-taste[known], return_inverse=True, return_counts=True)
    liking = np.full(len(taste), np.log(2))  # an unknown paper ranks in the middle
    liking[known] = -np.log((np.cumsum(ties) - ties / 2) / len(known))[slot]
    return liking
