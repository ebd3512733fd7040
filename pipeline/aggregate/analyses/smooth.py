"""The guarantees for smooth convex functions, and the function that shows one of them tight."""

from pipeline.aggregate import plots
from pipeline.aggregate.common import (
    JUDGED_COLUMNS,
    Analysis,
    Results,
    Row,
    config_keys,
    converged,
    judged,
    keyed_table,
    labeller,
    some,
    why_not,
)
from pipeline.aggregate.overview import bounds_table
from pipeline.charts import Chart
from pipeline.records import PointResult

_TIGHTNESS = 1e-9


def analyse(results: Results) -> Analysis:
    worst = converged(results, problem="huber")
    real = [result for result in converged(results) if result.keys["problem"] != "huber"]
    tightness = keyed_table(
        "The Huber function against the tight bound",
        [_tightness(result) for result in worst],
        JUDGED_COLUMNS,
        "The worst case for a horizon ends exactly on LR²/(4kLγ + 2).",
        config_keys(results),
    )
    label = labeller(real)
    by_bounds = {
        frozenset(result.curves.keys() - {"optimize/population"}): result for result in real
    }  # one for each set of them
    panels = [plots.against_bounds(r, label(r)) for r in some(list(by_bounds.values()), 5)]
    panels += [plots.against_bounds(result, "Huber's worst case") for result in worst[-1:]]
    caption = "Gaps under their bounds. A curve ends where it reaches the accuracy of F*."
    return Analysis(
        "Smooth convex functions",
        "Do the lemmas and the rates hold at every checkpoint, and is the best of them tight?",
        {"bounds": bounds_table(results), "tightness": tightness},
        [Chart("curves", caption, panels)],
    )


def _tightness(result: PointResult) -> Row:
    slack = result.metrics.get("bounds/tight_log10_slack")
    lacking = why_not(result, "bounds/tight") or "the bound is gradient descent's"
    outcome = judged(None if slack is None else 10**-slack - 1, 0.0, _TIGHTNESS, lacking)
    return {**result.keys, "quantity": "gap / bound − 1", **outcome}
