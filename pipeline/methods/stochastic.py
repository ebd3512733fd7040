"""Stochastic gradient descent."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np

from pipeline.errors import InputError
from pipeline.methods.base import LinearMethod, lipschitz_step
from pipeline.methods.schedules import Schedule, step_factor
from pipeline.methods.subgradient import inverse_sqrt_bound
from pipeline.numerics import Floats, exp
from pipeline.records import (
    Coefficients,
    Instance,
    Objective,
    Recurrence,
    Sampling,
    Spectrum,
    Traits,
    Trajectory,
    names,
)
from pipeline.settings import Noise, whole
from pipeline.theory import bounds, laws
from pipeline.theory.constants import Constants

_MAX_SAMPLED_MODES = 10**5


class StochasticGradientDescent(LinearMethod):
    """θ_t = θ_{t−1} − γ_t g, where g is the mean gradient over a batch of samples.

    `samples` are rows of a `finite_sum` or `fresh` draws. A spectrum has no rows: its samples are
    Gaussian features with that covariance, and `auto` gives their exact expected loss.
    """

    needs_gradient: ClassVar[bool] = False

    samples: Literal["auto", "finite_sum", "fresh"]
    schedule: Schedule
    output: Literal["last", "average"]
    batch_size: Annotated[int, whole(1, 10**5)]
    replicates: Annotated[int, whole(2, 10**5)]
    noise: Noise  # This is the standard deviation of the labels' noise on a spectrum.

    def check(self, traits: Traits) -> None:
        if traits.spectral:
            self._check_spectral(traits)
        elif not traits.rows:
            raise InputError("optimizer=sgd needs a mean over samples, and this problem is none")
        elif self.samples == "fresh" and not traits.fresh_samples:
            raise InputError(
                "optimizer.samples=fresh needs a distribution to draw from: "
                "use problem.dataset=synthetic, or optimizer.samples=finite_sum"
            )
        elif self.noise:
            raise InputError("optimizer.noise applies to a spectrum only: use problem.noise")

    def _check_spectral(self, traits: Traits) -> None:
        if self.samples == "finite_sum":
            raise InputError(
                "optimizer.samples=finite_sum needs rows of data, and this problem is a spectrum: "
                "use problem=least_squares, or optimizer.samples=auto or fresh"
            )
        if self.samples == "fresh" and traits.work > _MAX_SAMPLED_MODES:
            raise InputError(
                f"optimizer.samples=fresh draws every coordinate, so dim must be at most "
                f"{_MAX_SAMPLED_MODES:g}; optimizer.samples=auto gives the expected loss at any dim"
            )

    def coefficients(self, t: Floats, horizon: int) -> Coefficients:
        return Coefficients(step_factor(self.schedule, t))

    def recurrence(self, horizon: int, step: float, instance: Instance | None) -> Recurrence:
        sampling = Sampling(self.samples == "fresh", self.batch_size, self.replicates, self.noise)
        recurrence = super().recurrence(horizon, step, instance)
        return replace(recurrence, output=self.output, sampling=sampling)

    def objective(self, instance: Instance) -> Instance:
        if self.samples == "fresh" and isinstance(instance, Objective) and instance.population:
            return instance.population.risk()
        return instance

    def unit_step(self, instance: Instance, horizon: int) -> float:
        if isinstance(instance, Spectrum):
            return 1 / instance.smoothness
        if instance.lipschitz < math.inf:
            return lipschitz_step(instance, horizon, self.schedule == "constant")
        return 1 / instance.sample_smoothness

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        trajectory = super().run(instance, step, steps, seed)
        if isinstance(instance, Spectrum) and self.schedule == "constant":
            share = feedback(instance, step, self.batch_size)
            diverged = trajectory.diverged or share >= 1
            return replace(trajectory, diverged=diverged, metrics={names.FEEDBACK: share})
        return trajectory

    def guarantees(self, constants: Constants) -> Sequence[bounds.Bound]:
        return [bounds.sgd, replace(inverse_sqrt_bound(self.schedule), measured=names.AVERAGE)]

    def law(self, constants: Constants) -> laws.Law:
        plain = self.schedule == "constant" and self.output == "last" and not self.noise
        if not plain or not isinstance(constants.problem, Spectrum):
            return laws.Law()
        share = feedback(constants.problem, constants.step, self.batch_size)
        return laws.StochasticLaw(share) if share < 1 else laws.Law()


def feedback(spectrum: Spectrum, step: float, batch_size: int) -> float:
    """U, the share of the loss that sampling noise feeds back into it. SGD is stable if U < 1.

    Without a ridge and at batch size 1, U = Σ γh / (2(1 − γh)).
    """
    rate = step * exp(spectrum.log_curvature)
    modes = spectrum.log_multiplicity > -math.inf
    rate, log_eigenvalue = rate[modes], spectrum.log_eigenvalue[modes]
    log_share = log_eigenvalue - spectrum.log_curvature[modes]  # σ/h
    damping = batch_size * (2 - rate) - rate * np.exp(2 * log_share)
    if np.any(damping <= 0):
        return math.inf
    noise = step * exp(spectrum.log_multiplicity[modes] + log_eigenvalue + log_share)
    return float(np.sum(noise / damping))
