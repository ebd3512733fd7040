"""One update rule that covers every deterministic method, and the choice of an engine for it."""

import math
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

from pipeline.numerics import Floats
from pipeline.records import Instance, Spectrum, Trajectory

Output: TypeAlias = Literal["last", "average", "best"]

# A schedule is γ_t = γ t^−decay.
DECAY = {"constant": 0.0, "inverse_sqrt": 0.5, "inverse": 1.0}


class Search(IntEnum):
    NONE = 0
    EXACT = 1
    BACKTRACKING = 2  # halve until F falls by γ‖F′‖²/2, starting from twice the last step


class Update(NamedTuple):
    """θ_t = Π(θ_{t−1} + m_t v − γ_t F′(x)), where v = θ_{t−1} − θ_{t−2}.

    The gradient is taken at x = θ_{t−1} + m_t v with `lookahead`, and at θ_{t−1} without.
    """

    step: float
    decay: float = 0.0
    search: Search = Search.NONE
    momentum: float = 0.0
    r: float = 0.0  # if positive, m_t = (t − 2)/(t + r − 2) in place of a constant momentum
    lookahead: bool = False
    radius: float = math.inf  # Π projects on this ball around θ₀

    def is_stable(self, smoothness: float, horizon: float) -> bool:
        """Whether the last step damps the top mode of a quadratic."""
        momentum = max(horizon - 2, 0) / (horizon + self.r - 1) if self.r else self.momentum
        limit = 2 * (1 + momentum) / (1 + 2 * momentum if self.lookahead else 1)
        rate = self.step * horizon**-self.decay * smoothness
        return self.search != Search.NONE or rate <= limit * (1 + 1e-15)


def iterate(instance: Instance, update: Update, steps: Floats, output: Output) -> Trajectory:
    """Run `update` step by step. The engines are imported here, so that Numba loads on demand."""
    if isinstance(instance, Spectrum):
        from pipeline.optimize.engines import modes

        return modes.run(instance, update, steps, output)
    from pipeline.optimize.engines import descent

    return descent.run(instance, update, steps, output)
