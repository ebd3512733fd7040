"""Runs of the subgradient method or of SGD under the bound that they share."""

from pipeline.aggregate.common import Results, Row, config_keys, keyed_table, why_not
from pipeline.charts import Table
from pipeline.numerics import exp
from pipeline.records import PointResult

_COLUMNS = {
    "gap": "gap",
    "bound": "bound",
    "looseness": "bound / gap",
    "exponent": "exponent",
    "verdict": "verdict",
    "reason": "reason",
}


def final(result: PointResult, curve: str = "optimize/gap") -> float | None:
    return float(exp(result.curves[curve].log_values[-1])) if curve in result.curves else None


def bound_table(results: Results, bound: str, title: str, caption: str) -> Table:
    rows = [_row(result, f"bounds/{bound}") for result in results]
    return keyed_table(title, rows, _COLUMNS, caption, config_keys(results))


def _row(result: PointResult, bound: str) -> Row:
    slack, outcome = result.metrics.get(f"{bound}_log10_slack"), result.notes.get(bound)
    applies = outcome in ("holds", "broken")
    return {
        **result.keys,
        "gap": final(result),
        "bound": final(result, bound),
        "looseness": None if slack is None else 10**slack,
        "exponent": result.metrics.get("fit/exponent"),
        "verdict": outcome if applies else "insufficient",
        "reason": None if applies else why_not(result, bound) or "the bound is another method's",
    }
