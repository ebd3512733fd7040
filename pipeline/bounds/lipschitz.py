"""Guarantees for a convex function whose subgradients, or their samples, are bounded by B.

They hold for the best of θ₀ … θ_{S−1}, for their γ-weighted average, and for SGD's in expectation.
"""

import math

import numpy as np

from pipeline.bounds.run import Run
from pipeline.numerics import power_sums
from pipeline.records import Comparison, Inapplicable


def any_schedule(run: Run, measured: str, decay: float) -> Comparison:
    """(R² + B² Σγ_t²) / (2 Σγ_t), for γ_t = γ t^−decay."""
    squared_radius, lipschitz = _constants(run, measured)
    noise = (lipschitz * run.step) ** 2 * power_sums(2 * decay, run.steps)
    bound = (squared_radius + noise) / (2 * run.step * power_sums(decay, run.steps))
    return run.against(np.log(bound), measured)


def inverse_sqrt(run: Run, measured: str, decay: float) -> Comparison:
    """(R²/γ + γB² (1 + log S)) / (2√S), for γ_t = γ/√t."""
    squared_radius, lipschitz = _constants(run, measured)
    if decay != 0.5:
        raise Inapplicable("it needs optimizer.schedule=inverse_sqrt")
    numerator = squared_radius / run.step + run.step * lipschitz**2 * (1 + np.log(run.steps))
    return run.against(np.log(numerator / (2 * np.sqrt(run.steps))), measured)


def _constants(run: Run, measured: str) -> tuple[float, float]:
    if run.instance.lipschitz == math.inf:
        raise Inapplicable("the subgradients are not bounded (B = ∞)")
    if measured not in run.trajectory.companions:
        raise Inapplicable(f"the {measured} iterate was not recorded")
    return math.exp(run.log_squared_radius()), run.instance.lipschitz
