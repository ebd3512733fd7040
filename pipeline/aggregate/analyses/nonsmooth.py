"""The subgradient method: its bound, its worst case, and real problems."""

from collections.abc import Sequence

from pipeline.aggregate import plots
from pipeline.aggregate.common import (
    JUDGED_COLUMNS,
    Analysis,
    Results,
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
from pipeline.aggregate.lipschitz import bound_table, final
from pipeline.charts import Chart, Panel, Series

_WORST = "max_of_coordinates"
_TOLERANCE = 0.02
_METHOD = ("optimizer.schedule", "optimizer.output")


def analyse(results: Results) -> Analysis:
    worst = grouped(converged(results, problem=_WORST), "horizon")
    real = [r for r in results if r.keys["problem"] != _WORST and "optimize/gap" in r.curves]
    rows = []
    for group in worst:
        slope = log_slope(
            [r.number("horizon") for r in group], [1 / (final(r) or 1) for r in group]
        )
        rows.append(
            {
                **shared_keys(group[0], "horizon"),
                "quantity": "exponent",
                **judged(slope, 0.5, _TOLERANCE),
            }
        )
    caption = (
        "Each horizon S has its own worst case, in dimension S + 1; the exponent is across them."
    )
    tables = {
        "worst_case": keyed_table(
            "The worst case", rows, JUDGED_COLUMNS, caption, config_keys(results)
        ),
        "subgradient": bound_table(
            real, "subgradient", "Real problems under the bound", "At the horizon."
        ),
    }
    charts = [
        Chart(
            "worst_case", "On the worst case no schedule beats BR/√(S + 1).", [_worst_panel(worst)]
        ),
        Chart(
            "curves",
            "Real problems sit far below the bound, dotted for each schedule.",
            _panels(real),
        ),
    ]
    question = "Does the subgradient bound hold for each schedule, and where is its 1/√S reached?"
    return Analysis("Non-smooth functions", question, tables, charts)


def _worst_panel(groups: Sequence[Results]) -> Panel:
    label, lines = labeller([group[0] for group in groups], "horizon"), []
    for colour, group in enumerate(some(groups, 6)):
        points = sorted(group, key=lambda result: result.number("horizon"))
        horizons = [result.number("horizon") for result in points]
        bounds = [final(result, "bounds/subgradient") or 0 for result in points]
        lines.append(
            Series(horizons, [final(result) or 0 for result in points], "measured", "rings")
        )
        lines.append(Series(horizons, bounds, f"bound, {label(points[0])}", "dotted", colour))
    return Panel("horizon S", "best gap", lines)


def _panels(results: Results) -> list[Panel]:
    groups = some(grouped(results, *_METHOD), 6)
    title, colours, panels = (
        labeller([group[0] for group in groups], *_METHOD),
        dict[str, int](),
        [],
    )
    for group in groups:
        label = labeller(group)
        lines = plots.overlay(group, label, colours)
        for result in group[:8]:
            lines += plots.series(
                result, "bounds/subgradient", style="dotted", colour=colours[label(result)]
            )
        panels.append(plots.gap_panel(lines, title(group[0])))
    return panels
