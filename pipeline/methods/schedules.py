"""Schedules: the factor on the step γ, and the momentum, at the steps t = 1, 2, …"""

from typing import Literal, TypeAlias

import numpy as np

from pipeline.numerics import Floats

Schedule: TypeAlias = Literal["constant", "inverse_sqrt", "inverse"]


def step_factor(schedule: str, t: Floats) -> float | Floats:
    """A constant step is a single number, by which the engines know it."""
    if schedule == "inverse_sqrt":
        return 1 / np.sqrt(t)
    return 1 / t if schedule == "inverse" else 1.0


def growing_momentum(t: Floats, r: float) -> Floats:
    """Nesterov's (k − 1)/(k + r − 1) for the step from θ_k, which is step t = k + 1."""
    return np.asarray(np.maximum(t - 2, 0) / np.maximum(t + r - 2, 1))
