"""What a bound looks at, and how it is judged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pipeline.numerics import Floats, log
from pipeline.records import Comparison, Inapplicable, Instance, Trajectory


@dataclass(frozen=True, eq=False)
class Run:
    instance: Instance
    trajectory: Trajectory
    step: float  # γ

    @property
    def steps(self) -> Floats:
        """The checkpoints after step 0, at which bounds are taken."""
        return self.trajectory.steps[1:]

    @property
    def log_initial_gap(self) -> float:
        return float(self.trajectory.log_gap[0])

    def against(self, log_reference: Floats, measured: str | None = None) -> Comparison:
        """Set a reference beside the gap, or beside the companion curve of that name."""
        series = self.trajectory.companions[measured] if measured else self.trajectory.log_gap
        return Comparison(self.steps, series[1:], log_reference, series is self.trajectory.log_gap)

    # Each of these returns a constant of the problem, or states the assumption that fails.

    def log_squared_radius(self) -> float:
        if self.instance.log_squared_radius == np.inf:
            raise Inapplicable("the distance R to the minimizer is infinite")
        return self.instance.log_squared_radius

    def inverse_condition(self) -> float:
        """μ/L."""
        if self.instance.strong_convexity == 0:
            raise Inapplicable("the problem is not strongly convex (μ = 0)")
        return min(self.instance.strong_convexity / self.instance.smoothness, 1.0)

    def require_classical_step(self, *, or_shorter: bool = False) -> None:
        excess = self.step * self.instance.smoothness - 1
        if excess > 1e-12 or (excess < -1e-12 and not or_shorter):
            raise Inapplicable(f"it needs step_size {'≤' if or_shorter else '='} 1")


Guarantee: TypeAlias = Callable[[Run], Comparison]


def log_complement(share: float) -> float:
    """log(1 − share), for a share up to 1."""
    return float(np.log1p(-share)) if share < 1 else -np.inf


def first_violation(comparison: Comparison, accuracy: float) -> float | None:
    """The first step at which the measured curve is above a bound by more than rounding."""
    reference = comparison.log_reference
    rounding = 1e-9 + 1e-12 * np.abs(np.where(np.isfinite(reference), reference, 0))
    broken = comparison.log_measured > np.logaddexp(reference + rounding, log(4 * accuracy))
    return float(comparison.steps[broken][0]) if broken.any() else None
