"""Tables that every report has, whatever its experiment."""

import statistics
from collections import Counter, defaultdict

from pipeline.aggregate.common import Results, Row, config_keys, keyed_table
from pipeline.charts import Table
from pipeline.records import PointResult

_NOT_BOUNDS = ("bounds/law", "bounds/regime")


def point_row(result: PointResult) -> Row:
    """A row of points.csv."""
    notes = {name: result.notes.get(name) for name in ("ended_by", "error", "warning")}
    return {**result.keys, "status": result.status.value, **notes, **result.metrics}


def points_table(results: Results) -> Table:
    columns = {
        "status": "status",
        "optimize/final_log10_gap": "log₁₀ gap",
        "fit/exponent": "exponent",
        "fit/exponent_low": "low",
        "fit/exponent_high": "high",
        "knee": "knee",
        "ended_by": "ended by",
        "bounds/law_ratio": "gap / law",
        "error": "error",
    }
    rows = [
        point_row(result)
        | {"knee": result.metrics.get("fit/knee", result.notes.get("fit/outcome"))}
        for result in results[:1000]
    ]
    title = "Points" if len(results) == len(rows) else f"Points (of {len(results):,})"
    return keyed_table(title, rows, columns, "points.csv has every metric.", config_keys(results))


def bounds_table(results: Results) -> Table:
    """For each bound: where it holds, by how much, and why it does not apply elsewhere."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    slacks = defaultdict(list)
    for result in results:
        for key, outcome in result.notes.items():
            if key.startswith("bounds/") and key not in _NOT_BOUNDS:
                outcomes[key][outcome] += 1
                if (slack := result.metrics.get(f"{key}_log10_slack")) is not None:
                    slacks[key].append(slack)
    rows: list[Row] = []
    for key, counts in outcomes.items():
        holds, broken = counts.pop("holds", 0), counts.pop("broken", 0)
        reasons = (f"{count} × {text.partition(': ')[2]}" for text, count in counts.items())
        rows.append(
            {
                "bound": key.removeprefix("bounds/"),
                "holds": holds,
                "broken": broken,
                "least_log10_slack": min(slacks[key], default=None),
                "median_log10_slack": statistics.median(slacks[key]) if slacks[key] else None,
                "verdict": "broken" if broken else "holds" if holds else None,
                "reason": "; ".join(reasons) or None,
            }
        )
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
