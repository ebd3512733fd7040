"""The subgradient method."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from pipeline.errors import InputError
from pipeline.methods.base import LinearMethod, lipschitz_step
from pipeline.methods.schedules import Schedule, step_factor
from pipeline.numerics import Floats
from pipeline.records import Coefficients, Instance, Objective, Recurrence, Traits
from pipeline.theory import bounds
from pipeline.theory.constants import Constants


class Subgradient(LinearMethod):
    """θ_t = Π(θ_{t−1} − γ_t g), for any subgradient g at θ_{t−1}.

    Π projects on the problem's own ball if it has one, and on that of `radius` · R around θ₀.
    """

    needs_gradient: ClassVar[bool] = False

    schedule: Schedule
    output: Literal["best", "average"]
    radius: Annotated[
        float, Field(ge=1, description="a multiple of R = ‖θ₀ − θ*‖ from 1 up, or inf")
    ]

    def check(self, traits: Traits) -> None:
        if traits.spectral and self.radius < math.inf:
            raise InputError(
                "optimizer.radius needs a problem with coordinates, and this one is a spectrum: "
                "leave it at inf, or use problem=least_squares"
            )

    def unit_step(self, instance: Instance, horizon: int) -> float:
        if instance.lipschitz == math.inf:
            return 1 / instance.smoothness
        return lipschitz_step(instance, horizon, self.schedule == "constant")

    def coefficients(self, t: Floats, horizon: int) -> Coefficients:
        return Coefficients(step_factor(self.schedule, t))

    def recurrence(self, horizon: int, step: float, instance: Instance | None) -> Recurrence:
        radius = instance.ball if isinstance(instance, Objective) else math.inf
        if instance and self.radius < math.inf:
            radius = min(radius, self.radius * math.exp(instance.log_squared_radius / 2))
        recurrence = super().recurrence(horizon, step, instance)
        return replace(recurrence, output=self.output, radius=radius)

    def guarantees(self, constants: Constants) -> Sequence[bounds.Bound]:
        return [bounds.subgradient, inverse_sqrt_bound(self.schedule)]


def inverse_sqrt_bound(schedule: Schedule) -> bounds.Bound:
    objection = "it needs optimizer.schedule=inverse_sqrt"
    return bounds.inverse_sqrt.provided(schedule == "inverse_sqrt", objection)
