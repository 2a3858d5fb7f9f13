"""The processes that share one fit, and the device that each computes on.

Every process holds the whole model and draws the same random numbers. Each computes its share of
an expensive result, and the shares are summed, so a team takes the steps that one process would.
"""

import atexit
import os
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, distributed


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))

    def share(self, count: int) -> slice:
        """This process's part of `range(count)`."""
        return slice(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def summed(self, part: Tensor) -> Tensor:
        """The sum of every process's `part`, in place."""
        if self.size > 1:
            distributed.all_reduce(part)
        return part

    def joined(self, part: Tensor, rows: slice, count: int) -> Tensor:
        """All `count` rows, of which this process has computed `rows`."""
        if self.size == 1:
            return part
        whole = part.new_zeros((count, *part.shape[1:]))
        whole[rows] = part
        return self.summed(whole)

    def agreed(self, value: float) -> float:
        """The first process's value. Rounding must not let processes take different branches."""
        return float(self.summed(self.tensor([value if self.rank == 0 else 0.0])))


def assemble() -> Team:
    """The team that `torchrun` started, or else this process alone."""
    gpu = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if gpu else "cpu")
    if not distributed.is_torchelastic_launched():
        return Team(device=device)
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if gpu else "gloo")
        atexit.register(distributed.destroy_process_group)
    return Team(distributed.get_rank(), distributed.get_world_size(), device)
