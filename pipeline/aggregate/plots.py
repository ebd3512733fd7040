"""Series and panels that several analyses draw."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pipeline.aggregate.common import Results
from pipeline.charts import Panel, Series
from pipeline.numerics import exp, log
from pipeline.records import PointResult

ITERATION, GAP = "iteration k", "gap F(θₖ) − F*"

BOUND_LABELS = {
    "strongly_convex": "(1 − μ/h₁)²ᵏ a₀",
    "one_over_k": "R²/(4eγk)",
    "tight": "LR²/(4kLγ + 2)",
    "smooth_strongly_convex": "(1 − μ/L)ᵏ a₀",
    "lojasiewicz": "‖F′‖²/(2μ)",
    "exact_line_search": "((L − μ)/(L + μ))²ᵏ a₀",
    "nesterov": "2LR²/(k² + 5k + 6)",
    "nesterov_strongly_convex": "(1 − √q)ᵏ (a₀ + μR²/2)",
    "subgradient": "(R² + B²Σγ²)/(2Σγ)",
    "sgd": "(R² + B²Σγ²)/(2Σγ)",
}


def series(result: PointResult, name: str = "optimize/gap", **style: Any) -> list[Series]:
    """A stored curve from step 1 on, if the point has it. A sampled gap gets its error band."""
    if name not in result.curves:
        return []
    steps, log_values = result.curves[name]
    shown = steps > 0
    if name == "optimize/gap":  # what lies at the accuracy of F* is no measurement
        shown &= log_values > log(2 * result.metrics.get("spectrum/accuracy", 0))
    values = exp(log_values[shown])
    if name == "optimize/gap" and "optimize/standard_error" in result.curves:
        margin = 2 * exp(result.curves["optimize/standard_error"].log_values[shown])
        style["band"] = np.maximum(values - margin, values / 10), values + margin
    return [Series(steps[shown], values, **style)]


def law(result: PointResult) -> list[Series]:
    return series(result, "bounds/law", label="asymptotic law", style="dashed")


def bounds(result: PointResult) -> list[Series]:
    """Each distinct bound that applies, always in the same colour."""
    return [
        line
        for colour, (name, label) in enumerate(BOUND_LABELS.items())
        for line in series(
            result, f"bounds/{name}", label=label, style="dotted", colour=1 + colour % 7
        )
    ]


def gap_panel(lines: Sequence[Series], title: str = "", decades: int = 16) -> Panel:
    """The axis follows the measured curves, for at most `decades`, and leaves room for bounds."""
    measured = np.concatenate([[], *(np.asarray(s.y) for s in lines if s.style == "line")])
    measured = measured[(measured > 1e-140) & (measured < 1e140)]
    if not measured.size:
        return Panel(ITERATION, GAP, lines, title)
    start = max(
        min(float(np.asarray(s.y)[0]), 1e140) for s in lines if s.style == "line" and np.size(s.y)
    )
    above = [float(np.asarray(s.y)[0]) for s in lines if s.style == "dotted" and np.size(s.y)]
    top = min(max(measured.max(), *above, start), 1e7 * start) if start else measured.max()
    bottom = min(max(measured.min(), start * 10.0**-decades), top)
    return Panel(ITERATION, GAP, lines, title, ylim=(bottom / 3, top * 3))


def against_bounds(result: PointResult, title: str = "") -> Panel:
    return gap_panel(
        [*series(result, label="measured", colour=0), *law(result), *bounds(result)], title
    )


def overlay(
    results: Results, label: Callable[[PointResult], str], colours: dict[str, int]
) -> list[Series]:
    """A curve for each point. `colours` keeps a label's colour the same from panel to panel."""
    return [
        line
        for result in results[:8]
        for line in series(
            result, label=label(result), colour=colours.setdefault(label(result), len(colours))
        )
    ]


def spectrum_panel(result: PointResult, title: str = "") -> Panel:
    """The eigenvalues and the target, with the fitted power law over its window."""
    lines = [
        *series(
            result, "spectrum/target", label="target's share of the gap", style="dots", colour=4
        ),
        *series(result, "spectrum/eigenvalue", label="eigenvalue", style="dots", colour=0),
    ]
    metrics, window = result.metrics, None
    if "spectrum/alpha" in metrics:
        window = metrics["spectrum/window_start"], metrics["spectrum/window_end"]
        ranks = np.geomspace(max(window[0] / 10, 1), window[1], 2)
        fitted = exp(
            np.log(10) * metrics["spectrum/log10_top"] - metrics["spectrum/alpha"] * np.log(ranks)
        )
        lines.append(Series(ranks, fitted, "fitted power law", "dashed"))
        title = f"{title}   fitted α = {metrics['spectrum/alpha']:.2f}".strip()
    return Panel("rank i", "value", lines, title, window=window)


def agreement_panel(predicted: Sequence[float], measured: Sequence[float], name: str) -> Panel:
    ends = [min(predicted), max(predicted)] if predicted else []
    lines = [
        Series(ends, ends, "equality", "dashed"),
        Series(predicted, measured, "measured", "dots", colour=1),
    ]
    return Panel(
        f"predicted {name}",
        f"fitted {name}",
        lines if predicted else [],
        xscale="linear",
        yscale="linear",
    )
