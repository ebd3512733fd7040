"""All that a law or a bound may know. It is settled before the method runs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.records import Inapplicable, Instance, Recurrence, SpectrumFit


def gap_exponent(alpha: float, beta: float) -> float:
    """ω = (α + β − 1)/α, gradient descent's exponent."""
    return (alpha + beta - 1) / alpha


@dataclass(frozen=True)
class PowerLaws:
    """Eigenvalues L i^−α, and initial gaps T i^−(α+β), for i up to `dim`."""

    alpha: float
    beta: float
    log_top: float  # log L
    log_target: float  # log T, which is log(LΔ²/2) in the model
    dim: float = math.inf

    @classmethod
    def measured(cls, fit: SpectrumFit, dim: float) -> "PowerLaws":
        """The power laws that stage 1 fitted, for a problem that has no exact ones."""
        if fit.objection or fit.kappa is None or fit.log_target is None:
            raise Inapplicable(fit.objection or "the target follows no power law")
        beta = fit.kappa.value - fit.alpha.value
        return cls(fit.alpha.value, beta, fit.log_top, fit.log_target, dim)

    @property
    def exponent(self) -> float:
        return gap_exponent(self.alpha, self.beta)

    def log_constant(self, step: float) -> float:
        """log C, where C = LΔ² / (2α (γL)^ω)."""
        log_rate = math.log(step) + self.log_top
        return self.log_target - math.log(self.alpha) - self.exponent * log_rate


@dataclass(frozen=True, eq=False)
class Constants:
    problem: Instance
    recurrence: Recurrence

    @property
    def step(self) -> float:
        """γ."""
        return self.recurrence.step

    @property
    def step_size(self) -> float:
        """γL, which is 1 for the classical step."""
        return self.step * self.problem.smoothness

    @property
    def inverse_condition(self) -> float:
        """μ/L, less its rounding, which matters where 1 − μ/L is itself that small."""
        return min(self.problem.strong_convexity / self.problem.smoothness, 1.0) * (1 - 1e-15)


class Assumption(NamedTuple):
    holds: Callable[[Constants], bool]
    objection: str  # The result says this where the assumption fails.

    def require(self, constants: Constants) -> None:
        if not self.holds(constants):
            raise Inapplicable(self.objection)
