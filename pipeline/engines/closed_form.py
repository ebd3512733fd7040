"""Constant-step gradient descent on a spectrum, at a cost that does not depend on the horizon."""

import math
from collections.abc import Callable

import numpy as np

from pipeline.numerics import Floats, log, log_power, log_sum
from pipeline.records import Recurrence, Spectrum, Trajectory, names

_BLOCK = 2**20  # This many entries of the table of steps by atoms are held at once.


def run(spectrum: Spectrum, recurrence: Recurrence, steps: Floats) -> Trajectory:
    # At γh₁ = 1 and 2 the last bit decides between two behaviours, so it is taken as it was typed.
    step_size = float(f"{recurrence.at(np.ones(1)).steps[0] * spectrum.smoothness:.15g}")
    shrinkage = _average_iterate if recurrence.output == "average" else _last_iterate
    log_shrinkage = shrinkage(spectrum, step_size)
    finite_distance = spectrum.log_squared_radius < math.inf
    gaps, distances = [], []
    for block in np.array_split(steps, len(steps) * len(spectrum.log_rank) // _BLOCK + 1):
        table = log_shrinkage(block[:, None])
        gaps.append(log_sum(table + spectrum.log_energy))
        if finite_distance:
            distances.append(log_sum(table + spectrum.log_error) / 2)
    curves = {names.DISTANCE: np.concatenate(distances)} if finite_distance else {}
    return Trajectory(steps, np.concatenate(gaps), not 0 <= step_size <= 2, curves)


def log_odds(left: Spectrum, gone: Spectrum, step_size: float = 1.0) -> Callable[[float], float]:
    """k ↦ log(a_k / (a₀ − a_k)), with the gap that is left and that is gone from two spectra.

    Both are integrals of a completely monotone function of the curvature, so Gauss's rule is
    below each and Radau's above it. Unlike a₀, the gap that is gone stays finite at curvature 0.
    """
    left_shrinkage, gone_shrinkage = _last_iterate(left, step_size), _last_iterate(gone, step_size)

    def at(step: float) -> float:
        log_left = log_sum(left.log_energy + left_shrinkage(np.array(step)))
        log_gone = log_sum(gone.log_energy + log(-np.expm1(gone_shrinkage(np.array(step)))))
        return float(log_left) - float(log_gone)

    return at


def _contraction(spectrum: Spectrum, step_size: float) -> tuple[Floats, Floats]:
    """Each atom's γh, and log|1 − γh| without cancellation near either γh = 0 or γh = 1."""
    rate = step_size * np.exp(spectrum.log_curvature - spectrum.log_curvature[0])
    below_top = -np.expm1(spectrum.log_eigenvalue - spectrum.log_eigenvalue[0])
    factor = 1 - step_size + step_size * below_top * (spectrum.top / spectrum.smoothness)
    return rate, np.where(rate < 0.5, np.log1p(-np.minimum(rate, 0.5)), log(np.abs(factor)))


def _last_iterate(spectrum: Spectrum, step_size: float) -> Callable[[Floats], Floats]:
    """The logarithm of (1 − γh)^2k, by which each mode's gap shrinks, with γ = step_size / h₁."""
    _, log_factor = _contraction(spectrum, step_size)
    return lambda k: log_power(log_factor, 2 * k)


def _average_iterate(spectrum: Spectrum, step_size: float) -> Callable[[Floats], Floats]:
    """In the mean of θ₀ … θ_{k−1}, each mode shrinks by (1 − (1 − γh)^k) / (kγh)."""
    rate, log_factor = _contraction(spectrum, step_size)
    frozen = rate < 1e-200

    def log_shrinkage(k: Floats) -> Floats:
        k = np.maximum(k, 1)
        log_size = k * log_factor
        smaller = np.expm1(-np.abs(log_size))  # Of |1 − γh|^±k − 1, this one cannot overflow.
        flipped = (rate > 1) & (k % 2 == 1)
        log_moved = log(np.where(flipped, 2 + smaller, -smaller)) + np.maximum(log_size, 0)
        return np.where(frozen, 0.0, 2 * (log_moved - np.log(k * np.where(frozen, 1, rate))))

    return log_shrinkage
