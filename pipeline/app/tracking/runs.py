"""Writing one run in as few calls as MLflow allows."""

import math
import re
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from pipeline.numerics import LOG_10
from pipeline.records import Curve
from pipeline.report.files import attachments

NOTE = "mlflow.note.content"  # The UI shows this tag as a description, in Markdown.
COLOUR, _NAME = "mlflow.runColor", "mlflow.runName"

# People can edit these tags in the UI. Each has a twin with a digest of what was last written here.
_EDITABLE = {NOTE: "pipeline.note", COLOUR: "pipeline.colour", _NAME: "pipeline.name"}
# MLflow pays for each value. The result files keep every checkpoint.
_MAIN_POINTS = 40
_OTHER_POINTS = 12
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
    # These curves are also logged as their log₁₀, under the names given.
    logarithms: Mapping[str, str] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)  # These artifacts have no file.


def write_run(client: MlflowClient, experiment_id: str, content: RunContent) -> str:
    """The run is ended last, so one that is still running was cut short."""
    started, finished = int(1000 * content.started), int(1000 * content.finished)
    run_id: str = client.create_run(experiment_id, started, _tags({}, content)).info.run_id
    params = [Param(_legal(key), _as_text(value)) for key, value in content.params.items()]
    client.log_batch(run_id, _numbers(content) + _curves(content), params)
    for path in content.artifacts:
        client.log_artifact(run_id, str(path))
    for name, text in content.texts.items():
        client.log_text(run_id, text, name)
    client.set_terminated(run_id, "FAILED" if content.failed else "FINISHED", finished)
    return run_id


def amend_run(client: MlflowClient, run: Run, content: RunContent) -> None:
    """Give a finished run the name, the tags and the metrics of `content`, where they differ."""
    run_id, logged = run.info.run_id, run.data.metrics
    tags = [RunTag(*pair) for pair in _tags(run.data.tags, content).items()]
    metrics = [metric for metric in _numbers(content) if logged.get(metric.key) != metric.value]
    if curves := [metric for metric in _curves(content) if metric.key not in logged]:
        for name, text in content.texts.items():  # The release that logged the run drew none.
            client.log_text(run_id, text, name)
    if tags or metrics or curves:
        client.log_batch(run_id, metrics + curves, tags=tags)


def changed_tags(current: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, str]:
    """The tags to write. A name, a colour or a description that someone has edited stays."""
    tags = {key: value[-_MAX_TEXT:] for key, value in wanted.items()}
    for key in tags.keys() & _EDITABLE.keys():
        twin = _EDITABLE[key]
        # Release 0.1 kept no twins, and named its runs but gave points no description.
        edited = current[twin] != _digest(current.get(key, "")) if twin in current else key != _NAME
        if key in current and edited:
            del tags[key]
        else:
            tags[twin] = _digest(tags[key])
    return {key: value for key, value in tags.items() if current.get(key) != value}


def replace_artifacts(
    client: MlflowClient, run_id: str, files: Sequence[Path], earlier: Iterable[str]
) -> None:
    """Upload a report's files, and delete those of the `earlier` ones that it no longer has."""
    for path in files:
        client.log_artifact(run_id, str(path))
    for name in set(earlier) - {path.name for path in files}:
        uri = client.get_run(run_id).info.artifact_uri
        get_artifact_repository(uri, tracking_uri=client.tracking_uri).delete_artifacts(name)


def report_files(folder: Path) -> list[Path]:
    """The report in a folder, its tables, and the figures that it shows."""
    own = [folder / name for name in ("report.html", "points.csv", "summary.json")]
    return [path for path in (*own, *attachments(folder)) if path.exists()]


def as_markdown(text: str) -> str:
    """Text that stays text in a description."""
    return re.sub(r"([\\`*_\[\]<>&#|~])", lambda mark: f"&#{ord(mark[0])};", text)


def _tags(current: Mapping[str, str], content: RunContent) -> dict[str, str]:
    return changed_tags(current, {**content.tags, _NAME: content.name[:250]})


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _numbers(content: RunContent) -> list[Metric]:
    return [
        Metric(_legal(key), float(value), int(1000 * content.finished), 0)
        for key, value in content.metrics.items()
        if math.isfinite(value)
    ]


def _curves(content: RunContent) -> list[Metric]:
    metrics, now = [], int(1000 * content.finished)
    for key, curve in content.curves.items():
        count = (
            _MAIN_POINTS if key in content.logarithms or len(content.curves) < 4 else _OTHER_POINTS
        )
        for step, value in _thin(curve, count, -_LOG_SMALLEST):  # A float can hold these values.
            metrics.append(Metric(_legal(key), math.exp(value), now, step))
        if name := content.logarithms.get(key):
            metrics += [Metric(name, y / LOG_10, now, k) for k, y in _thin(curve, count, math.inf)]
    return metrics


def _thin(curve: Curve, count: int, largest: float) -> list[tuple[int, float]]:
    """Logarithms below `largest` in size, at steps that a logarithmic axis can show."""
    shown = np.flatnonzero((np.abs(curve.log_values) < largest) & (curve.steps >= 1))
    log_steps = np.log(curve.steps[shown])
    if len(shown) > count:
        wanted = np.linspace(log_steps[0], log_steps[-1], count)
        shown = shown[np.unique(np.searchsorted(log_steps, wanted - 1e-12))]
    # A NumPy integer would be stored as a blob.
    return [(int(curve.steps[index]), float(curve.log_values[index])) for index in shown]


def _legal(key: str) -> str:
    return re.sub(r"[^\w\-./ ]", "_", key)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)[:_MAX_TEXT]
