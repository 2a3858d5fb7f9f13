"""The measures of the LP-PRk+ paper, on its three kinds of query.

python -m benchmarks.list_paper_measures
"""

import numpy as np

from benchmarks.common import print_table
from benchmarks.corpora import read_corpus
from benchmarks.list_baselines import Baselines
from hedgerow.recommender.reading import Objective, ReadingRequest

QUERIES_PER_SIZE = 20
WALK_SIZE = 20
SOURCES = {"A": lambda size: 1, "B": lambda size: size, "C": lambda size: 2}


def draw_queries(corpus, keywords, source_count):
    """Two to six keywords, dealt from some papers' own. Yields them and what those papers cite."""
    random = np.random.default_rng(0)
    full = np.intersect1d(corpus.citing, np.flatnonzero([len(own) >= 6 for own in keywords]))
    for size in np.repeat(np.arange(2, 7), QUERIES_PER_SIZE):
        sources = random.choice(full, source_count(size), replace=False)
        hands = [random.permutation(keywords[row]).tolist() for row in sources]
        asked = [hands[turn % len(hands)].pop() for turn in range(size)]
        yield (
            list(dict.fromkeys(asked)),
            set(corpus.cited[np.isin(corpus.citing, sources)].tolist()),
        )


def methods(library, others):
    """Each gives its papers, and its tree's link cost if it has one."""

    def tree(objective):
        def method(keywords):
            found = library.reading_list(ReadingRequest(keywords, 1, objective))
            cost = sum(1 / link.weight for link in found.links if link.in_tree)
            return [paper.row for paper in found.papers], cost

        return method

    return {
        "The paper's objective": tree(Objective.CORRELATION),
        "Default, tree alone": tree(Objective.RELEVANCE),
        "Random": others.random_tree,
        "Greedy": others.greedy_tree,
        "Random walk": lambda asked: (others.random_walk(asked, WALK_SIZE), np.nan),
        "With restart": lambda asked: (others.random_walk_with_restart(asked, WALK_SIZE), np.nan),
    }


def measures(library, method, keywords, cited):
    rows, cost = method(keywords)
    precision = np.isin(rows, np.concatenate(list(map(library.matches, keywords)))).mean()
    recall = len(cited.intersection(rows)) / len(cited)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return len(rows), len(rows) < 2 * len(keywords), cost, precision, recall, f1


def main():
    corpus = read_corpus("Hep-Th").before(2003)
    linked = corpus.link()
    library = corpus.library(linked)
    compared = methods(library, Baselines(library, linked.keywords))
    rows = []
    for name, source_count in SOURCES.items():
        queries = list(draw_queries(corpus, linked.keywords, source_count))
        for label, method in compared.items():
            means = np.mean([measures(library, method, *query) for query in queries], axis=0)
            rows.append([name, label, *("" if np.isnan(x) else f"{x:.2f}" for x in means)])
    print_table(["Set", "Method", "Papers", "Success", "Weight", "Precision", "Recall", "F1"], rows)
    added = corpus.link(rule="paper").links.predicted.sum()
    print(f"\nNew links: {linked.links.predicted.sum():,} by default, {added} by the paper's rule")


if __name__ == "__main__":
    main()
