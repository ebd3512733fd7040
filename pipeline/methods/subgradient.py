"""The subgradient method."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from pipeline.errors import InputError
from pipeline.methods.base import lipschitz_step
from pipeline.methods.schedules import Schedule, Scheduled
from pipeline.records import Instance, Objective, Recurrence, Traits
from pipeline.theory import bounds
from pipeline.theory.constants import Constants


class Subgradient(Scheduled):
    """θ_t = Π(θ_{t−1} − γ_t g), for any subgradient g at θ_{t−1}.

    Π projects on the problem's own ball if it has one, and on that of `radius` · R around θ₀.
    """

    needs_gradient: ClassVar[bool] = False

    schedule: Schedule = "inverse_sqrt"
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
            return 1 / instance.nominal_smoothness
        return lipschitz_step(instance, horizon, self.keeps_its_step)

    def recurrence(self, horizon: int, step: float, instance: Instance | None) -> Recurrence:
        radius = instance.ball if isinstance(instance, Objective) else math.inf
        if instance and self.radius < math.inf:
            radius = min(radius, self.radius * math.exp(instance.log_squared_radius / 2))
        recurrence = super().recurrence(horizon, step, instance)
        return replace(recurrence, output=self.output, radius=radius)

    def guarantees(self, constants: Constants) -> Sequence[bounds.Bound]:
        linear = super().guarantees(constants)
        return [bounds.subgradient, inverse_sqrt_bound(self), *linear]


def inverse_sqrt_bound(method: Scheduled) -> bounds.Bound:
    objection = "it needs optimizer.schedule=inverse_sqrt, with no warm-up"
    return bounds.inverse_sqrt.provided(
        method.schedule == "inverse_sqrt" and not method.warmup, objection
    )
