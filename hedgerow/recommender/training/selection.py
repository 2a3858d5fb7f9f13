"""Chooses the stopping point, the size and the blend on held-out endorsements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scipy.sparse import csr_array

from hedgerow.recommender.models import Blend
from hedgerow.recommender.models.parts import Filter
from hedgerow.recommender.training.job import Job
from hedgerow.recommender.training.options import Settings
from hedgerow.recommender.training.validation import Validation

SIZES = (64, 128, 256)
# More steps or dimensions must gain this much to be worth their time, and to be more than noise.
GAIN_FROM_STEPS = 1.002
GAIN_FROM_SIZE = 1.01
# With fewer held-out endorsements, a choice would follow their noise.
FEWEST_HELD_OUT = 300


@dataclass(frozen=True)
class Trial:
    quality: float
    dimensions: int
    steps: int
    blend: Blend


def choose_settings(job: Job, fitting: csr_array, held_out: csr_array) -> Settings:
    """Double the size while that gains at the first check, then train on while that gains."""
    options, recipe = job.options, job.recipe
    sizes = SIZES if options.dimensions is None else (options.dimensions,)
    checks = [recipe.steps_per_check * (check + 1) for check in range(recipe.most_checks)]
    if options.steps is not None:
        checks = [options.steps]
    best = Trial(0.0, sizes[0], checks[0], recipe.blend)

    if held_out.nnz >= FEWEST_HELD_OUT:
        validation = Validation(fitting, held_out, job.seed)
        item_filter = job.item_filter(fitting, "Trying the filter")
        plans = affordable(sizes, checks, recipe.most_work / fitting.nnz)
        runs = (_trials(job, validation, item_filter, *plan) for plan in plans.items())
        leader = next(runs)
        best = next(leader)
        for run in runs:
            trial = next(run)
            if trial.quality <= best.quality * GAIN_FROM_SIZE:
                break
            best, leader = trial, run
        for trial in leader:
            if trial.quality <= best.quality * GAIN_FROM_STEPS:
                break
            best = trial
    blend = {name: round(job.team.agreed(w), 3) for name, w in best.blend._asdict().items()}
    return Settings(dimensions=best.dimensions, steps=best.steps, blend=blend)


def affordable(sizes: Sequence[int], checks: list[int], work: float) -> dict[int, list[int]]:
    """The checks to try at each size. The first check of the first size is always among them."""
    most = max(work, sizes[0] * checks[0])
    plans = {size: [steps for steps in checks if size * steps <= most] for size in sizes}
    return {size: own for size, own in plans.items() if own}


def _trials(
    job: Job, validation: Validation, item_filter: Filter | None, size: int, checks: list[int]
) -> Iterator[Trial]:
    """One run of training, which pauses at each check."""
    trainer, blend = job.trainer(validation.fitting, size), job.recipe.blend
    for done, steps in pairwise([0, *checks]):
        for step in range(done, steps):
            trainer.step()
            job.progress(f"Trying {size} dimensions", step + 1, None)
        shortlists = validation.shortlists(
            job.snapshot(validation.fitting, trainer, item_filter, blend)
        )
        if job.recipe.fits_blend:
            blend = shortlists.fitted(blend)
        yield Trial(job.team.agreed(shortlists.quality(blend)), size, steps, blend)
