"""The fit of a loss curve from end to end: points, windows, backtest and verdict."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from pipeline.curves.points import Points, check_step, usable_points
from pipeline.curves.starts import Windows, fit_windows
from pipeline.curves.verdict import REACH, Backtest, backtest, objections
from pipeline.numerics import exp
from pipeline.records import Verdict

_UNKNOWN = (None, None, None)


@dataclass(frozen=True, kw_only=True)
class CurveFit:
    """loss ≈ floor + amplitude · k^−exponent · c(k/knee). `_low` and `_high` end 95% intervals."""

    exponent: float
    exponent_low: float
    exponent_high: float
    amplitude: float
    floor: float | None  # None if it is not identifiable; its interval then starts at 0
    floor_low: float
    floor_high: float
    knee: float | None  # None if none is seen up to `stop`
    knee_low: float | None
    knee_high: float | None
    prediction: float | None  # None if none was asked for, or if the fit is unreliable
    prediction_low: float | None
    prediction_high: float | None
    points: int  # those that could be fitted, before an early part was set aside
    start: float  # the first and the last step of the window that was fitted
    stop: float
    backtest_error: float | None  # predicted over observed, less 1; None if the curve is too short
    verdict: str  # It is `reliable` or `unreliable`.
    reasons: tuple[str, ...]  # why it is unreliable
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Fitting:
    """A result, with the evidence that a report shows."""

    result: CurveFit
    points: Points
    windows: Windows
    backtest: Backtest | None
    predict: float | None


def fit_curve(
    steps: ArrayLike,
    losses: ArrayLike,
    *,
    start: float | None = None,
    stop: float | None = None,
    predict: float | None = None,
) -> CurveFit:
    """Fit floor + A k^−ω c(k/k_c), or a simpler law inside it, to the losses of one run.

    Only steps from `start` to `stop` are used. Without a `start`, an early part that does not
    follow the law is set aside. `predict` is a step at which to forecast the loss. Raises
    `InputError`, a `ValueError`, for a curve that cannot be fitted.

    >>> steps = range(1, 1001)
    >>> fit = fit_curve(steps, [2 + 5 * k**-0.5 for k in steps], predict=2500)
    >>> fit.verdict, round(fit.exponent, 3), round(fit.floor, 3), round(fit.prediction, 3)
    ('reliable', 0.5, 2.0, 2.1)
    """
    return analyse(steps, losses, start, stop, predict).result


def analyse(
    steps: ArrayLike,
    losses: ArrayLike,
    start: float | None,
    stop: float | None,
    predict: float | None,
) -> Fitting:
    check_step(start, "the window's start")
    check_step(None if stop == math.inf else stop, "the window's stop")
    check_step(predict, "the step to predict", least=1e-100)
    points = usable_points(steps, losses, start, stop)
    windows = fit_windows(points.curve, keep_start=start is not None)
    test = backtest(points.curve, windows, keep_start=start is not None)
    reasons = objections(points, windows, test)
    first, last = map(float, windows.chosen.curve.steps[[0, -1]])
    notes = list(points.notes)
    if windows.choice:
        notes.append(f"set aside the steps before {first:,.10g}, which follow another law")
    prediction = None if predict is None or reasons else windows.predict(predict)
    if prediction and predict and not first <= predict <= REACH * last:
        notes.append(
            f"the verdict only covers steps {first:,.10g} to {REACH * last:,.10g}: "
            f"the prediction assumes that the same law holds at step {predict:,.10g}"
        )
    exponent, floor, knee = windows.exponent, windows.floor, windows.knee or _UNKNOWN
    predicted = prediction or _UNKNOWN
    result = CurveFit(
        exponent=exponent.value,
        exponent_low=exponent.low,
        exponent_high=exponent.high,
        amplitude=float(exp(windows.chosen.model.log_amplitude)),
        floor=floor.value or None,
        floor_low=floor.low if floor.value else 0.0,
        floor_high=floor.high,
        knee=knee[0],
        knee_low=knee[1],
        knee_high=knee[2],
        prediction=predicted[0],
        prediction_low=predicted[1],
        prediction_high=predicted[2],
        points=len(points.curve.steps),
        start=first,
        stop=last,
        backtest_error=test.error if test else None,
        verdict=(Verdict.UNRELIABLE if reasons else Verdict.RELIABLE).value,
        reasons=reasons,
        notes=tuple(notes),
    )
    return Fitting(result, points, windows, test, predict)
