"""How a ridge ends each method's power law."""

from collections.abc import Sequence

from pipeline.aggregate import transition_charts
from pipeline.aggregate.groups import Results
from pipeline.aggregate.tables import keyed_table
from pipeline.aggregate.transition_answer import answer
from pipeline.aggregate.transition_verdict import Group, examine_all
from pipeline.charts import Findings

_HEADINGS = {
    "exponent": "exponent",
    "time_exponent": "p",
    "crossover": "crossover",
    "middle_exponent": "middle exponent",
    "second_knee": "second knee",
    "rate": "rate",
    "late_exponent": "late exponent",
}
_COLUMNS = {
    **{
        key: head
        for name, heading in _HEADINGS.items()
        for key, head in ((name, heading), (f"{name}_predicted", "law"))
    },
    "collapse_error": "collapse",
    "verdict": "verdict",
    "reason": "reason",
}
_CAPTION = (
    "Each measurement comes from the curves alone, and stands beside the law's prediction. The "
    "ridge acts through λk^p, and the crossover is the λk that halves the final gap. An "
    "exponential end has a rate, per unit of λk, and any other end a late exponent. Nesterov's "
    "method has a middle exponent between its two knees. The collapse error is the largest "
    "|log(measured / master curve)|."
)


def analyse(results: Results) -> Findings:
    return findings(examine_all(results), results)


def findings(groups: Sequence[Group], results: Results) -> Findings:
    rows = [group.row for group in groups]
    return Findings(
        "The transition: how a ridge ends the power law",
        "Does the gap follow a power law until the ridge ends it, where and how the theory says?",
        {"transition": keyed_table("Transition", rows, _COLUMNS, _CAPTION, results)},
        transition_charts.charts(groups),
        answer(groups),
    )
