"""The SimSGR paper's ablations, and what each part of the hybrid adds.

python -m benchmarks.model_paper [NAME [GROUP...]]
"""

import sys
from typing import get_args

from benchmarks.common import print_table
from benchmarks.model_data import train_and_test
from hedgerow.recommender.evaluation import evaluate
from hedgerow.recommender.training import train
from hedgerow.recommender.training.options import Aggregation, Loss, PositiveSet

# Validation still fits the blend.
FIXED = {"dimensions": 64, "steps": 40}
GROUPS = {
    "Hybrid": [
        ("hybrid", {}),
        ("hybrid", {"joint_weight": 0}),
        ("hybrid", {"steps": 0}),
        ("hybrid", {"neighbours": 0}),
        ("hybrid", {"dimensions": 1, "steps": 0}),
    ],
    "Loss": [
        ("simsgr", {"steps": 0}),
        *(
            ("simsgr", {"loss": loss, "joint": joint})
            for joint in (False, True)
            for loss in get_args(Loss)
        ),
    ],
    "Mixing": [
        ("simsgr", {"positives": kind, "aggregation": aggregation, "k_pos": 4})
        for kind in get_args(PositiveSet)
        for aggregation in get_args(Aggregation)
    ],
    "K_pos": [
        ("simsgr", {"positives": kind, "k_pos": count})
        for kind in ("filtered", "neighbours")
        for count in (8, 16, 32)
    ],
}


def rows(name, groups):
    events, test = train_and_test(name)
    for group in groups:
        for model, options in GROUPS[group]:
            accuracy = evaluate(train(events, model, options=FIXED | options).model, events, test)
            shown = " ".join(f"{option}={value}".lower() for option, value in options.items())
            yield group, model, shown, f"{accuracy.recall:.4f}", f"{accuracy.ndcg:.4f}"


if __name__ == "__main__":
    name, *groups = sys.argv[1:] or ["ml-100k"]
    print_table(["Group", "Model", "Options", "Recall@20", "NDCG@20"], rows(name, groups or GROUPS))
