"""Constant-step gradient descent on a spectrum, at a cost that does not depend on the horizon."""

import math
from collections.abc import Callable

import numpy as np

from pipeline.numerics import Floats, log, log_power, log_sum
from pipeline.records import Spectrum, Trajectory

_BLOCK = 2**20  # entries of the table of steps by atoms that are held at once


def contraction(spectrum: Spectrum, step_size: float) -> tuple[Floats, Floats]:
    """Each atom's γh, and log|1 − γh| without cancellation near either γh = 0 or γh = 1."""
    rate = step_size * np.exp(spectrum.log_curvature - spectrum.log_curvature[0])
    below_top = -np.expm1(spectrum.log_eigenvalue - spectrum.log_eigenvalue[0])
    factor = 1 - step_size + step_size * below_top * (spectrum.top / spectrum.smoothness)
    return rate, np.where(rate < 0.5, np.log1p(-np.minimum(rate, 0.5)), log(np.abs(factor)))


def last_iterate(spectrum: Spectrum, step_size: float, steps: Floats) -> Trajectory:
    """Each mode shrinks by (1 − γh)^k, with γ = step_size / h₁."""
    _, log_factor = contraction(spectrum, step_size)
    return _sum_modes(spectrum, step_size, steps, lambda k: log_power(log_factor, 2 * k))


def average_iterate(spectrum: Spectrum, step_size: float, steps: Floats) -> Trajectory:
    """In the mean of θ₀ … θ_{k−1}, each mode shrinks by (1 − (1 − γh)^k) / (kγh)."""
    rate, log_factor = contraction(spectrum, step_size)
    frozen = rate < 1e-200

    def log_shrinkage(k: Floats) -> Floats:
        k = np.maximum(k, 1)
        log_size = k * log_factor
        smaller = np.expm1(-np.abs(log_size))  # |1 − γh|^±k − 1, whichever cannot overflow
        flipped = (rate > 1) & (k % 2 == 1)
        log_moved = log(np.where(flipped, 2 + smaller, -smaller)) + np.maximum(log_size, 0)
        return np.where(frozen, 0.0, 2 * (log_moved - np.log(k * np.where(frozen, 1, rate))))

    return _sum_modes(spectrum, step_size, steps, log_shrinkage)


def _sum_modes(
    spectrum: Spectrum, step_size: float, steps: Floats, log_shrinkage: Callable[[Floats], Floats]
) -> Trajectory:
    finite_distance = spectrum.log_squared_radius < math.inf
    gaps, distances = [], []
    for block in np.array_split(steps, len(steps) * len(spectrum.log_rank) // _BLOCK + 1):
        table = log_shrinkage(block[:, None])
        gaps.append(log_sum(table + spectrum.log_energy))
        if finite_distance:
            distances.append(log_sum(table + spectrum.log_error) / 2)
    companions = {"distance": np.concatenate(distances)} if finite_distance else {}
    return Trajectory(steps, np.concatenate(gaps), step_size > 2, companions)
