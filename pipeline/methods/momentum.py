"""Nesterov's method and the heavy ball."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from pipeline.errors import InputError
from pipeline.methods.base import LinearMethod
from pipeline.methods.schedules import growing_momentum
from pipeline.numerics import Floats
from pipeline.records import Coefficients, Instance, Recurrence, Traits
from pipeline.settings import number
from pipeline.theory import bounds, laws
from pipeline.theory.constants import Constants

Friction = Annotated[float, number(1, 100)]


class Nesterov(LinearMethod):
    """θ_{k+1} = η_k − γF′(η_k), where η_k = θ_k + m_k (θ_k − θ_{k−1}).

    The `schedule` is m_k = (k − 1)/(k + r − 1); `strongly_convex` is (1 − √q)/(1 + √q), q = μ/L.
    """

    momentum: Literal["schedule", "strongly_convex"] = "schedule"
    r: Friction = 3.0

    def coefficients(self, t: Floats, horizon: int) -> Coefficients:
        return Coefficients(momentum=growing_momentum(t, self.r), lookahead=True)

    def recurrence(self, horizon: int, step: float, instance: Instance | None) -> Recurrence:
        if self.momentum == "schedule":
            return super().recurrence(horizon, step, instance)
        root = math.sqrt(instance.strong_convexity / instance.smoothness) if instance else 0.0
        tuned = Coefficients(momentum=(1 - root) / (1 + root), lookahead=True)
        return Recurrence(lambda t: tuned, step, horizon)

    def check(self, traits: Traits) -> None:
        super().check(traits)
        if self.momentum == "strongly_convex" and not traits.strongly_convex:
            raise InputError(
                "optimizer.momentum=strongly_convex needs μ > 0: "
                "give lambda_k above 0, or use optimizer.momentum=schedule"
            )

    def law(self, constants: Constants) -> laws.Law:
        return laws.NesterovLaw(self.r) if self.momentum == "schedule" else laws.TunedMomentumLaw()

    def guarantees(self, constants: Constants) -> Sequence[bounds.Bound]:
        if self.momentum == "schedule":
            return [bounds.nesterov.provided(self.r == 3, "it needs optimizer.r = 3")]
        return [bounds.nesterov_strongly_convex]


class HeavyBall(LinearMethod):
    """θ_{k+1} = θ_k − γF′(θ_k) + m_k (θ_k − θ_{k−1}), with Nesterov's schedule or a constant."""

    momentum: Annotated[
        Literal["schedule"] | Annotated[float, Field(ge=0, lt=1)],
        Field(description="schedule, or a number from 0 up to, but not including, 1"),
    ] = "schedule"
    r: Friction = 3.0

    def coefficients(self, t: Floats, horizon: int) -> Coefficients:
        if self.momentum == "schedule":
            return Coefficients(momentum=growing_momentum(t, self.r))
        return Coefficients(momentum=self.momentum)

    def law(self, constants: Constants) -> laws.Law:
        if self.momentum == "schedule":
            return laws.HeavyBallLaw(self.r)
        return laws.ConstantMomentumLaw(self.momentum)
