"""Writing one run in as few calls as MLflow allows."""

import math
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from pipeline.records import Curve
from pipeline.report.files import attachments

NOTE = "mlflow.note.content"  # The UI shows this tag as a description, in Markdown.

# MLflow pays for each value. The result files keep every checkpoint.
_GAP_POINTS = 50
_OTHER_POINTS = 16
_LOG_SMALLEST = math.log(1e-300)
_MAX_TEXT = 5000


@dataclass(frozen=True)
class RunContent:
    name: str
    tags: Mapping[str, str]
    params: Mapping[str, object]
    metrics: Mapping[str, float]
    curves: Mapping[str, Curve] = field(default_factory=dict)
    artifacts: Iterable[Path] = ()
    failed: bool = False
    started: float = field(default_factory=time.time)
    finished: float = field(default_factory=time.time)


def write_run(client: MlflowClient, experiment_id: str, content: RunContent) -> str:
    """The run is ended last, so one that is still running was cut short."""
    tags = {key: value[-_MAX_TEXT:] for key, value in content.tags.items()}
    started, finished = int(1000 * content.started), int(1000 * content.finished)
    run_id: str = client.create_run(experiment_id, started, tags, content.name[:250]).info.run_id
    metrics = [
        Metric(_legal(key), float(value), finished, 0)
        for key, value in content.metrics.items()
        if math.isfinite(value)
    ]
    for key, curve in content.curves.items():
        count = _GAP_POINTS if key.endswith("/gap") else _OTHER_POINTS
        metrics += [
            Metric(_legal(key), value, finished, step) for step, value in _thin(curve, count)
        ]
    params = [Param(_legal(key), _as_text(value)) for key, value in content.params.items()]
    client.log_batch(run_id, metrics, params)
    for path in content.artifacts:
        client.log_artifact(run_id, str(path))
    client.set_terminated(run_id, "FAILED" if content.failed else "FINISHED", finished)
    return run_id


def report_files(folder: Path) -> list[Path]:
    """The report in a folder, its tables, and the figures that it shows."""
    own = [folder / name for name in ("report.html", "points.csv", "summary.json")]
    return [path for path in (*own, *attachments(folder)) if path.exists()]


def as_markdown(text: str) -> str:
    """Text that stays text in a description."""
    return re.sub(r"([\\`*_\[\]<>&#|~])", lambda mark: f"&#{ord(mark[0])};", text)


def _thin(curve: Curve, count: int) -> list[tuple[int, float]]:
    """Values that a float can hold, at steps that a logarithmic axis can show."""
    shown = np.flatnonzero((np.abs(curve.log_values) < -_LOG_SMALLEST) & (curve.steps >= 1))
    log_steps = np.log(curve.steps[shown])
    if len(shown) > count:
        wanted = np.linspace(log_steps[0], log_steps[-1], count)
        shown = shown[np.unique(np.searchsorted(log_steps, wanted - 1e-12))]
    # A NumPy integer would be stored as a blob.
    return [(int(curve.steps[index]), math.exp(curve.log_values[index])) for index in shown]


def _legal(key: str) -> str:
    return re.sub(r"[^\w\-./ ]", "_", key)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)[:_MAX_TEXT]
