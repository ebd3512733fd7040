"""What a sweep has to say: its analysis, its summary, its report's contents and its faults."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any

import numpy as np

from pipeline.aggregate import find_analysis
from pipeline.aggregate.groups import labeller
from pipeline.aggregate.overview import bounds_table, points_table
from pipeline.app.config.plan import Analyse
from pipeline.app.sweep.folder import Manifest, SweepFolder
from pipeline.charts import Chart, Findings, Table
from pipeline.errors import InputError
from pipeline.records import PointResult, Status, names
from pipeline.report.terminal import note

_SUMMARY_FORMAT = 1
_NAMED_POINTS = 5


def stored_analysis(manifest: Manifest) -> Analyse | None:
    """The sweep's analysis, unless it was the user's own and this process cannot import it."""
    if not manifest.analysis.startswith("__main__."):  # that was another notebook or script
        with suppress(InputError):
            return find_analysis(manifest.analysis)
    return None


def last_analysis(folder: SweepFolder, manifest: Manifest) -> Analyse:
    """Stands in for an analysis that cannot be imported, with the tables that it last wrote."""
    summary = {}
    with suppress(OSError, ValueError):
        summary = json.loads((folder.path / "summary.json").read_bytes())
    tables = {
        name: Table(name, {key: key for row in rows for key in row}, rows)
        for name, rows in summary.items()
        if isinstance(rows, list)
    }
    remark = f"The analysis {manifest.analysis} is not available here, so its last results stand."
    return lambda _: Findings(manifest.experiment, remark, tables, [])


def analysed(analyse: Analyse, results: Sequence[PointResult]) -> Findings:
    found: object = analyse(results)
    if not isinstance(found, Findings):
        kind = type(found).__name__
        raise InputError(f"the analysis must return Findings, and it returned {kind}")
    return found


def summarize(experiment: str, analysis: Findings) -> dict[str, Any]:
    """The contents of summary.json."""
    sections = {name: _for_json(table.rows) for name, table in analysis.tables.items()}
    return {"format": _SUMMARY_FORMAT, "experiment": experiment, **sections}


def report_contents(
    analysis: Findings, results: Sequence[PointResult]
) -> tuple[str, str, list[Table], Sequence[Chart]]:
    """The title, the opening lines, the tables and the charts."""
    lines = [
        analysis.question,
        analysis.answer,
        counts(results),
        *(f"Warning: {w}" for w in _warnings(results)),
    ]
    standard = {"bounds": bounds_table(results), "points": points_table(results)}
    others = [table for name, table in standard.items() if name not in analysis.tables]
    return analysis.title, "\n".join(lines), [*analysis.tables.values(), *others], analysis.charts


def counts(results: Sequence[PointResult]) -> str:
    found = Counter(result.status for result in results)
    return "Points: " + (", ".join(f"{found[s]:,} {s}" for s in Status if found[s]) or "none")


def note_faults(results: Sequence[PointResult], warnings: bool = False) -> None:
    """Name the points that failed, and with `warnings` also any lesser trouble."""
    label = labeller(results)
    if warnings:
        for warning in _warnings(results):
            note(f"warning: {warning}")
        if diverged := [label(result) for result in results if result.status is Status.DIVERGED]:
            more = "; …" if len(diverged) > _NAMED_POINTS else ""
            note(f"Diverged: {'; '.join(diverged[:_NAMED_POINTS])}{more}")
    for result in [r for r in results if r.status is Status.FAILED][:_NAMED_POINTS]:
        note(f"error: the point {label(result)} failed: {result.notes[names.ERROR]}")


def _warnings(results: Sequence[PointResult]) -> list[str]:
    lines = (
        line for result in results for line in result.notes.get(names.WARNING, "").splitlines()
    )
    return list(dict.fromkeys(lines))


def _for_json(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
