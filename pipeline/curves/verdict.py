"""Whether a fit may be trusted with a forecast. Each check gives its objection, or nothing."""

import math
from dataclasses import dataclass

import numpy as np

from pipeline.curves.points import MIN_POINTS, Points
from pipeline.curves.starts import Windows, fit_windows
from pipeline.numerics import exp, spread
from pipeline.records import Curve, Estimate

REACH = 4.0  # how many times further than its data a backtest predicts, and a verdict vouches
_CLOSE = 0.05  # a relative miss that needs no excuse
_VAGUE = 0.15  # of the latest loss: a forecast that may be off by more says too little
_FLATTEST = 0.01  # a smaller exponent stands in for a logarithm or a constant
_LOST_SHARE = 0.01  # of the points, which may lack a logarithm
_END_SHARE = 0.02  # of the points, whose median is the loss at the end
_OUTLYING = 6.0  # median absolute deviations, or four standard deviations
_SAMPLE = 500  # points that are enough for a median


@dataclass(frozen=True, eq=False)
class Backtest:
    """The whole method, run on the early part of the curve, against the loss at its end."""

    windows: Windows
    predicted: Estimate
    observed: float

    @property
    def error(self) -> float:
        return self.predicted.value / self.observed - 1


def backtest(curve: Curve, windows: Windows, keep_start: bool) -> Backtest | None:
    """Fit the first quarter; or somewhat more, if the curve is short or starts late."""
    first, last = curve.steps[[0, -1]]
    cut = max(last / REACH, math.sqrt(first * last))
    count = max(int(np.searchsorted(curve.steps, cut, side="right")), MIN_POINTS)
    if curve.steps[count - 1] > max(cut, last / 2) or count == len(curve.steps):
        return None
    early = fit_windows(Curve(curve.steps[:count], curve.log_values[:count]), keep_start)
    # The full fit only carries the last points along to the last step; they set the level.
    log_last = windows.chosen.model.log_value(curve.steps[-1:])[0] + _end_residual(windows)[0]
    return Backtest(early, early.predict(last), float(exp(np.clip(log_last, -700, 700))))


def objections(points: Points, windows: Windows, test: Backtest | None) -> tuple[str, ...]:
    found = (
        _lost_points(points),
        _no_law(windows),
        _unsettled(windows),
        _left_law(windows),
        _failed(test, windows),
        _vague(windows),
    )
    return tuple(objection for objection in found if objection)


def _lost_points(points: Points) -> str | None:
    if points.not_positive <= _LOST_SHARE * len(points.curve.steps):
        return None
    return "the loss reaches zero or goes below it, which the law cannot do"


def _no_law(windows: Windows) -> str | None:
    if windows.exponent.low > 0 and windows.exponent.value > _FLATTEST:
        return None
    return "the exponent cannot be told from 0, so the curve shows no falling power law"


def _unsettled(windows: Windows) -> str | None:
    if windows.settled:
        return None
    values = ", ".join(f"{fit.exponent.value:.3g}" for fit in windows.fits)
    return f"the exponent depends on where the window starts ({values})"


def _left_law(windows: Windows) -> str | None:
    residual, scatter = _end_residual(windows)
    if abs(residual) <= max(_CLOSE, _OUTLYING * scatter):
        return None
    return f"the last points lie far {'above' if residual > 0 else 'below'} the fitted curve"


def _failed(test: Backtest | None, windows: Windows) -> str | None:
    if test is None:
        return f"the curve is too short to backtest: its first half needs {MIN_POINTS} points"
    # A miss is excused if the early fit owned up to that much doubt, or if noise accounts for it.
    jitter = math.exp(min(_OUTLYING / 2 * _end_residual(windows)[1], 1))
    expected = test.predicted.low / jitter <= test.observed <= test.predicted.high * jitter
    if expected or abs(test.error) <= _CLOSE:
        return None
    return (
        f"fitted up to step {test.windows.chosen.curve.steps[-1]:,.10g}, the law predicts "
        f"{test.predicted.value:.3g} at the end, where the loss is {test.observed:.3g}"
    )


def _vague(windows: Windows) -> str | None:
    last = windows.chosen.curve.steps[-1]
    now, later = windows.predict(last), windows.predict(REACH * last)
    for step, (value, low, high) in ((REACH * last, later), (last, now)):
        if max(high - value, value - low) > _VAGUE * now.value:
            return f"the loss at step {step:,.10g} could be anywhere from {low:.3g} to {high:.3g}"
    return None


def _end_residual(windows: Windows) -> tuple[float, float]:
    """The median residual of the last points, and the median deviation in the later half."""
    curve, model = windows.chosen.curve, windows.chosen.model
    size = len(curve.steps)
    residuals = []
    for count in (max(round(_END_SHARE * size), 3), size // 2):
        sample = size - count + spread(count, _SAMPLE)
        residuals.append(curve.log_values[sample] - model.log_value(curve.steps[sample]))
    end, half = residuals
    return float(np.median(end)), float(np.median(np.abs(half - np.median(half))))
