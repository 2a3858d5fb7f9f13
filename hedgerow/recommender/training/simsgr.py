"""Trains SimSGR, alone or jointly with a ranking loss.

Propagation costs the same whatever the batch, so every step uses the whole graph, and tens of
steps do the work of thousands of small ones.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import normalize

from hedgerow.recommender.training.graph import (
    degrees,
    encode,
    normalised_adjacency,
    spectral_start,
)
from hedgerow.recommender.training.losses import Views, self_supervised_loss
from hedgerow.recommender.training.mixing import Mixer, PositiveFinder
from hedgerow.recommender.training.options import Options
from hedgerow.recommender.training.ranking import RankingLoss
from hedgerow.recommender.training.team import Team
from hedgerow.schema.arrays import Floats, Ints

# Users, and as many items, in SimSGR's loss at each step.
JOINT_BATCH = 2048
LONE_BATCH = 16384
# The features that are served are a running mean of the steps, which removes their jitter.
AVERAGING = 0.2
ADAM_BETAS = (0.7, 0.99)
ATTENTION_RATE = 0.01


class SimSgrTrainer:
    def __init__(
        self, endorsed: csr_array, dimensions: int, options: Options, seed: int, team: Team
    ) -> None:
        self.options, self.team, self.random = options, team, np.random.default_rng(seed)
        self.user_count = endorsed.shape[0]
        self.adjacency = normalised_adjacency(endorsed, team)
        self.item_degrees = degrees(endorsed)[1]
        self.ranking = RankingLoss(endorsed, options.temperature, team) if options.joint else None
        self.finder = PositiveFinder(endorsed, options.positives, options.k_pos)
        self.mixer = Mixer(options.aggregation, dimensions).to(team.device)

        noise = self.random.standard_normal((sum(endorsed.shape), dimensions), np.float32)
        # Adam moves each coordinate alike, so coordinates start at one size in any dimension.
        self.averaged = spectral_start(self.adjacency, team.tensor(noise)) * 0.1 * dimensions**0.5
        self.features = nn.Parameter(self.averaged.clone())
        self.optimiser = torch.optim.Adam(
            [
                {"params": [self.features], "lr": options.learning_rate},
                {"params": self.mixer.parameters(), "lr": ATTENTION_RATE},
            ],
            betas=ADAM_BETAS,
            eps=1e-12,  # the losses are means over the whole graph, so gradients are tiny
            fused=True,
        )

    def step(self) -> None:
        encoded, _ = encode(self.adjacency, self.features, self.options.layers)
        unit = normalize(encoded)
        self.optimiser.zero_grad()
        if self.ranking is None:
            self._own_loss(encoded, unit, LONE_BATCH).backward()
        else:
            outputs = [unit]
            gradients = [self.ranking.gradient(unit, *self.ranking.draw(self.random))]
            if self.options.joint_weight:
                outputs.append(self._own_loss(encoded, unit, JOINT_BATCH))
                gradients.append(
                    self.team.tensor(self.options.joint_weight * self.options.temperature)
                )
            torch.autograd.backward(outputs, gradients)
        self.optimiser.step()
        self.averaged.lerp_(self.features.detach(), AVERAGING)

    def item_vectors(self) -> tuple[Floats, Floats]:
        """Each item as a candidate, and as a part of a history."""
        encoded, messages = encode(self.adjacency, self.averaged, self.options.layers)
        vectors = normalize(encoded[self.user_count :]).cpu().numpy()
        contexts = messages[self.user_count :].cpu().numpy() / np.sqrt(self.item_degrees)[:, None]
        return vectors, contexts

    def _own_loss(self, encoded: Tensor, unit: Tensor, batch_size: int) -> Tensor:
        nodes = encoded if self.options.loss == "ic_printed" else unit
        users, items = self._batch(batch_size)
        batch = np.concatenate([users, items])
        positives = self.finder.find(batch, unit.detach(), self.random)
        targets = nodes.index_select(0, self.team.tensor(batch))
        mixed = self.mixer(nodes, targets, positives)
        if X.get("norm"):
            mixed = normalize(mixed)
        sides = zip(
            *(view.split([len(users), len(items)]) for view in (targets, mixed)), strict=True
        )
        return self_supervised_loss(*(Views(*side) for side in sides), self.options)

    def _batch(self, size: int) -> list[Ints]:
        """Users and items that have neighbours."""
        degree = np.diff(self.finder.graph.indptr)
        linked = np.flatnonzero(degree)
        sides = np.split(linked, [np.searchsorted(linked, self.user_count)])
        if X.get("p"):
            return [
                self.random.choice(
                    s, min(size, len(s)), p=degree[s] ** X["p"] / (degree[s] ** X["p"]).sum()
                )
                for s in sides
            ]
        return [self.random.permutation(side)[:size] for side in sides]


X = {}
