"""What to say and to draw about the fit of a loss curve."""

import numpy as np

from pipeline.charts import Chart, Panel, Series, Table
from pipeline.curves.analysis import Fitting
from pipeline.curves.bins import Bins
from pipeline.curves.starts import Windows
from pipeline.curves.verdict import REACH
from pipeline.numerics import Floats, exp, spread
from pipeline.records import Curve

_DRAWN_POINTS = 3000
_GREY = 6


def findings(analysis: Fitting) -> list[str]:
    fit = analysis.result
    lines = [f"Exponent ω = {_interval(fit.exponent, fit.exponent_low, fit.exponent_high)}."]
    if fit.floor is None:
        lines.append("Floor not identifiable.")
    else:
        lines.append(f"Floor {_interval(fit.floor, fit.floor_low, fit.floor_high)}.")
    if knee := analysis.windows.knee:
        lines.append(f"Knee at step {_interval(*knee)}.")
    else:
        lines.append(f"No knee seen up to step {fit.stop:,.10g}.")
    if fit.reasons:
        reasons = (f"{reason[0].upper()}{reason[1:]}." for reason in fit.reasons)
        return ["Verdict unreliable: no forecast.", *reasons, *lines]
    if analysis.predict is not None:
        predicted = _interval(*analysis.windows.predict(analysis.predict))
        lines.append(f"Loss at step {analysis.predict:,.10g}: {predicted}.")
    return [f"Verdict reliable, up to step {REACH * fit.stop:,.10g}.", *lines]


def tables(analysis: Fitting) -> list[Table]:
    windows = Table(
        "Windows",
        {"start": "From step", "stop": "To step", "points": "Points", "exponent": "ω"}
        | {"low": "Low", "high": "High", "floor": "Floor", "knee": "Knee", "used": "Used"},
        [
            {
                "start": f"{fit.curve.steps[0]:,.10g}",
                "stop": f"{fit.curve.steps[-1]:,.10g}",
                "points": len(fit.curve.steps),
                **dict(zip(("exponent", "low", "high"), fit.exponent, strict=True)),
                "floor": fit.floor.value or None,
                "knee": fit.knee.value if fit.knee else None,
                "used": "yes" if fit is analysis.windows.chosen else "",
            }
            for fit in analysis.windows.fits
        ],
        "Each window is fitted afresh. Low and high end a 95% interval.",
    )
    if not (test := analysis.backtest):
        return [windows]
    row: dict[str, str | float | None] = {
        "stop": f"{test.windows.chosen.curve.steps[-1]:,.10g}",
        **dict(zip(("predicted", "low", "high"), test.predicted, strict=True)),
        "observed": test.observed,
        "error": f"{100 * test.error:+.3g}%",
    }
    columns = {"stop": "Fitted to step"} | {key: key.capitalize() for key in list(row)[1:]}
    caption = "The loss at the last step, as the early part of the curve alone predicts it."
    return [windows, Table("Backtest", columns, [row], caption)]


def chart(analysis: Fitting) -> Chart:
    fit, curve, chosen = analysis.result, analysis.points.curve, analysis.windows.chosen
    drawn = _thinned(curve)
    series = [
        Series(drawn.steps, exp(drawn.log_values), "logged", "dots", _GREY),
        Series(*_law(analysis.windows, fit.start, fit.stop), "fit", "line", 0),
    ]
    if test := analysis.backtest:
        cut = test.windows.chosen.curve.steps[-1]
        series.append(Series(*_law(test.windows, cut, fit.stop), "backtest", "dashed", 1))
    if not fit.reasons:
        steps = np.geomspace(fit.stop, max(analysis.predict or 0, REACH * fit.stop), 30)
        values, low, high = np.transpose([analysis.windows.predict(step) for step in steps])
        band = (np.maximum(low, 1e-3 * values), high)  # a logarithmic axis cannot reach 0
        series.append(Series(steps, values, "forecast", "line", 2, band=band))
    if fit.floor:
        series.append(Series(curve.steps[[0, -1]], [fit.floor] * 2, "floor", "dotted"))
    lowest = min(float(np.min(line.y)) for line in series)
    limit = float(exp(curve.log_values.min())) / 1e3  # past a knee a forecast soon underflows
    ylim = (limit, 2 * float(exp(curve.log_values.max()))) if lowest < limit else None
    inside, bins = _thinned(chosen.curve), Bins.of(chosen.curve)
    misses = inside.log_values - chosen.model.log_value(inside.steps)
    mean_misses = bins.log_values - bins.averaging @ chosen.model.log_value(bins.nodes)
    residuals = [
        Series(inside.steps, misses, "logged", "dots", _GREY),
        Series(np.exp(bins.log_steps), mean_misses, "means of bins", "line", 3),
    ]
    return Chart(
        "fit",
        "Left: the curve and its law; the shaded steps were fitted, and a forecast has its 95% "
        "interval. Right: what the law leaves unexplained.",
        [
            Panel("step", "loss", series, ylim=ylim, window=(fit.start, fit.stop)),
            Panel("step", "log(loss / fit)", residuals, yscale="linear"),
        ],
    )


def _interval(value: float, low: float, high: float) -> str:
    value_text, low_text, high_text = (
        f"{number:,.0f}" if 1e3 <= number < 1e12 else f"{number:.4g}"
        for number in (value, low, high)
    )
    return f"{value_text} (95%: {low_text} to {high_text})"


def _law(windows: Windows, first: float, last: float) -> tuple[Floats, Floats]:
    steps = np.geomspace(first, last, 200)
    return steps, exp(windows.chosen.model.log_value(steps))


def _thinned(curve: Curve) -> Curve:
    """Few enough points to draw: all of the early ones, which a logarithmic axis spreads out."""
    size = len(curve.steps)
    early = np.geomspace(1, size, _DRAWN_POINTS // 3).astype(np.intp) - 1
    rows = np.union1d(early, spread(size, _DRAWN_POINTS))
    return Curve(curve.steps[rows], curve.log_values[rows])
