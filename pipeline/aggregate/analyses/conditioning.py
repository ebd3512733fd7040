"""How the iterations to a fixed accuracy grow with the condition number."""

import math

import numpy as np

from pipeline.aggregate import plots
from pipeline.aggregate.common import (
    JUDGED_COLUMNS,
    Analysis,
    Results,
    Row,
    config_keys,
    converged,
    grouped,
    judged,
    keyed_table,
    labeller,
    log_slope,
    shared_keys,
    some,
)
from pipeline.charts import Chart, Panel, Series
from pipeline.records import PointResult

_ACROSS = "problem.condition"
_EPSILON = 1e-6
_TOLERANCE = 0.03
_ADAPTIVITY = {
    "handover": "linear bound better from",
    "closest": "closest to the better bound",
    "verdict": "verdict",
    "reason": "reason",
}


def analyse(results: Results) -> Analysis:
    usable = [r for r in converged(results) if r.metrics["spectrum/strong_convexity"] > 0]
    # With equal shares of the distance, the last mode's gap shrinks as L/μ grows, and ε with it.
    groups = grouped((r for r in usable if r.keys.get("problem.share") != "distance"), _ACROSS)
    adaptive = [
        r for r in usable if r.keys.get("problem.share") == "distance" and _has_both_bounds(r)
    ]
    keys = config_keys(results)
    tables = {
        "conditioning": keyed_table(
            "Iterations against L/μ",
            [_growth(group) for group in groups],
            JUDGED_COLUMNS,
            f"The iterations that cut the gap to {_EPSILON:g} of its start grow as (L/μ)^exponent.",
            keys,
        ),
        "adaptivity": keyed_table(
            "Gradient descent under the better of its two bounds",
            [_adaptivity(result) for result in adaptive],
            _ADAPTIVITY,
            "The step 1/L needs no μ. The last figure is the largest gap / min(bounds).",
            keys,
        ),
    }
    label = labeller(adaptive)
    panels = [plots.against_bounds(result, label(result)) for result in some(adaptive, 3)]
    charts = [
        _growth_chart(groups),
        Chart(
            "adaptivity", "One run of gradient descent follows whichever bound is lower.", panels
        ),
    ]
    return Analysis(
        "Conditioning", "Does momentum turn L/μ iterations into √(L/μ)?", tables, charts
    )


def _iterations(result: PointResult) -> float | None:
    """When the gap falls below ε for good, interpolated between checkpoints."""
    steps, log_gap = result.curves["optimize/gap"]
    excess = log_gap - log_gap[0] - math.log(_EPSILON)
    last = int(np.flatnonzero(excess > 0)[-1])
    if last == len(steps) - 1:
        return None
    share = excess[last] / (excess[last] - excess[last + 1]) if excess[last + 1] > -np.inf else 1
    return float(steps[last] + share * (steps[last + 1] - steps[last]))


def _measurements(group: Results) -> tuple[list[float], list[float]]:
    pairs = sorted(
        (r.metrics["spectrum/smoothness"] / r.metrics["spectrum/strong_convexity"], count)
        for r in group
        if (count := _iterations(r))
    )
    return [condition for condition, _ in pairs], [count for _, count in pairs]


def _predicted(result: PointResult) -> float | None:
    if result.keys["optimizer"] == "gd" and result.keys["optimizer.schedule"] == "constant":
        return 1.0
    return 0.5 if result.keys.get("optimizer.momentum") == "strongly_convex" else None


def _growth(group: Results) -> Row:
    slope, predicted = log_slope(*_measurements(group)), _predicted(group[0])
    lacking = (
        "fewer than three runs reach the accuracy" if predicted else "no prediction for this method"
    )
    verdict = judged(slope, predicted, _TOLERANCE, lacking)
    return shared_keys(group[0], _ACROSS) | {"quantity": "exponent"} | verdict


def _has_both_bounds(result: PointResult) -> bool:
    return "bounds/strongly_convex" in result.curves and "bounds/one_over_k" in result.curves


def _adaptivity(result: PointResult) -> Row:
    steps, linear = result.curves["bounds/strongly_convex"]
    sublinear = result.curves["bounds/one_over_k"].log_values
    log_gap = result.curves["optimize/gap"].log_values[1:]
    alive = log_gap > -np.inf
    closest = float(np.exp(log_gap[alive] - np.minimum(linear, sublinear)[alive]).max(initial=0))
    behind = steps[sublinear < linear]
    return {
        **result.keys,
        "handover": float(behind[-1]) if behind.size and behind[-1] < steps[-1] else None,
        "closest": closest,
        "verdict": "holds" if closest <= 1 + 1e-6 else "broken",
        "reason": None,
    }


def _growth_chart(groups: list[list[PointResult]]) -> Chart:
    label, lines = labeller([group[0] for group in groups], _ACROSS), []
    for colour, group in enumerate(some(groups, 8)):
        conditions, counts = _measurements(group)
        lines.append(Series(conditions, counts, label(group[0]), "rings", colour))
        if counts and (power := _predicted(group[0])):
            guide = counts[-1] * (np.array(conditions) / conditions[-1]) ** power
            lines.append(Series(conditions, guide, "predicted slope", "dashed"))
    panel = Panel("condition number L/μ", f"iterations to {_EPSILON:g}", lines)
    return Chart("iterations", "The iterations to a fixed accuracy.", [panel])
