"""Exact group Steiner trees: the cheapest tree that touches each of several groups of nodes.

Start reading at `search.py`, which drives the compiled phases in the other modules.
"""

from hedgerow.recommender.steiner.groups import MAX_GROUPS
from hedgerow.recommender.steiner.search import MAX_EXACT_GROUPS
from hedgerow.recommender.steiner.solver import SteinerSolver
from hedgerow.recommender.steiner.tree import SteinerTree

__all__ = ["MAX_EXACT_GROUPS", "MAX_GROUPS", "SteinerSolver", "SteinerTree"]
