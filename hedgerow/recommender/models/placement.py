"""Finds trained neighbours for items that have no events yet."""

from typing import TYPE_CHECKING

import numpy as np

from hedgerow.recommender.models.model import Model
from hedgerow.recommender.models.scoring import best
from hedgerow.schema.arrays import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBOURS = 10
# A feature leads only to its most popular items, so a huge category costs no more than a small one.
ITEMS_PER_FEATURE = 200
ROWS_PER_BLOCK = 2048


def feature_neighbours(
    model: Model, features: "csr_array", citing: Ints, cited: Ints
) -> "csr_array":
    """Items by items: for each untrained item, the weights of the trained items most like it.

    `features` is items by keywords and categories. Likeness is the cosine of those rows, with
    rare features counting most, plus one for a citation in either direction.
    """
    from scipy import sparse  # slow to import, and not needed to answer

    shape = (model.item_count, model.item_count)
    ends = np.concatenate([citing, cited]), np.concatenate([cited, citing])
    citations = sparse.csr_array((model.trained[ends[1]], ends), shape=shape).astype(np.float32)
    profiles = _profiles(sparse.csr_array(features > 0, dtype=np.float32))
    postings = _postings(profiles, model)

    untrained = np.flatnonzero(~model.trained)
    blocks = [sparse.csr_array((0, model.item_count), dtype=np.float32)]
    for first in range(0, len(untrained), ROWS_PER_BLOCK):
        rows = untrained[first : first + ROWS_PER_BLOCK]
        likeness = profiles[rows] @ postings + citations[rows]
        blocks.append(_strongest(likeness, likeness.data, NEIGHBOURS))
    found = sparse.vstack(blocks, format="coo")
    return sparse.csr_array((found.data, (untrained[found.row], found.col)), shape=shape)


def _profiles(features: "csr_array") -> "csr_array":
    """Rows of unit length, weighted by inverse document frequency."""
    rarity = np.log1p(features.shape[0] / np.maximum(features.sum(axis=0), 1))
    features.data *= rarity[features.indices]
    lengths = np.sqrt(features.power(2).sum(axis=1))
    features.data /= np.repeat(lengths, np.diff(features.indptr))
    return features


def _postings(profiles: "csr_array", model: Model) -> "csr_array":
    """Features by trained items."""
    postings = profiles.T.tocsr()
    postings.data *= model.trained[postings.indices]
    return _strongest(postings, model.parts.popularity[postings.indices], ITEMS_PER_FEATURE)


def _strongest(matrix: "csr_array", keys: np.ndarray, count: int) -> "csr_array":
    """Keeps, in place, the `count` positive entries of each row that have the highest keys."""
    keep = matrix.data > 0
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        chosen = best(keys[entries], keep[entries], count)
        keep[entries] = False
        keep[entries.start + chosen] = True
    matrix.data *= keep
    matrix.eliminate_zeros()
    return matrix
