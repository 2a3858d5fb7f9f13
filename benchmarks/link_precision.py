"""Hide citations, predict links, and count how many of the hidden ones come back.

python -m benchmarks.link_precision
"""

import numpy as np

from benchmarks.common import print_table
from benchmarks.corpora import read_corpus
from hedgerow.loaders.linking.content import Content
from hedgerow.loaders.linking.graph import CitationGraph
from hedgerow.loaders.linking.sparse import pairs_of, scale_rows
from hedgerow.schema.dates import publication_times

BLOCK = 2000


def splits(corpus):
    """Each split's name, the papers whose links are judged, and the citations to hide."""
    size, random = len(corpus.papers), np.random.default_rng(0)
    ends = np.sort([corpus.citing, corpus.cited], axis=0).astype(np.int64)
    _, pair = np.unique(ends[0] * size + ends[1], return_inverse=True)
    draw = random.random(pair.max() + 1)[pair]  # the two halves of a mutual citation go together
    yield "10% at random", np.ones(size, bool), draw < 0.1
    time = publication_times(corpus.papers)
    newest = time > np.quantile(time, 0.9)
    touches = newest[corpus.citing] | newest[corpus.cited]
    yield "Half of the newest tenth's", newest, touches & (draw < 0.5)


def classic_pairs(content, graph, judged, count):
    """The `count` unlinked pairs with a common neighbour that each classic score puts first."""
    weights, ones = graph.links, graph.links.sign()
    best = {}
    for rows in np.array_split(np.flatnonzero(judged), -(-judged.sum() // BLOCK)):
        common = ones[rows] @ ones
        place, other = pairs_of(common)
        kept = ((rows[place] < other) | ~judged[other]) & ~graph.are_linked(rows[place], other)
        place, other, common = place[kept], other[kept], common.data[kept]
        totals = weights[rows] @ ones + ones[rows] @ weights
        allocation = ones[rows] @ scale_rows(ones, graph.degree)
        totals.sort_indices()
        allocation.sort_indices()
        scores = {
            "WCN": totals[place, other] / (2 * common),
            "KTA": content.kta(rows[place], other),
            "Resource allocation": allocation[place, other],
        }
        for name, score in scores.items():
            block = np.stack([score, graph.pair_keys(rows[place], other)])
            both = np.hstack([best[name], block]) if name in best else block
            best[name] = both[:, np.argpartition(-both[0], count)[:count]]
    return [
        keys[np.argsort(-score, kind="stable")].astype(np.int64) for score, keys in best.values()
    ]


def measure(name, corpus):
    for split, judged, hide in splits(corpus):
        shown = corpus.keeping(~hide)
        linked = shown.link()
        content = Content(shown.papers, linked.keywords)
        graph = CitationGraph(content, shown.citing, shown.cited)
        hidden = np.unique(graph.pair_keys(corpus.citing[hide], corpus.cited[hide]))
        links = linked.links
        ours = np.flatnonzero(links.predicted & (judged[links.source] | judged[links.target]))
        ours = ours[np.argsort(-links.score[ours], kind="stable")][: len(hidden)]
        found = [graph.pair_keys(links.source[ours], links.target[ours])]
        found += classic_pairs(content, graph, judged, len(hidden))
        # The budget may stop the default short of the number hidden. What it lacks counts as wrong.
        for count in sorted({len(hidden), len(ours)}, reverse=True):
            precisions = [f"{np.isin(pairs[:count], hidden).sum() / count:.3f}" for pairs in found]
            yield [name, split, f"{len(hidden):,}", f"{count:,}", *precisions]


def main():
    print_table(
        ["Data", "Hidden", "Number", "Judged", "Default", "WCN", "KTA", "Resource allocation"],
        (row for name in ("Hep-Th", "vispub") for row in measure(name, read_corpus(name))),
    )


if __name__ == "__main__":
    main()
