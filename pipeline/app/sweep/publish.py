"""From a folder's results to all that people see: tables, the report, and MLflow."""

import json
import math
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pipeline.aggregate import find_analysis
from pipeline.aggregate.common import Analysis, labeller
from pipeline.aggregate.overview import bounds_table, point_row, points_table
from pipeline.app.sweep.folder import Manifest, SweepFolder
from pipeline.app.sweep.result_file import FORMAT
from pipeline.app.sweep.writer import Writer
from pipeline.errors import RunError
from pipeline.records import PointResult, Status
from pipeline.report.files import write_bytes
from pipeline.report.spreadsheet import write_csv
from pipeline.report.terminal import note, print_table

OUTPUTS = ("points.csv", "summary.json", "report.html")
_NAMED_POINTS = 5


def publish(folder: SweepFolder, manifest: Manifest, writer: Writer) -> int:
    """Return the exit code: 1 if a point failed or is missing, or if MLflow is behind."""
    found, damaged = folder.read_results(manifest)
    results = list(found.values())
    analysis = _write_outputs(folder, manifest, results)
    complete = True
    try:
        writer.finish(len(results))
    except RunError as error:
        complete = False
        note(
            f"error: {error}\nAll results are in the folder. To bring MLflow up to date later:\n"
            f"  python -m pipeline report {shlex.quote(str(folder.path))}"
        )

    for table in analysis.tables.values():
        if table.rows:
            print_table(table)
    if not any(table.rows for table in analysis.tables.values()):
        print(
            f"\nThe {manifest.analysis} analysis applies to none of these points; see points.csv."
        )
    print(f"\n{_counts(results)}\nReport: {folder.path / 'report.html'}")
    print("Browse: python -m pipeline ui", flush=True)

    for warning in _warnings(results):
        note(f"warning: {warning}")
    failed, label = [r for r in results if r.status is Status.FAILED], labeller(results)
    if diverged := [label(result) for result in results if result.status is Status.DIVERGED]:
        more = "; …" if len(diverged) > _NAMED_POINTS else ""
        note(f"Diverged: {'; '.join(diverged[:_NAMED_POINTS])}{more}")
    for result in failed[:_NAMED_POINTS]:
        note(f"error: the point {label(result)} failed: {result.notes['error']}")
    for path in damaged:
        note(f"error: {path} is damaged, and is left out.")
    if missing := len(manifest.points) - len(results):
        note(f"error: {missing} points have no result. The sweep's own command computes them.")
    return 0 if complete and not failed and not missing else 1


def summarize(experiment: str, analysis: Analysis) -> dict[str, Any]:
    """The contents of summary.json."""
    sections = {name: _with_nulls(table.rows) for name, table in analysis.tables.items()}
    return {"format": FORMAT, "experiment": experiment, **sections}


def _write_outputs(
    folder: SweepFolder, manifest: Manifest, results: Sequence[PointResult]
) -> Analysis:
    from pipeline.report.page import write_report  # Matplotlib loads only once it is needed

    write_csv(folder.path / "points.csv", [point_row(result) for result in results])
    analysis = find_analysis(manifest.analysis)(results)
    summary = summarize(manifest.experiment, analysis)
    text = json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False)
    write_bytes(folder.path / "summary.json", text.encode(errors="replace"))

    lines = [analysis.question, _counts(results), *(f"Warning: {w}" for w in _warnings(results))]
    standard = {"bounds": bounds_table(results), "points": points_table(results)}
    tables = [
        *analysis.tables.values(),
        *(t for k, t in standard.items() if k not in analysis.tables),
    ]
    write_report(folder.path, analysis.title, "\n".join(lines), tables, analysis.charts)
    return analysis


def _counts(results: Sequence[PointResult]) -> str:
    counts = Counter(result.status for result in results)
    return "Points: " + (", ".join(f"{counts[s]:,} {s}" for s in Status if counts[s]) or "none")


def _warnings(results: Sequence[PointResult]) -> list[str]:
    lines = (line for result in results for line in result.notes.get("warning", "").splitlines())
    return list(dict.fromkeys(lines))


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
