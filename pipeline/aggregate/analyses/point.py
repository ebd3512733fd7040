"""One point, stage by stage."""

from collections.abc import Iterator

from pipeline.aggregate import plots
from pipeline.aggregate.groups import Results, Row, labeller
from pipeline.charts import Chart, Findings, Table
from pipeline.records import PointResult, Verdict, names
from pipeline.theory.bounds import BOUNDS

_QUESTION = "One point, through the four stages."
_COLUMNS = {"name": "", "value": "value", "comment": ""}
_SHOWN = (
    names.ALPHA,
    names.BETA,
    names.FINAL_GAP,
    names.EXPONENT,
    names.EXPONENT_PREDICTED,
    names.KNEE,
    names.LAW_RATIO,
)


def analyse(results: Results) -> Findings:
    if not results:
        return Findings("No result", _QUESTION, {"point": Table("No result", _COLUMNS, [])})
    result, name = results[0], labeller(results)(results[0])
    charts = [
        Chart("curves", "The gap, with its law and its bounds.", [plots.against_bounds(result)]),
        Chart(
            "spectra", "The spectrum; the fit's window is shaded.", [plots.spectrum_panel(result)]
        ),
    ]
    return Findings(name, _QUESTION, {"point": Table(name, _COLUMNS, list(_rows(result)))}, charts)


def _rows(result: PointResult) -> Iterator[Row]:
    metrics = result.metrics
    for name in _SHOWN:
        if name in metrics:
            low, high = map(metrics.get, names.interval(name))
            interval = "" if low is None or high is None else f"{low:.6g} to {high:.6g}"
            yield {"name": name, "value": metrics[name], "comment": interval}
    absent = {names.FIT: names.KNEE, names.POWER_LAW: names.LAW_RATIO}
    unusual = [note for note, metric in absent.items() if metric not in metrics]
    unusual += [names.REGIME] * (result.notes.get(names.REGIME) == Verdict.BORDER)
    for name, note in result.remarks.items():
        if name in (names.ENDED_BY, names.ENGINE, *BOUNDS, *result.inapplicable, *unusual):
            if (slack := metrics.get(names.slack(name))) is not None:
                reached = abs(slack) < 1e-9
                note += (
                    ", and is reached" if reached else f", {slack:.2f} orders of magnitude above"
                )
            yield {"name": name, "value": None, "comment": note}
