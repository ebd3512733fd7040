"""Tables that every report has, whatever its experiment."""

import statistics
from collections import Counter

from pipeline.aggregate.groups import Results, Row
from pipeline.aggregate.tables import holds, keyed_table, ruling
from pipeline.charts import Table
from pipeline.records import PointResult, Verdict, names
from pipeline.theory.bounds import BOUNDS


def point_row(result: PointResult) -> Row:
    """A row of points.csv."""
    notes = {name: result.notes.get(name) for name in (names.ENDED_BY, names.ERROR, names.WARNING)}
    return {**result.keys, "status": result.status.value, **notes, **result.metrics}


def points_table(results: Results) -> Table:
    columns = {
        "status": "status",
        names.FINAL_GAP: "log₁₀ gap",
        names.EXPONENT: "exponent",
        "fit/exponent_low": "low",
        "fit/exponent_high": "high",
        "knee": "knee",
        "ended_by": "ended by",
        names.LAW_RATIO: "gap / law",
        "error": "error",
    }
    rows = [
        point_row(result) | {"knee": result.metrics.get(names.KNEE, result.remarks.get(names.FIT))}
        for result in results[:1000]
    ]
    title = "Points" if len(results) == len(rows) else f"Points (of {len(results):,})"
    return keyed_table(title, rows, columns, "points.csv has every metric.", results)


def bounds_table(results: Results) -> Table:
    """For each bound: where it holds, by how much, and why it does not apply elsewhere."""
    checked = [
        key for key in BOUNDS if any(key in r.notes or key in r.inapplicable for r in results)
    ]
    rows = []
    for key in checked:
        verdicts = Counter(result.notes.get(key) for result in results)
        reasons = Counter(filter(None, (result.why_not(key) for result in results)))
        slacks = [r.metrics[names.slack(key)] for r in results if names.slack(key) in r.metrics]
        kept, broken = verdicts[Verdict.HOLDS], verdicts[Verdict.BROKEN]
        row: Row = {"bound": BOUNDS[key].name, "holds": kept, "broken": broken}
        row |= {"least_log10_slack": min(slacks, default=None)}
        row |= {"median_log10_slack": statistics.median(slacks) if slacks else None}
        reason = "; ".join(f"{count} × {text}" for text, count in reasons.items()) or None
        rows.append(row | ruling(holds(not broken) if kept or broken else None, reason))
    columns = {
        "bound": "bound",
        "holds": "holds at",
        "broken": "broken at",
        "least_log10_slack": "least log₁₀ slack",
        "median_log10_slack": "median",
        "verdict": "verdict",
        "reason": "does not apply at",
    }
    caption = (
        "Counts are of points, and a bound is checked at every checkpoint. Its slack is "
        "log₁₀(bound / measured) at the last checkpoint above the accuracy of F*: the orders "
        "of magnitude by which it is loose."
    )
    return Table("Bounds", columns, rows, caption)
