"""Stochastic gradient descent."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np

from pipeline.bounds import lipschitz
from pipeline.bounds.run import Guarantee, Run
from pipeline.errors import InputError
from pipeline.numerics import Floats, exp, power_sums
from pipeline.optimize.base import Method, lipschitz_step, require_plain_power_law
from pipeline.optimize.update import DECAY, Update
from pipeline.records import (
    Inapplicable,
    Instance,
    Objective,
    Resolution,
    Spectrum,
    Traits,
    Trajectory,
)
from pipeline.settings import Noise, Schedule, whole
from pipeline.theory import laws

_MAX_SAMPLED_MODES = 10**5


class StochasticGradientDescent(Method):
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
    noise: Noise  # the standard deviation of the labels' noise, on a spectrum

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

    def resolution(self, horizon: int) -> Resolution:
        elapsed = float(power_sums(DECAY[self.schedule], horizon))
        return Resolution(elapsed, every_mode=self.samples == "fresh")

    def seconds(self, traits: Traits, horizon: int, checkpoints: int) -> float:
        if traits.spectral and self.samples == "auto":
            return 2 * super().seconds(traits, horizon, checkpoints)
        per_sample = 5e-8 + traits.work / max(traits.rows, 1) * (
            2e-8 if self.samples == "fresh" else 1e-9
        )
        measuring = min(checkpoints, horizon) * (1.5e-4 + 2e-9 * traits.work)
        return self.replicates * (horizon * self.batch_size * per_sample + measuring)

    def objective(self, instance: Instance) -> Instance:
        if self.samples == "fresh" and isinstance(instance, Objective) and instance.population:
            return instance.population.risk()
        return instance

    def unit_step(self, instance: Instance, horizon: int) -> float:
        if isinstance(instance, Spectrum):
            return 1 / instance.smoothness
        if instance.lipschitz < math.inf:
            return lipschitz_step(instance, horizon, DECAY[self.schedule])
        return 1 / instance.sample_smoothness

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        update = Update(step, DECAY[self.schedule])
        if isinstance(instance, Spectrum) and self.samples == "auto":
            from pipeline.optimize.engines import moments

            trajectory = moments.run(
                instance, update, steps, self.output, self.batch_size, self.noise
            )
        else:
            from pipeline.optimize.engines import sampled

            plan = sampled.Plan(self.samples == "fresh", self.batch_size, self.replicates, seed)
            trajectory = sampled.run(instance, update, steps, self.output, plan, self.noise)
        if isinstance(instance, Spectrum) and self.schedule == "constant":
            share = feedback(instance, step, self.batch_size)
            diverged = trajectory.diverged or share >= 1
            return replace(trajectory, diverged=diverged, facts={"feedback": share})
        return trajectory

    def guarantees(self, instance: Instance) -> Mapping[str, Guarantee]:
        decay = DECAY[self.schedule]
        return {
            "sgd": partial(lipschitz.any_schedule, measured="average", decay=decay),
            "inverse_sqrt": partial(lipschitz.inverse_sqrt, measured="average", decay=decay),
        }

    def asymptote(self, omega: float, alpha: float, run: Run) -> laws.Asymptote:
        require_plain_power_law(omega, run)
        plain = self.schedule == "constant" and self.output == "last" and not self.noise
        if not plain or alpha <= 1 or not isinstance(run.instance, Spectrum):
            raise Inapplicable(
                "SGD's law is known for the last iterate, a constant step, no noise and α > 1"
            )
        return laws.stochastic(omega, alpha, feedback(run.instance, run.step, self.batch_size))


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
