"""The shapes of the named schedules, for the methods that follow them and the runs that did."""

import numpy as np

from pipeline.numerics import Floats


def step_factor(
    schedule: str, t: Floats, horizon: float, warmup: float, cooldown: float, power: float = 0.5
) -> float | Floats:
    """The factor on the peak rate at the steps t = 1, 2, …, or one number if it is constant.

    `warmup` is a number of steps, and `cooldown` is the share of the horizon in which `wsd` falls.
    """
    decay: float | Floats = 1.0
    if schedule in ("linear", "cosine"):
        share = np.minimum((horizon - t + 1) / max(horizon - warmup, 1), 1)
        decay = share if schedule == "linear" else np.sin(np.pi / 2 * share) ** 2
    elif schedule == "wsd":
        decay = np.minimum((horizon - t + 1) / (cooldown * horizon), 1)
    elif exponent := {"inverse_sqrt": 0.5, "inverse": 1, "power": power}.get(schedule):
        # NumPy takes the power ½ as a square root, which is five times quicker than the power −½.
        decay = 1 / (np.maximum(t / warmup, 1) if warmup > 1 else t) ** exponent
    return decay * np.minimum(t / warmup, 1) if warmup > 1 else decay
