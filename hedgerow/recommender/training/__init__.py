"""Fits a `Model` to events. Importing this is cheap: torch is loaded by `train`."""

from hedgerow.recommender.training.fit import Trained, train
from hedgerow.recommender.training.options import MODEL_NAMES, Options, Settings, parse_options

__all__ = ["MODEL_NAMES", "Options", "Settings", "Trained", "parse_options", "train"]
