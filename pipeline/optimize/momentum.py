"""Nesterov's method and the heavy ball."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from pipeline.bounds import smooth
from pipeline.bounds.run import Guarantee, Run
from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.optimize.base import Method, require_plain_power_law
from pipeline.optimize.update import Update, iterate
from pipeline.records import Inapplicable, Instance, Resolution, Traits, Trajectory
from pipeline.settings import number
from pipeline.theory import laws

Friction = Annotated[float, number(1, 100)]


class Nesterov(Method):
    """θ_{k+1} = η_k − γF′(η_k), where η_k = θ_k + m_k (θ_k − θ_{k−1}).

    The `schedule` is m_k = (k − 1)/(k + r − 1); `strongly_convex` is (1 − √q)/(1 + √q), q = μ/L.
    """

    momentum: Literal["schedule", "strongly_convex"]
    r: Friction

    def check(self, traits: Traits) -> None:
        super().check(traits)
        if self.momentum == "strongly_convex" and not traits.strongly_convex:
            raise InputError(
                "optimizer.momentum=strongly_convex needs μ > 0: "
                "give lambda_k above 0, or use optimizer.momentum=schedule"
            )

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        if self.momentum == "schedule":
            return iterate(instance, Update(step, r=self.r, lookahead=True), steps, "last")
        root = math.sqrt(instance.strong_convexity / instance.smoothness)
        update = Update(step, momentum=(1 - root) / (1 + root), lookahead=True)
        return iterate(instance, update, steps, "last")

    def resolution(self, horizon: int) -> Resolution:
        friction = self.r if self.momentum == "schedule" else 0.0
        return Resolution(elapsed=_elapsed(horizon, friction), ringing=horizon)

    def guarantees(self, instance: Instance) -> Mapping[str, Guarantee]:
        if self.momentum == "schedule":
            return {"nesterov": partial(smooth.nesterov, r=self.r)}
        return {"nesterov_strongly_convex": smooth.nesterov_strongly_convex}

    def asymptote(self, omega: float, alpha: float, run: Run) -> laws.Asymptote:
        require_plain_power_law(omega, run)
        if self.momentum != "schedule":
            raise Inapplicable("no law is known for the strongly convex momentum")
        return laws.nesterov(omega, self.r)


class HeavyBall(Method):
    """θ_{k+1} = θ_k − γF′(θ_k) + m_k (θ_k − θ_{k−1}), with Nesterov's schedule or a constant."""

    momentum: Annotated[
        Literal["schedule"] | Annotated[float, Field(ge=0, lt=1)],
        Field(description="schedule, or a number from 0 up to, but not including, 1"),
    ]
    r: Friction

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        if self.momentum == "schedule":
            return iterate(instance, Update(step, r=self.r), steps, "last")
        return iterate(instance, Update(step, momentum=self.momentum), steps, "last")

    def resolution(self, horizon: int) -> Resolution:
        if self.momentum == "schedule":
            return Resolution(_elapsed(horizon, self.r), ringing=horizon, damped=False)
        memory = 1 / (1 - self.momentum)  # an oscillating mode loses the factor m at each step
        return Resolution(horizon * memory, ringing=min(horizon, 30 * memory), damped=False)

    def asymptote(self, omega: float, alpha: float, run: Run) -> laws.Asymptote:
        require_plain_power_law(omega, run)
        if self.momentum == "schedule":
            return laws.heavy_ball(omega, self.r)
        return laws.gradient_descent(omega, self.momentum)


def _elapsed(horizon: int, r: float) -> float:
    """Under the schedule, a slow mode has moved by γh k²/(2(r + 1)) after k steps."""
    return horizon + horizon**2 / (2 * (r + 1))
