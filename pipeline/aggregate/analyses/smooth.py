"""The guarantees for smooth convex functions, and the function that shows one of them tight."""

from pipeline.aggregate import plots
from pipeline.aggregate.groups import Results, Row, converged, labeller, some
from pipeline.aggregate.overview import bounds_table
from pipeline.aggregate.tables import JUDGED_COLUMNS, judged, keyed_table
from pipeline.charts import Chart, Findings
from pipeline.records import PointResult, names
from pipeline.theory.bounds import tight

_BOUND = names.bound(tight.name)
_TIGHTNESS = 1e-9


def analyse(results: Results) -> Findings:
    worst = [r for r in converged(results, names.WORST_CASE) if names.SMOOTHNESS in r.metrics]
    real = [result for result in converged(results) if result not in worst]
    tightness = keyed_table(
        "The Huber function against the tight bound",
        [_tightness(result) for result in worst],
        JUDGED_COLUMNS,
        "The worst case for a horizon ends exactly on LR²/(4kLγ + 2).",
        results,
    )
    label = labeller(real)
    # One point is drawn for each set of bounds that apply.
    by_bounds = {frozenset(r.curves.keys() - {names.POPULATION}): r for r in real}
    panels = [plots.against_bounds(r, label(r)) for r in some(list(by_bounds.values()), 5)]
    panels += [plots.against_bounds(result, "Huber's worst case") for result in worst[-1:]]
    caption = "Gaps under their bounds. A curve ends where it reaches the accuracy of F*."
    return Findings(
        "Smooth convex functions",
        "Do the lemmas and the rates hold at every checkpoint, and is the best of them tight?",
        {"bounds": bounds_table(results), "tightness": tightness},
        [Chart("curves", caption, panels)],
    )


def _tightness(result: PointResult) -> Row:
    slack = result.metrics.get(names.slack(_BOUND))
    lacking = result.why_not(_BOUND) or "the bound is gradient descent's"
    outcome = judged(None if slack is None else 10**-slack - 1, 0.0, _TIGHTNESS, lacking)
    return {**result.keys, "quantity": "gap / bound − 1", **outcome}
