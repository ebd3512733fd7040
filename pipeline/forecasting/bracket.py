"""Counts of iterations from a whole spectrum, or from two rules that enclose it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pipeline.errors import InputError
from pipeline.forecasting import descent, nesterov
from pipeline.forecasting.journal import Journal
from pipeline.forecasting.lanczos import MAX_STEPS, Lanczos, measure_rounding
from pipeline.forecasting.quadratic import (
    MAX_EXACT,
    Quadratic,
    curved_part,
    require_semidefinite,
    spectrum_of,
)
from pipeline.forecasting.request import Optimizer, Request
from pipeline.numerics import Floats
from pipeline.records import Spectrum

_CLOSED = 1.01  # the ratio of the two sides at which Lanczos stops
_LEAST_STEPS = 16  # they cost little, and make a small problem exact
_LEAST_WITHOUT_RIDGE = 100  # steps, since nothing then says what slow modes are still hidden
_MAX_TOP_STEPS = 300


class Count(NamedTuple):
    value: int
    low: int | None  # None where no bound is known
    high: int | None

    @property
    def exact(self) -> bool:
        return self.low == self.high == self.value


@dataclass(frozen=True, eq=False)
class Bracket:
    """Both rules start with the largest eigenvalue. For an exact spectrum they are one record."""

    gauss: Spectrum
    radau: Spectrum
    top_error: float = 0.0  # by how much L may exceed that eigenvalue
    rounding: float = 0.0  # of an eigenvalue, relative to L
    products: int = 0
    resolved: int = 0  # the Gauss nodes, after that eigenvalue, which have converged

    @property
    def complete(self) -> bool:
        return self.gauss is self.radau

    @property
    def two_sided(self) -> bool:
        return self.complete or self.gauss.ridge > 0

    def with_ridge(self, ridge: float) -> Self:
        gauss = replace(self.gauss, ridge=ridge)
        radau = gauss if self.complete else replace(self.radau, ridge=ridge)
        return replace(self, gauss=gauss, radau=radau)

    def count(self, optimizer: Optimizer, epsilon: float) -> Count:
        if optimizer == "nesterov":
            # Its polynomial oscillates, so the rules give an estimate and no bounds.
            value, literal = nesterov.count(self.gauss, epsilon)
            certain = literal and self.complete and self.rounding * value**3 < 0.5
            return Count(value, value, value) if certain else Count(value, None, None)
        value = descent.count(self.gauss, self.gauss, epsilon)
        if not self.products:
            return Count(value, value, value)
        # The modes that decide step k have γh near 1/k, so rounding moves k by about k² times it.
        low = min(descent.count(self.gauss, self.radau, epsilon), value)
        low = min(round(low / (1 + self.rounding * low)), low)
        if not self.two_sided:
            return Count(value, low, None)
        shortest = 1 / (1 + self.top_error / self.gauss.smoothness)
        high = max(descent.count(self.radau, self.gauss, epsilon, shortest), value)
        blur = self.rounding * high
        return Count(value, low, high + round(high * blur / (1 - blur)) if blur < 0.5 else None)


class Probe:
    """Lanczos from the gradient, after a short run from a random vector has found L.

    The gradient alone will not do for L: it can be orthogonal to the top eigenvector.
    """

    def __init__(self, problem: Quadratic, seed: int, journal: Journal) -> None:
        rng = np.random.default_rng([seed, 1])  # apart from the stream that drew the features
        self._problem, self.products = problem, 0
        gradient = problem.gradient(rng, journal)
        self._rounding = measure_rounding(self._product, problem.dim, rng)
        if not gradient.any():
            raise InputError("the gradient at the start is zero: no column bears on the target")
        self._top, self._top_error = self._find_top(rng)
        self.run = Lanczos(self._product, gradient, self._rounding)

    def bracket(self, ridge: float, epsilon: float) -> Bracket:
        gauss, radau = self.run.rules()
        top = max(self._top, gauss.nodes[-1])
        require_semidefinite(gauss.nodes[0], top, 16 * self._rounding)

        def spectrum(nodes: Floats, weights: Floats) -> Spectrum:
            return spectrum_of(np.append(top, np.minimum(nodes, top)), np.append(0, weights), ridge)

        zero = max(self._rounding * top, -2 * gauss.nodes[0])
        lower = spectrum(*(gauss if ridge else curved_part(*gauss, zero, epsilon)))
        upper = lower if self.run.exhausted else spectrum(*radau)
        error = max(self._top + self._top_error - top, 0.0)
        return Bracket(lower, upper, error, self._rounding, self.products, self.run.resolved())

    def _product(self, vector: Floats) -> Floats:
        self.products += 1
        return self._problem.product(vector)

    def _find_top(self, rng: np.random.Generator) -> tuple[float, float]:
        run = Lanczos(self._product, rng.standard_normal(self._problem.dim), self._rounding)
        while True:
            run.advance(max(run.steps + 2, 8))
            top, error = run.top()
            # An isolated eigenvalue is soon exact; the edge of a dense band is not worth that.
            if error <= (1e-7 if run.steps < 40 else 1e-3) * top or run.steps >= _MAX_TOP_STEPS:
                return top, error


def solve(problem: Quadratic, request: Request, journal: Journal) -> Bracket:
    if request.method == "exact" and not problem.can_decompose:
        raise InputError(
            f"the exact method needs a stored matrix with at most {MAX_EXACT:,} columns (or rows, "
            "if it is dense): use the method lanczos"
        )
    if request.method == "exact" or (request.method == "auto" and problem.is_small):
        spectrum = problem.decompose(request.ridge, request.epsilon, journal)
        return Bracket(spectrum, spectrum)
    return _narrow(Probe(problem, request.seed, journal), request, journal)


def _narrow(probe: Probe, request: Request, journal: Journal) -> Bracket:
    """Take Lanczos steps until the count is settled."""
    run, history = probe.run, {}
    limit = min(request.max_steps, MAX_STEPS)
    while True:
        run.advance(min(max(run.steps + max(run.steps // 25, 4), _LEAST_STEPS), limit))
        bracket = probe.bracket(request.ridge, request.epsilon)
        history[run.steps] = count = replace(bracket, rounding=0.0).count("gd", request.epsilon)
        settled = _is_closed(count, run.steps) if request.ridge else _is_steady(history)
        if run.exhausted or (settled and _suits_optimizer(bracket, request)):
            return bracket
        if run.steps >= limit:
            journal.warnings.append(
                f"Lanczos stopped at its limit of {limit:,} steps before the count had settled: "
                f"raise the ridge{', or --max-steps' if limit < MAX_STEPS else ''}"
            )
            return bracket


def _is_closed(count: Count, steps: int) -> bool:
    if count.low is None or count.high is None:
        return False
    # A gap that lands on the goal at a whole step can leave two neighbours for ever.
    return count.high <= _CLOSED * count.low or (count.high == count.low + 1 < steps / 2)


def _is_steady(history: dict[int, Count]) -> bool:
    """The estimate is close to its lower bound, and has not moved in the last half of the run."""
    steps = max(history)
    recent = [count.value for taken, count in history.items() if taken >= steps / 2]
    floor = min(*recent, history[steps].low or 0)
    return steps >= _LEAST_WITHOUT_RIDGE and max(recent) <= _CLOSED * floor


def _suits_optimizer(bracket: Bracket, request: Request) -> bool:
    if request.optimizer == "gd" or not bracket.two_sided:
        return True
    counts = [nesterov.count(rule, request.epsilon)[0] for rule in (bracket.gauss, bracket.radau)]
    return max(counts) <= _CLOSED * min(counts)
