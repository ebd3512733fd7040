"""The subgradient method."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from pipeline.bounds import lipschitz
from pipeline.bounds.run import Guarantee
from pipeline.errors import InputError
from pipeline.numerics import Floats, power_sums
from pipeline.optimize.base import Method, lipschitz_step
from pipeline.optimize.update import DECAY, Update, iterate
from pipeline.records import Instance, Objective, Resolution, Traits, Trajectory
from pipeline.settings import Schedule


class Subgradient(Method):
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
        return lipschitz_step(instance, horizon, DECAY[self.schedule])

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        radius = instance.ball if isinstance(instance, Objective) else math.inf
        if self.radius < math.inf:
            radius = min(radius, self.radius * math.exp(instance.log_squared_radius / 2))
        update = Update(step, DECAY[self.schedule], radius=radius)
        return iterate(instance, update, steps, self.output)

    def resolution(self, horizon: int) -> Resolution:
        return Resolution(elapsed=float(power_sums(DECAY[self.schedule], horizon)))

    def guarantees(self, instance: Instance) -> Mapping[str, Guarantee]:
        decay = DECAY[self.schedule]
        return {
            "subgradient": partial(lipschitz.any_schedule, measured=self.output, decay=decay),
            "inverse_sqrt": partial(lipschitz.inverse_sqrt, measured=self.output, decay=decay),
        }
