"""Wall time to the best recall of tuned ALS, and to LightGCN's published recall.

python -m benchmarks.model_race [NAME...]

Both sides choose their settings on validation data, which takes most of the run. Then both start
from the same events with those settings given. Neither is charged for imports or for being
measured, and our time includes all of our set-up.
"""

import sys
import time
from math import ceil, inf

from benchmarks.common import print_table, timed
from benchmarks.model_data import train_and_test
from benchmarks.model_peers import fit_als, measure, tuned_als
from hedgerow.recommender.evaluation import evaluate, split
from hedgerow.recommender.feedback import positives
from hedgerow.recommender.training import lightgcn, train
from hedgerow.recommender.training.options import DEFAULTS
from hedgerow.recommender.training.team import Team

NAMES = ("yelp2018", "gowalla")
PUBLISHED_LIGHTGCN = {"yelp2018": 0.0649}
USERS = 10_000
# Ever longer fits of the hybrid.
LADDER = [
    {"dimensions": dimensions, "neighbours": neighbours, "steps": steps}
    for dimensions, neighbours, steps in (
        (16, 25, 0),
        (16, 50, 0),
        (32, 50, 0),
        (32, 50, 4),
        (64, 50, 8),
        (64, 100, 20),
    )
]
# A fit must beat ALS on validation by this much, so that noise does not choose it.
MARGIN = 1.01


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


def our_choice(events, als_settings):
    """The shortest fit that beats ALS on validation data: its options and its settings."""
    fitting, validation = split(events, test_share=1 / 9)
    goal = max(recall for _, recall in als_curve(fitting, validation, als_settings))
    for options in LADDER:
        trained = train(fitting, options=options)
        recall = evaluate(trained.model, fitting, validation, max_users=USERS).recall
        print(options, f"{recall:.4f} against {goal:.4f}", file=sys.stderr)
        if recall >= MARGIN * goal:
            break
    return {"options": options, "settings": trained.settings}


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
    als_settings = tuned_als(events)
    choice = our_choice(events, als_settings)
    als = als_curve(events, test, als_settings)
    trained, seconds = timed(train, events, **choice)
    recall = evaluate(trained.model, events, test, max_users=USERS).recall

    als_best = max(recall for _, recall in als)
    races = [(f"ALS {als_settings}", als_best, time_to(0.99 * als_best, als))]
    if name in PUBLISHED_LIGHTGCN:
        races.append(("LightGCN, one epoch", PUBLISHED_LIGHTGCN[name], lightgcn_epoch(events)))
    for peer, goal, theirs in races:
        ratio = f"{seconds / theirs:.2f}" if recall >= goal else "not reached"
        ours = choice["options"], f"{recall:.4f}", f"{seconds:.1f}"
        yield name, peer, f"{goal:.4f}", f"{theirs:.1f}", *ours, ratio


if __name__ == "__main__":
    header = ["Data", "Peer", "Recall@20", "Seconds", "Hedgerow", "Recall@20", "Seconds", "Ratio"]
    print_table(header, (row for name in sys.argv[1:] or NAMES for row in rows(name)))
