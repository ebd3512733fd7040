"""The iterations of gradient descent with γ = 1/h₁, in closed form."""

import math
from collections.abc import Callable

import numpy as np

from pipeline.numerics import Floats, log, log_power, log_sum
from pipeline.optimize.engines.closed_form import contraction
from pipeline.records import Spectrum

NEVER = 10**120  # iterations: further than any eigenvalue that can be held would need


def first_step(reached: Callable[[float], bool]) -> int | None:
    """The least whole k ≥ 1 from which on `reached` holds."""
    low, high = 0, 1
    while not reached(float(high)):
        if high > NEVER:
            return None
        low, high = high, 8 * high
    while high - low > max(1, high >> 52):
        middle = (low + high) // 2
        low, high = (low, middle) if reached(float(middle)) else (middle, high)
    return high


def log_odds(left: Spectrum, gone: Spectrum, step_size: float = 1.0) -> Callable[[float], float]:
    """k ↦ log of a_k / (a₀ − a_k), with the gap that is left and the gap that is gone each taken
    from its own spectrum.

    Both are integrals of a completely monotone function of the curvature, so Gauss's rule is
    below each and Radau's above it. Unlike a₀, the gap that is gone stays finite at curvature 0.
    """
    left_factor, gone_factor = contraction(left, step_size)[1], contraction(gone, step_size)[1]

    def at(step: float) -> float:
        log_left = log_sum(left.log_energy + log_power(left_factor, 2 * step))
        log_gone = log_sum(gone.log_energy + log(-np.expm1(log_power(gone_factor, 2 * step))))
        return float(log_left) - float(log_gone)

    return at


def count(left: Spectrum, gone: Spectrum, epsilon: float, step_size: float = 1.0) -> int:
    """The first k with a_k ≤ ε a₀."""
    odds, goal = log_odds(left, gone, step_size), math.log(epsilon) - math.log1p(-epsilon)
    return first_step(lambda step: odds(step) <= goal) or NEVER


def relative_gap(left: Spectrum, gone: Spectrum, steps: Floats) -> Floats:
    """log(a_k/a₀)."""
    odds = np.array(list(map(log_odds(left, gone), steps)))
    return np.asarray(-np.logaddexp(0, -odds))
