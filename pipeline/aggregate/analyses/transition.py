"""From a power law to exponential convergence, as the ridge grows."""

from pipeline.aggregate import transition_charts
from pipeline.aggregate.common import Analysis, Results, config_keys, grouped, keyed_table
from pipeline.aggregate.transition_verdict import examine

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


def analyse(results: Results) -> Analysis:
    groups = [examine(members) for members in grouped(results, "lambda_k")]
    rows = [group.row for group in groups]
    # Another method's exponent is not ω, which is gradient descent's.
    columns = _COLUMNS | ({} if all(g.follows_law for g in groups) else {"exponent": "exponent"})
    return Analysis(
        "The power-law-to-exponential transition",
        "Does the gap follow k^−ω until the ridge turns it exponential, along the curve c(z)?",
        {"transition": keyed_table("Transition", rows, columns, _CAPTION, config_keys(results))},
        transition_charts.charts(groups),
    )
