"""Gradient descent, and the average of its iterates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pipeline.methods.base import LinearMethod
from pipeline.methods.schedules import Schedule, step_factor
from pipeline.numerics import Floats
from pipeline.records import Coefficients, Instance, Recurrence, Search
from pipeline.theory import bounds
from pipeline.theory.constants import Constants

_SEARCHES = {"exact": Search.EXACT, "backtracking": Search.BACKTRACKING}


class GradientDescent(LinearMethod):
    """θ_t = θ_{t−1} − γ_t F′(θ_{t−1}), with γ_t from a schedule or from a line search."""

    schedule: Literal[Schedule, "exact", "backtracking"] = "constant"

    def coefficients(self, t: Floats, horizon: int) -> Coefficients:
        return Coefficients(step_factor(self.schedule, t))

    def recurrence(self, horizon: int, step: float, instance: Instance | None) -> Recurrence:
        search = _SEARCHES.get(self.schedule, Search.NONE)
        return replace(super().recurrence(horizon, step, instance), search=search)

    def guarantees(self, constants: Constants) -> Sequence[bounds.Bound]:
        exact = self.schedule == "exact"
        return [bounds.exact_line_search] if exact else super().guarantees(constants)


class AveragedGradientDescent(LinearMethod):
    """The mean of θ₀ … θ_{k−1}, the iterates of gradient descent with a constant step."""

    def coefficients(self, t: Floats, horizon: int) -> Coefficients:
        return Coefficients()

    def recurrence(self, horizon: int, step: float, instance: Instance | None) -> Recurrence:
        return replace(super().recurrence(horizon, step, instance), output="average")
