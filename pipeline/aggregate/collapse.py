"""Measures a transition from points that differ only in λk.

It sees their curves, their fits and their λk: never α, β, the step size or a prediction.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from pipeline.numerics import LOG_2, LOG_10, Floats
from pipeline.records import Curve, PointResult, names

_EXPONENTIAL_FROM = 4.0  # the ridge has cut the gap by e^4 or more
_DEEP = 15.0  # likewise, for a rate that is good to four digits
_SAME_CURVE = 0.15  # the most that two ridges' log ratios may differ at one λk
_WEAKEST = 1e-250  # A weaker ridge would underflow along the curve.
_RATE_SPAN = 1.5  # the least range of λk over which a rate can be told from a power


class Ratio(NamedTuple):
    """a_k(λ)/a_k(0) along one curve, against λk/L at that step."""

    steps: Floats
    lambda_k: Floats
    log_ratio: Floats


@dataclass(frozen=True)
class Transition:
    exponent: float | None
    crossover: float | None  # the λk that halves the gap
    rate: float | None  # of the exponential regime, per unit of λk
    ratios: Mapping[float, Ratio]


def measure(points: Mapping[float, PointResult]) -> Transition:
    """`points` is keyed by λk."""
    least = points[min(points)]
    exponent = least.metrics.get(names.EXPONENT)
    if 0 in points:
        reference = _smoothed(least)
    elif exponent is not None:
        # The fit of the weakest ridge tells the power law that it bends away from.
        steps = _smoothed(least).steps
        log_amplitude = LOG_10 * least.metrics[names.AMPLITUDE]
        reference = Curve(steps, log_amplitude - exponent * np.log(steps))
    else:
        return Transition(None, None, None, {})
    found = {key: _ratio(key, points[key], reference) for key in sorted(points) if key > _WEAKEST}
    ratios = {key: ratio for key, ratio in found.items() if len(ratio.steps)}
    return Transition(exponent, _crossover(list(ratios.values())), _rate(ratios), ratios)


def _smoothed(result: PointResult) -> Curve:
    steps, log_gap = result.curves.get(names.TREND) or result.curves[names.GAP]
    accuracy = result.metrics.get(names.ACCURACY, 0.0)
    usable = (steps > 0) & (log_gap > (math.log(100 * accuracy) if accuracy else -math.inf))
    return Curve(steps[usable], log_gap[usable])


def _ratio(lambda_k: float, result: PointResult, reference: Curve) -> Ratio:
    curve, horizon = _smoothed(result), result.curves[names.GAP].steps[-1]
    steps, own, theirs = np.intersect1d(curve.steps, reference.steps, return_indices=True)
    return Ratio(
        steps, lambda_k * steps / horizon, curve.log_values[own] - reference.log_values[theirs]
    )


def _crossover(ratios: list[Ratio]) -> float | None:
    """Between the two ridges that bracket it, read off the stronger one's curve as it passes."""
    halved = [ratio.log_ratio[-1] <= -LOG_2 for ratio in ratios]
    if not any(halved) or halved[0]:
        return None
    weaker, ratio = ratios[halved.index(True) - 1], ratios[halved.index(True)]
    above = np.flatnonzero(ratio.log_ratio > -LOG_2)
    # An earlier step stands in for a weaker ridge only if the curves depend on λk alone.
    passing = np.interp(weaker.lambda_k[-1], ratio.lambda_k, ratio.log_ratio)
    if not above.size or abs(passing - weaker.log_ratio[-1]) > _SAME_CURVE:
        return None
    around = slice(max(above[-1] - 2, 0), above[-1] + 4)
    excess = PchipInterpolator(np.log(ratio.lambda_k[around]), ratio.log_ratio[around] + LOG_2)
    return math.exp(excess.roots(extrapolate=False)[-1])


def _rate(ratios: Mapping[float, Ratio]) -> float | None:
    """The law's form is log ratio = −rate·x − log x + a series in 1/x; only the form is used."""
    if not ratios:
        return None
    # A ridge stronger than it need be shortens the step, and brings in the law's own error.
    deep = [key for key, ratio in ratios.items() if ratio.log_ratio[-1] < -_DEEP]
    ratio = ratios[min(deep, default=max(ratios))]
    late = (ratio.log_ratio < -_EXPONENTIAL_FROM) & (ratio.steps >= ratio.steps[-1] / 5)
    x = ratio.lambda_k[late] / ratio.lambda_k[-1]
    if len(x) < 5 or x[-1] < _RATE_SPAN * x[0]:
        return None
    basis = np.column_stack([-x, np.ones_like(x), 1 / x, 1 / x**2])
    decay = np.linalg.lstsq(basis, ratio.log_ratio[late] + np.log(x))[0][0]
    return float(decay / ratio.lambda_k[-1]) if decay > 1 else None  # else it is no exponential
