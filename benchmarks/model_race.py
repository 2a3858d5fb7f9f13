"""Wall time to the best recall of tuned ALS, and to LightGCN's published recall.

python -m benchmarks.model_race [NAME...]

ALS is first tuned on validation data, which takes most of the run.
Both sides start from the same events with their settings given, and neither is charged for
imports or for being measured. Each of our fits starts afresh and includes all of its set-up.
"""

import sys
import time
from math import ceil, inf

from benchmarks.common import print_table, timed
from benchmarks.model_data import train_and_test
from benchmarks.model_peers import fit_als, measure, tuned_als
from hedgerow.recommender.evaluation import evaluate
from hedgerow.recommender.feedback import positives
from hedgerow.recommender.training import lightgcn, train
from hedgerow.recommender.training.job import RECIPES
from hedgerow.recommender.training.options import DEFAULTS
from hedgerow.recommender.training.team import Team

NAMES = ("yelp2018", "gowalla")
PUBLISHED_LIGHTGCN = {"yelp2018": 0.0649}
USERS = 10_000
# Ever longer fits of the hybrid, as (neighbours, steps), with its starting blend.
LADDER = ((25, 0), (25, 4), (50, 8), (100, 20))


def als_curve(events, test, settings):
    """(seconds, recall) after each iteration."""
    curve, start = [], time.perf_counter()

    def record(score):
        nonlocal start
        seconds = time.perf_counter() - start
        curve.append((seconds, measure(score, events, test, USERS).recall))
        start = time.perf_counter() - seconds

    fit_als(events, after_iteration=record, **settings)
    return curve


def our_fit(events, neighbours, steps):
    settings = {"dimensions": 64, "steps": steps, "blend": RECIPES["hybrid"].blend._asdict()}
    return train(events, options={"neighbours": neighbours}, settings=settings).model


def our_curve(events, test, goal):
    our_fit(events.select(slice(1000)), 10, 1)  # loads the compiled code
    curve = []
    for rung in LADDER:
        model, seconds = timed(our_fit, events, *rung)
        curve.append((seconds, evaluate(model, events, test, max_users=USERS).recall))
        if curve[-1][1] >= goal:
            break
    return curve


def lightgcn_epoch(events):
    """Seconds, from three steps."""
    endorsed = positives(events)
    trainer = lightgcn.LightGcnTrainer(endorsed, 64, DEFAULTS["lightgcn"], 0, Team())
    step = min(timed(trainer.step)[1] for _ in range(3))
    return step * ceil(endorsed.nnz / lightgcn.BATCH)


def time_to(goal, curve):
    return next((seconds for seconds, recall in curve if recall >= goal), inf)


def rows(name):
    events, test = train_and_test(name)
    als = als_curve(events, test, tuned_als(events))
    als_best = max(recall for _, recall in als)
    races = [("ALS, to within 1% of its best", als_best, time_to(0.99 * als_best, als))]
    if name in PUBLISHED_LIGHTGCN:
        races.append(("LightGCN, one epoch", PUBLISHED_LIGHTGCN[name], lightgcn_epoch(events)))
    ours = our_curve(events, test, max(goal for _, goal, _ in races))
    for side, curve in (("ALS", als), ("Hedgerow", ours)):
        print(side, *(f"{recall:.4f} at {at:.1f} s;" for at, recall in curve), file=sys.stderr)
    for peer, goal, theirs in races:
        seconds = time_to(goal, ours)
        yield (
            name,
            peer,
            f"{goal:.4f}",
            f"{theirs:.1f}",
            f"{seconds:.1f}",
            f"{seconds / theirs:.2f}",
        )


if __name__ == "__main__":
    header = ["Data", "Peer", "Recall@20", "Peer, s", "Hedgerow, s", "Ratio"]
    print_table(header, (row for name in sys.argv[1:] or NAMES for row in rows(name)))
