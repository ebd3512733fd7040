"""From a folder's results to all that people see: tables, the report, and MLflow."""

import json
import shlex
from collections.abc import Sequence

from pipeline.aggregate.overview import point_row
from pipeline.app import program
from pipeline.app.config.plan import Analyse
from pipeline.app.sweep import findings
from pipeline.app.sweep.folder import Manifest, SweepFolder
from pipeline.app.sweep.writer import Writer
from pipeline.charts import Findings
from pipeline.errors import RunError
from pipeline.records import PointResult, Status
from pipeline.report.files import write_bytes
from pipeline.report.spreadsheet import write_csv
from pipeline.report.terminal import note, print_table

OUTPUTS = ("points.csv", "summary.json", "report.html")


def publish(
    folder: SweepFolder,
    manifest: Manifest,
    writer: Writer,
    analyse: Analyse | None,
    print_tables: bool = True,
) -> int:
    """Return the exit code: 1 if a point failed or is missing, or if MLflow is behind.

    Without `analyse`, a report that the sweep's own analysis wrote is kept.
    """
    found, damaged = folder.read_results(manifest)
    results = list(found.values())
    write_csv(folder.path / "points.csv", [point_row(result) for result in results])
    analysis = findings.analysed(analyse or findings.last_analysis(folder, manifest), results)
    if not analyse:
        note(analysis.question)
    if analyse or not all((folder.path / name).exists() for name in OUTPUTS):
        _write_report(folder, manifest, analysis, results)
    tracked = True
    try:
        writer.finish(len(results))
    except RunError as error:
        tracked = False
        note(
            f"error: {error}\nAll results are in the folder. To bring MLflow up to date later:\n"
            f"  {program()} report {shlex.quote(str(folder.path))}"
        )

    if print_tables:
        tables = [table for table in analysis.tables.values() if table.rows]
        for table in tables:
            print_table(table)
        if not tables:
            name = manifest.analysis
            print(f"\nThe {name} analysis applies to none of these points; see points.csv.")
        print()
    print(f"{findings.counts(results)}\nReport: {folder.path / 'report.html'}")
    print(f"Browse: {program()} ui", flush=True)

    findings.note_faults(results, warnings=True)
    for path in damaged:
        note(f"error: {path} is damaged, and is left out.")
    if missing := len(manifest.points) - len(results):
        note(f"error: {missing} points have no result. The sweep's own command computes them.")
    failed = any(result.status is Status.FAILED for result in results)
    return 0 if tracked and not failed and not missing else 1


def _write_report(
    folder: SweepFolder, manifest: Manifest, analysis: Findings, results: Sequence[PointResult]
) -> None:
    from pipeline.report.page import write_report  # Matplotlib loads only once it is needed

    summary = findings.summarize(manifest.experiment, analysis)
    text = json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False)
    write_bytes(folder.path / "summary.json", text.encode(errors="replace"))
    write_report(folder.path, *findings.report_contents(analysis, results))
