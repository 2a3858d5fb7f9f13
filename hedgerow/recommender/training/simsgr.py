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
    encode,
    item_views,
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
# A node is drawn for the batch by its degree to this power.
BATCH_EXPONENT = 0.7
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
        self.degrees = np.append(np.diff(endorsed.indptr), endorsed.count_nonzero(axis=0))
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
        encoded, contexts = item_views(self.adjacency, self.averaged, self.options.layers)
        return normalize(encoded).cpu().numpy(), contexts.cpu().numpy()

    def _own_loss(self, encoded: Tensor, unit: Tensor, batch_size: int) -> Tensor:
        nodes = encoded if self.options.loss == "ic_printed" else unit
        users = self._draw(self.degrees[: self.user_count], batch_size)
        items = self._draw(self.degrees[self.user_count :], batch_size) + self.user_count
        batch = np.concatenate([users, items])
        targets = nodes.index_select(0, self.team.tensor(batch))
        mixed = self.mixer(nodes, targets, self.finder.find(batch, unit.detach(), self.random))
        sides = slice(len(users)), slice(len(users), None)
        user_views, item_views = (Views(targets[side], mixed[side]) for side in sides)
        return self_supervised_loss(user_views, item_views, self.options)

    def _draw(self, degrees: Ints, most: int) -> Ints:
        odds = degrees**BATCH_EXPONENT
        return self.random.choice(len(odds), min(most, len(odds)), p=odds / odds.sum())
