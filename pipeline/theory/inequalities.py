"""The inequalities from which the lecture proves its bounds. Each has its two sides along a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from pipeline.numerics import Floats, exp
from pipeline.records import Curve, Inapplicable, names

Sides: TypeAlias = tuple[Floats, Floats]  # They hold at the run's first checkpoints, in order.

_CONSTANTS = {
    names.SMOOTHNESS: "the function is not smooth",
    names.STRONG_CONVEXITY: "the problem is not strongly convex (μ = 0)",
    names.LIPSCHITZ: "the subgradients are not bounded (B = ∞)",
}


@dataclass(frozen=True)
class Run:
    """What a run recorded. Asking for anything else raises `Inapplicable`."""

    curves: Mapping[str, Curve]
    metrics: Mapping[str, float]
    plain_descent: bool  # It is gradient descent at a constant step.
    constant_step: bool

    def __getitem__(self, name: str) -> Floats:
        if name not in self.curves:
            raise Inapplicable(f"{name} was not recorded")
        return exp(self.curves[name].log_values)

    def constant(self, name: str) -> float:
        if not self.metrics.get(name):
            raise Inapplicable(_CONSTANTS[name])
        return self.metrics[name]

    def every_step(self, name: str) -> Floats:
        """A curve for as long as its checkpoints are consecutive steps."""
        values, steps = self[name], self.curves[name].steps
        return values[steps == np.arange(len(steps))]

    def descent_step(self) -> float:
        if not self.plain_descent:
            raise Inapplicable("it needs gradient descent at a constant step")
        return self.metrics[names.STEP]


class Inequality(NamedTuple):
    name: str
    tex: str
    sides: Callable[[Run], Sides]


INEQUALITIES: list[Inequality] = []


def _inequality(name: str, tex: str) -> Callable[[Callable[[Run], Sides]], Inequality]:
    def register(sides: Callable[[Run], Sides]) -> Inequality:
        INEQUALITIES.append(Inequality(name, tex, sides))
        return INEQUALITIES[-1]

    return register


@_inequality("above its tangents", r"a_k \le \|F'(\theta_k)\|\, \|\theta_k - \theta_*\|")
def _convexity(run: Run) -> Sides:
    """The lecture's a ≤ F′ᵀ(θ − θ*), with Cauchy and Schwarz, as runs record norms."""
    return run[names.GAP], run[names.GRADIENT] * run[names.DISTANCE]


@_inequality("smoothness", r"a_k \le \frac{L}{2} \|\theta_k - \theta_*\|^2")
def _smoothness(run: Run) -> Sides:
    run.descent_step()  # Other methods may project, and then F′(θ*) is not 0.
    return run[names.GAP], run.constant(names.SMOOTHNESS) / 2 * run[names.DISTANCE] ** 2


@_inequality("strong convexity", r"\frac{\mu}{2} \|\theta_k - \theta_*\|^2 \le a_k")
def _strong_convexity(run: Run) -> Sides:
    return run.constant(names.STRONG_CONVEXITY) / 2 * run[names.DISTANCE] ** 2, run[names.GAP]


@_inequality("contraction", r"a_{k+1} \le (1 - \gamma\mu)\, a_k")
def _contraction(run: Run) -> Sides:
    step = run.descent_step()
    if step * run.constant(names.SMOOTHNESS) > 1 + 1e-12:
        raise Inapplicable("it needs step_size ≤ 1")
    return run[names.NEXT_GAP], (1 - step * run.constant(names.STRONG_CONVEXITY)) * run[names.GAP]


@_inequality("Lipschitz continuity", r"a_k \le B \|\theta_k - \theta_*\|")
def _lipschitz(run: Run) -> Sides:
    return run[names.GAP], run.constant(names.LIPSCHITZ) * run[names.DISTANCE]


@_inequality("bounded subgradients", r"\|F'(\theta_k)\| \le B")
def _bounded_subgradients(run: Run) -> Sides:
    return run[names.GRADIENT], np.full_like(run[names.GRADIENT], run.constant(names.LIPSCHITZ))


@_inequality(
    "one subgradient step",
    r"2\gamma a_k \le \|\theta_k - \theta_*\|^2 - \|\theta_{k+1} - \theta_*\|^2 + \gamma^2 B^2",
)
def _subgradient_step(run: Run) -> Sides:
    step, progress = run.descent_step(), -np.diff(run.every_step(names.DISTANCE) ** 2)
    noise = (step * run.constant(names.LIPSCHITZ)) ** 2
    return 2 * step * run.every_step(names.GAP)[:-1], progress + noise


@_inequality(
    "telescoping sum",
    r"2\gamma \sum_{t \le k} a_t \le R^2 - \|\theta_{k+1} - \theta_*\|^2 + (k + 1) \gamma^2 B^2",
)
def _telescoping(run: Run) -> Sides:
    left, right = _subgradient_step.sides(run)
    return np.cumsum(left), np.cumsum(right)


@_inequality(
    "Jensen",
    r"F\left(\frac{1}{k+1} \sum_{t \le k} \theta_t\right) - F_* \le \frac{1}{k+1} \sum_{t \le k} a_t",
)
def _jensen(run: Run) -> Sides:
    """SGD records both of its outputs: one as the gap, and the other under its own name."""
    if not run.constant_step or not {names.LAST, names.AVERAGE} & run.curves.keys():
        raise Inapplicable("it needs SGD at a constant step, which records both outputs")
    last, average = (
        run.every_step(name if name in run.curves else names.GAP)
        for name in (names.LAST, names.AVERAGE)
    )
    return average[1:], np.cumsum(last[:-1]) / np.arange(1, len(last))
