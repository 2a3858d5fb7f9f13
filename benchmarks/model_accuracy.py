"""Accuracy of the default fit, beside popularity and the tuned peers.

python -m benchmarks.model_accuracy [NAME...]
"""

import resource
import sys
import time

from benchmarks.common import print_table
from benchmarks.model_data import NAMES, WHOLE_FILES, train_and_test
from benchmarks.model_peers import EASE_GRID, fit_als, fit_ease, measure, tuned, tuned_als
from hedgerow.recommender.evaluation import evaluate
from hedgerow.recommender.training import train

HEADER = ["Data", "Model", "Recall@20", "NDCG@20", "Coverage", "Notes"]


def figures(accuracy):
    return f"{accuracy.recall:.4f}", f"{accuracy.ndcg:.4f}", f"{accuracy.coverage:.2f}"


def default_fit(events, model):
    start = time.process_time()
    trained = train(events, model)
    seconds = time.process_time() - start
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    megabytes = sum(array.nbytes for array in trained.model.to_arrays().values()) / 2**20
    settings = trained.settings
    return trained.model, (
        f"{settings['dimensions']} dimensions, {settings['steps']} steps, {megabytes:.0f} MB; "
        f"{seconds:.0f} s of CPU, {gigabytes:.1f} GB at peak"
    )


def rows(name):
    events, test = train_and_test(name)
    for kind in ("hybrid", "popularity", "simsgr")[: 3 if name == "douban-book" else 2]:
        model, notes = default_fit(events, kind)
        yield name, kind, *figures(evaluate(model, events, test)), notes * (kind != "popularity")
    if name in WHOLE_FILES:
        settings = tuned_als(events)
        yield name, "ALS", *figures(measure(fit_als(events, **settings), events, test)), settings
        settings = tuned(fit_ease, EASE_GRID, events)
        yield name, "EASE", *figures(measure(fit_ease(events, **settings), events, test)), settings


if __name__ == "__main__":
    print_table(HEADER, (row for name in sys.argv[1:] or NAMES for row in rows(name)))
