"""SimSGR's Conversion layer and IC loss (equations 6 to 11), and the paper's alternatives."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from hedgerow.recommender.training.options import Options

INFONCE_BATCH = 1024


class Views(NamedTuple):
    """A batch of users, or of items: Z from the encoder and Z' from the Mixing layer."""

    encoded: Tensor
    mixed: Tensor


def self_supervised_loss(users: Views, items: Views, options: Options) -> Tensor:
    sides = (users, items)
    if options.loss == "infonce":
        return (
            options.temperature
            * torch.stack([info_nce(s, options.temperature) for s in sides]).sum()
        )
    if options.loss == "barlow":
        return barlow_twins(users) + barlow_twins(items)
    if options.loss == "ic_printed":
        invariance = rating_distance(users.encoded, items.encoded, users.mixed, items.mixed)
        penalties = [covariance(torch.cat(view)) for view in zip(users, items, strict=True)]
        return invariance + options.covariance_weight * (penalties[0] + penalties[1])
    moments = [moment(side.encoded, side.encoded) for side in sides]
    if options.loss == "ic_v":
        invariance = vector_distance(users) + vector_distance(items)
    else:
        invariance = one_sided_distance(users, moments[1]) + one_sided_distance(items, moments[0])
        invariance = invariance * users.encoded.shape[1]
    return invariance + options.covariance_weight * (
        anisotropy(moments[0]) + anisotropy(moments[1])
    )


def moment(left: Tensor, right: Tensor) -> Tensor:
    """The mean outer product of the rows: dimensions by dimensions."""
    return left.T @ right / len(left)


def rating_distance(users: Tensor, items: Tensor, users2: Tensor, items2: Tensor) -> Tensor:
    """Equations 6 and 7: the mean squared difference of two rating matrices, with neither built."""
    return (
        moment(users, users) * moment(items, items)
        - 2 * moment(users, users2) * moment(items, items2)
        + moment(users2, users2) * moment(items2, items2)
    ).sum()


def one_sided_distance(side: Views, other_moment: Tensor) -> Tensor:
    """Equation 7 with only one side mixed in R', given the other side's `moment`.

    With both sides mixed, negating every item changes nothing, so the loss cannot tell liking
    from disliking. Here a user must rate the items as the mix of their own items does.
    """
    difference = side.encoded - side.mixed
    return (moment(difference, difference) * other_moment).sum()


def vector_distance(side: Views) -> Tensor:
    """Equation 11."""
    return (side.encoded - side.mixed).square().sum(dim=1).mean()


def covariance(vectors: Tensor) -> Tensor:
    """Equations 8 and 9, with C divided by the batch's size."""
    centred = vectors - vectors.mean(dim=0)
    matrix = moment(centred, centred)
    return (matrix.square().sum() - matrix.diagonal().square().sum()) / len(matrix)


def anisotropy(unit_moment: Tensor) -> Tensor:
    """Equation 9 for unit vectors, uncentred and with the diagonal held at one.

    Equation 9 alone is zero when all the vectors are the same. This is then at its largest.
    """
    size = len(unit_moment)
    return (size * unit_moment - torch.eye(size, device=unit_moment.device)).square().sum() / size


def info_nce(side: Views, temperature: float) -> Tensor:
    """Each node against the other nodes of its small batch."""
    batches = zip(side.encoded.split(INFONCE_BATCH), side.mixed.split(INFONCE_BATCH), strict=True)
    losses = [
        cross_entropy(
            encoded @ normalize(mixed).T / temperature,
            torch.arange(len(encoded), device=encoded.device),
            reduction="sum",
        )
        for encoded, mixed in batches
    ]
    return torch.stack(losses).sum() / len(side.encoded)


def barlow_twins(side: Views) -> Tensor:
    """The distance of the two views' cross-correlation from the identity."""
    encoded, mixed = (normalize(view - view.mean(dim=0), dim=0, eps=1e-6) for view in side)
    size = encoded.shape[1]
    return (encoded.T @ mixed - torch.eye(size, device=encoded.device)).square().sum() / size
