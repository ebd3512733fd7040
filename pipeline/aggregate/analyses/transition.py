"""From a power law to exponential convergence, as the ridge grows."""

from pipeline.aggregate import transition_charts
from pipeline.aggregate.groups import Results, grouped
from pipeline.aggregate.tables import keyed_table
from pipeline.aggregate.transition_verdict import examine
from pipeline.charts import Findings

_COLUMNS = {
    "exponent": "ω",
    "exponent_predicted": "law",
    "crossover": "crossover",
    "crossover_predicted": "law",
    "rate": "rate",
    "rate_predicted": "law",
    "collapse_error": "collapse",
    "verdict": "verdict",
    "reason": "reason",
}
_CAPTION = (
    "Each measurement comes from the curves alone, and stands beside the law's prediction. The "
    "crossover is the λk that halves the gap; the rate is that of the exponential regime, per unit "
    "of λk; the collapse error is the largest |log(measured / c)|."
)


def analyse(results: Results) -> Findings:
    groups = [examine(members) for members in grouped(results, "lambda_k")]
    rows = [group.row for group in groups]
    # Another method's exponent is not ω, which is gradient descent's.
    columns = _COLUMNS | ({} if all(g.follows_law for g in groups) else {"exponent": "exponent"})
    return Findings(
        "The power-law-to-exponential transition",
        "Does the gap follow k^−ω until the ridge turns it exponential, along the curve c(z)?",
        {"transition": keyed_table("Transition", rows, columns, _CAPTION, results)},
        transition_charts.charts(groups),
    )
