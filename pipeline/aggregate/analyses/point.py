"""One point, stage by stage."""

from collections.abc import Iterator

from pipeline.aggregate import plots
from pipeline.aggregate.common import Analysis, Results, Row, labeller
from pipeline.charts import Chart, Table
from pipeline.records import PointResult

_SHOWN = (
    "spectrum/alpha",
    "spectrum/beta",
    "optimize/final_log10_gap",
    "fit/exponent",
    "bounds/exponent_predicted",
    "fit/knee",
    "bounds/law_ratio",
)


def analyse(results: Results) -> Analysis:
    rows = [row for result in results[:1] for row in _rows(result)]
    name = labeller(results)(results[0]) if results else "No result"
    table = Table(name, {"name": "", "value": "value", "comment": ""}, rows)
    charts = [
        chart
        for result in results[:1]
        for chart in (
            Chart(
                "curves", "The gap, with its law and its bounds.", [plots.against_bounds(result)]
            ),
            Chart(
                "spectra",
                "The spectrum; the fit's window is shaded.",
                [plots.spectrum_panel(result)],
            ),
        )
    ]
    return Analysis(name, "One point, through the four stages.", {"point": table}, charts)


def _rows(result: PointResult) -> Iterator[Row]:
    metrics = result.metrics
    for name in _SHOWN:
        if name in metrics:
            low, high = metrics.get(f"{name}_low"), metrics.get(f"{name}_high")
            interval = "" if low is None or high is None else f"{low:.6g} to {high:.6g}"
            yield {"name": name, "value": metrics[name], "comment": interval}
    for name, note in result.notes.items():
        if name == "ended_by" or ("/" in name and note not in ("yes", "knee seen", "power law")):
            slack = metrics.get(f"{name}_log10_slack")
            loose = "" if slack is None else f", {slack:.2f} orders of magnitude above"
            reached = slack is not None and abs(slack) < 1e-9
            yield {
                "name": name,
                "value": None,
                "comment": note + (", and is reached" if reached else loose),
            }
