"""Writing one run in as few calls as MLflow allows."""

import hashlib
import json
import math
import re
import tempfile
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from pipeline.numerics import LOG_10
from pipeline.records import Curve
from pipeline.report.files import attachments

NOTE = "mlflow.note.content"  # The UI shows this tag as a description, in Markdown.
COLOUR, _NAME = "mlflow.runColor", "mlflow.runName"
HIDDEN = "mlflow.pipeline."  # The UI does not list the tags that start like MLflow's own.

# People can edit these tags in the UI. Each has a twin with a digest of what was last written here.
_EDITABLE = {NOTE: f"{HIDDEN}note", COLOUR: f"{HIDDEN}colour", _NAME: f"{HIDDEN}name"}
_REPORT = f"{HIDDEN}report"  # It has a digest of a run's report, and the names of its files.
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
    run = client.create_run(experiment_id, started, _tags({}, content))
    run_id: str = run.info.run_id
    params = [Param(_legal(key), _as_text(value)) for key, value in content.params.items()]
    client.log_batch(run_id, _numbers(content) + _curves(content), params)
    _upload(client, run, content.artifacts, content.texts)
    client.set_terminated(run_id, "FAILED" if content.failed else "FINISHED", finished)
    return run_id


def amend_run(client: MlflowClient, run: Run, content: RunContent) -> None:
    """Give a finished run the name, the tags and the metrics of `content`, where they differ."""
    run_id, logged = run.info.run_id, run.data.metrics
    tags = [RunTag(*pair) for pair in _tags(run.data.tags, content).items()]
    metrics = [metric for metric in _numbers(content) if logged.get(metric.key) != metric.value]
    if curves := [metric for metric in _curves(content) if metric.key not in logged]:
        _upload(client, run, (), content.texts)  # The release that logged the run drew none.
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


def attach_report(client: MlflowClient, run_id: str, folder: Path) -> None:
    """Give a run the report in a folder, in place of the one that it had."""
    run, files = client.get_run(run_id), report_files(folder)
    stamp = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:20]
    earlier_stamp, *earlier = json.loads(run.data.tags.get(_REPORT, "[null]"))
    if stamp != earlier_stamp:
        repository, names = _upload(client, run, files, {}), [path.name for path in files]
        for name in set(earlier) - set(names):
            repository.delete_artifacts(name)
        client.set_tag(run_id, _REPORT, json.dumps([stamp, *names]))


def report_files(folder: Path) -> list[Path]:
    """The report in a folder, its tables, and the figures that it shows."""
    own = [folder / name for name in ("report.html", "points.csv", "summary.json")]
    return [path for path in (*own, *attachments(folder)) if path.exists()]


def as_markdown(text: str) -> str:
    """Text that stays text in a description."""
    return re.sub(r"([\\`*_\[\]<>&#|~])", lambda mark: f"&#{ord(mark[0])};", text)


def _upload(
    client: MlflowClient, run: Run, files: Iterable[Path], texts: Mapping[str, str]
) -> ArtifactRepository:
    """The client's own calls would read the whole run back first, to learn where its files go."""
    repository = get_artifact_repository(run.info.artifact_uri, tracking_uri=client.tracking_uri)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_bytes(text.encode(errors="replace"))
        for path in [*files, *Path(folder).iterdir()]:
            repository.log_artifact(str(path))
    return repository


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
            _MAIN_POINTS if key in content.logarithms or not content.logarithms else _OTHER_POINTS
        )
        for step, value in _thin(curve, count, -_LOG_SMALLEST):  # A float can hold these values.
            metrics.append(Metric(_legal(key), math.exp(value), now, step))
        if name := content.logarithms.get(key):
            metrics += [Metric(name, y / LOG_10, now, k) for k, y in _thin(curve, count, math.inf)]
    return metrics


def _thin(curve: Curve, count: int, largest: float) -> list[tuple[int, float]]:
    """Logarithms below `largest` in size, at steps that a logarithmic axis can show."""
    storable = (curve.steps >= 1) & (curve.steps < 2.0**63)  # MLflow's steps have 64 bits.
    shown = np.flatnonzero((np.abs(curve.log_values) < largest) & storable)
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
