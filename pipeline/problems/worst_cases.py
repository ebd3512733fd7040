"""Functions built so that a method does no better than its bound, at the point's horizon."""

import math
from typing import ClassVar

import numpy as np

from pipeline.numerics import Floats
from pipeline.problems.base import Prepared, Problem, require_memory
from pipeline.records import Loss, Objective, Resolution, Traits, names
from pipeline.settings import Coordinates, Scale


class Huber(Problem):
    """Lθ²/2 up to |θ| = R/(2NLγ + 1), and linear beyond, from θ₀ = R.

    N steps of gradient descent stay on the linear part, and end at LR²/(4NLγ + 2).
    """

    uses: ClassVar[frozenset[str]] = frozenset()

    L: Scale
    R: Scale

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        return Traits(work=1)

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Objective:
        corner = self.R / (2 * at.horizon * at.step_size + 1)

        def value(theta: Floats) -> float:
            inner = min(abs(float(theta[0])), corner)
            return self.L * inner * (abs(float(theta[0])) - inner / 2)

        return Objective(
            Loss.HUBER,
            features=np.array([[math.sqrt(self.L)]]),
            labels=np.array([math.sqrt(self.L) * corner]),
            value=value,
            start=np.array([self.R]),
            minimizer=np.zeros(1),
            minimum=0.0,
            accuracy=1e-15 * at.horizon * self.L * corner * self.R,  # Each step rounds θ.
            smoothness=self.L,
            lipschitz=self.L * corner,
            metrics={names.WORST_CASE: 1},
        )


class MaxOfCoordinates(Problem):
    """B max θ_i on the ball of radius R in dimension S + 1, from θ₀ = 0.

    Each subgradient reveals one coordinate, so after S steps the gap is still BR/√(S + 1).
    """

    uses: ClassVar[frozenset[str]] = frozenset()

    B: Scale
    R: Scale

    def check(self, at: Coordinates) -> None:
        require_memory(64 * at.horizon, f"horizon={at.horizon}, which is this problem's dimension,")

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        return Traits(work=6 * (at.horizon + 1), smooth=False, constrained=True)

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Objective:
        dim = at.horizon + 1
        lowest = -self.R / math.sqrt(dim)
        return Objective(
            Loss.MAXIMUM,
            features=np.empty((0, dim)),
            labels=np.array([self.B]),
            value=lambda theta: self.B * float(theta.max()),
            start=np.zeros(dim),
            minimizer=np.full(dim, lowest),
            minimum=self.B * lowest,
            accuracy=1e-15 * self.B * self.R,
            lipschitz=self.B,
            ball=self.R,
            metrics={names.WORST_CASE: 1},
        )
