"""SGD with real samples, repeated over independent replicates."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipeline.numerics import Floats, exp, log
from pipeline.optimize.engines import losses
from pipeline.optimize.engines.compiling import REORDERED, chunks, compiled
from pipeline.optimize.update import Output, Update
from pipeline.records import Instance, Loss, Objective, Spectrum, Trajectory

# Features, labels, and the rows of them that the coming steps use.
Batches: TypeAlias = tuple[Floats, Floats, NDArray[np.int64]]
Sampler: TypeAlias = Callable[[np.random.Generator, int], Batches]

_ENTRIES_PER_CHUNK = 2**20


class Plan(NamedTuple):
    fresh: bool
    batch_size: int
    replicates: int
    seed: int


@np.errstate(over="ignore", invalid="ignore")  # an overflow ends the run as diverged
def run(
    instance: Instance, update: Update, steps: Floats, output: Output, plan: Plan, noise: float
) -> Trajectory:
    if isinstance(instance, Spectrum):
        objective, sampler = _gaussian_least_squares(instance, noise)
    else:
        objective, sampler = instance, _sampler(instance, plan.fresh)
    population = objective.population.risk() if objective.population and not plan.fresh else None
    names = ["last", "average", *(["population"] if population else [])]
    gaps = np.empty((len(names), plan.replicates, len(steps)))
    # The spawn key keeps these draws apart from those that made the data from the same seed.
    for replicate in range(plan.replicates):
        rng = np.random.default_rng(np.random.SeedSequence(plan.seed, spawn_key=(1, replicate)))
        path = _iterates(objective, sampler, update, steps, plan.batch_size, rng)
        for index, (last, average) in enumerate(path):
            gaps[:2, replicate, index] = objective.gap(last), objective.gap(average)
            if population:
                gaps[2, replicate, index] = population.gap(last if output == "last" else average)

    finite = int(np.cumprod(np.all(gaps < 1e150, axis=(0, 1))).sum())
    series = dict(zip(names, log(gaps[..., :finite].mean(axis=1)), strict=True))
    spread = gaps[names.index(output), :, :finite].std(axis=0, ddof=1)
    series["standard_error"] = log(spread / math.sqrt(plan.replicates))
    climbed = series["last"][-1] > math.log(1e6) + np.logaddexp(series["last"][0], log(noise**2))
    diverged = finite < len(steps) or (climbed and objective.lipschitz == math.inf)
    return Trajectory(steps[:finite], series[output], bool(diverged), series)


def _iterates(
    objective: Objective,
    sampler: Sampler,
    update: Update,
    steps: Floats,
    batch_size: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Floats, Floats]]:
    """The last iterate and the γ-weighted average of those before it, at each checkpoint."""
    theta, weighted, step_sum = objective.start.copy(), np.zeros_like(objective.start), 0.0
    update = update._replace(radius=objective.ball)
    yield theta, theta
    for done, until in zip(steps[:-1].astype(int), steps[1:].astype(int), strict=True):
        for chunk in chunks(done, until, batch_size * len(theta), _ENTRIES_PER_CHUNK):
            features, labels, rows = sampler(rng, len(chunk) * batch_size)
            batches = rows.reshape(len(chunk), batch_size)
            model = (objective.loss, objective.ridge, objective.start)
            step_sum += _advance(
                *model, features, labels, batches, theta, weighted, update, chunk.start
            )
        yield theta, weighted / step_sum if step_sum else theta


def _sampler(objective: Objective, fresh: bool) -> Sampler:
    def sample(rng: np.random.Generator, count: int) -> Batches:
        if fresh and objective.population:
            return *objective.population.draw(rng, count), np.arange(count)
        return objective.features, objective.labels, rng.integers(len(objective.labels), size=count)

    return sample


def _gaussian_least_squares(spectrum: Spectrum, noise: float) -> tuple[Objective, Sampler]:
    """In the coordinates δ = θ − θ*, the labels are pure noise."""
    deviations, curvature = exp(spectrum.log_eigenvalue / 2), exp(spectrum.log_curvature)
    start = exp(spectrum.log_error / 2)

    def sample(rng: np.random.Generator, count: int) -> Batches:
        features = deviations * rng.standard_normal((count, len(start)))
        return features, noise * rng.standard_normal(count), np.arange(count)

    objective = Objective(
        Loss.SQUARED,
        features=np.empty((0, len(start))),
        labels=np.empty(0),
        value=lambda delta: float(curvature @ delta**2) / 2,
        start=start,
        minimizer=np.zeros_like(start),
        minimum=0.0,
        accuracy=0.0,
        ridge=spectrum.ridge,
    )
    return objective, sample


@compiled(fastmath=REORDERED)
def _advance(
    loss: Loss,
    ridge: float,
    centre: Floats,
    features: Floats,
    labels: Floats,
    batches: NDArray[np.int64],
    theta: Floats,
    weighted: Floats,
    update: Update,
    start: int,
) -> float:
    """Take one step for each batch, and return the sum of the step sizes."""
    count, batch_size = batches.shape
    dim, slopes, step_sum = len(theta), np.empty(batch_size), 0.0
    times = np.arange(start, start + count)
    schedule = update.step / (np.sqrt(times) if update.decay == 0.5 else times**update.decay)
    for index in range(count):
        step = schedule[index]
        for j in range(batch_size):
            row, prediction = np.uint64(batches[index, j]), 0.0  # unsigned: no wrap-around check
            for i in range(dim):
                prediction += features[row, i] * theta[i]
            slopes[j] = losses.slope(loss, prediction, labels[row]) * (step / batch_size)
        step_sum += step
        kept, row, slope = 1 - step * ridge, np.uint64(batches[index, 0]), slopes[0]
        for i in range(dim):  # one pass, for the average, the ridge and the first sample
            weighted[i] += step * theta[i]
            theta[i] = kept * theta[i] - slope * features[row, i]
        for j in range(1, batch_size):
            row, slope = np.uint64(batches[index, j]), slopes[j]
            for i in range(dim):
                theta[i] -= slope * features[row, i]
        if update.radius < np.inf:
            losses.project(theta, centre, update.radius)
    for i in range(dim):
        if abs(theta[i]) < 1e-150:  # noise-free least squares would go on into the denormals
            theta[i] = 0.0
    return step_sum
