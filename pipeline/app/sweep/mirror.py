"""Makes an MLflow experiment match a sweep's folder: one run for each point, one for the whole."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Run

from pipeline.aggregate.groups import name_by, varying
from pipeline.app.sweep.folder import SweepFolder
from pipeline.app.sweep.result_file import read_result
from pipeline.app.tracking.runs import RunContent, report_files, write_run
from pipeline.app.tracking.store import get_or_create_experiment
from pipeline.app.tracking.views import saved_views
from pipeline.records import PointResult, Status, names

_CURVES = (names.GAP, names.DISTANCE, names.LAW, names.EIGENVALUE)
_AGGREGATE = "aggregate"


class Mirror:
    def __init__(self, client: MlflowClient, folder: SweepFolder) -> None:
        self.client, self.folder, self.manifest = client, folder, folder.read_manifest()
        self.axes = varying(list(self.manifest.points.values()))
        self.experiment_id, self.notice = self._open_experiment()
        # The run that stands for each point, and the stamp of the result that it shows.
        self.logged: dict[str, tuple[str, str]] = {}
        obsolete = []
        for run in self._own_runs():
            key, status = run.data.tags["point_id"], run.info.status
            wanted = key in self.manifest.points or key == _AGGREGATE
            if status == "RUNNING":
                client.set_terminated(run.info.run_id, "KILLED")
            if wanted and status in ("FINISHED", "FAILED") and key not in self.logged:
                self.logged[key] = run.info.run_id, run.data.tags["result_stamp"]
            else:
                obsolete.append(run.info.run_id)
        for run_id in obsolete:  # only now, as a deletion would shift the pages of the search
            client.delete_run(run_id)

    def log_point(self, point_id: str) -> None:
        result = read_result(self.folder.result_path(point_id))
        content = point_content(result, name_by(result.keys, self.axes))
        self._replace(point_id, repr(result.provenance["finished"]), content)

    def log_report(self) -> None:
        """A single point carries its own report; a sweep's goes on a run of its own."""
        files = report_files(self.folder.path)
        if self.manifest.analysis == "point":
            for key, (run_id, _) in self.logged.items():
                if key == _AGGREGATE:
                    self.client.delete_run(run_id)
                    continue
                for path in files:
                    self.client.log_artifact(run_id, str(path))
            return
        summary = json.loads((self.folder.path / "summary.json").read_bytes())
        note = "The sweep's report is `report.html`, under **Artifacts**."
        content = RunContent(
            name=_AGGREGATE,
            tags={"kind": _AGGREGATE, "mlflow.note.content": note},
            params={"experiment": self.manifest.experiment, "points": len(self.manifest.points)},
            metrics=_summary_metrics(summary),
            artifacts=files,
        )
        stamp = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:20]
        self._replace(_AGGREGATE, stamp, content)

    def _replace(self, key: str, stamp: str, content: RunContent) -> None:
        if key in self.logged:
            run_id, logged_stamp = self.logged[key]
            if logged_stamp == stamp:
                return
            self.client.delete_run(run_id)
        content = replace(content, tags={**content.tags, "point_id": key, "result_stamp": stamp})
        self.logged[key] = write_run(self.client, self.experiment_id, content), stamp

    def _open_experiment(self) -> tuple[str, str | None]:
        """Look for the sweep's tag first, since people rename experiments."""
        manifest, notice = self.manifest, None
        found = self.client.search_experiments(filter_string=f"tags.sweep_id = '{manifest.id}'")
        if found:
            experiment = found[0]
        else:
            tags = {"pipeline.kind": "sweep", "sweep_id": manifest.id}
            experiment = get_or_create_experiment(self.client, manifest.name, tags)
            if experiment.name != manifest.name:
                notice = f"The sweep's experiment was deleted, so it is now {experiment.name!r}."
        for key, value in saved_views(self.axes).items():
            if experiment.tags.get(key) != value:
                self.client.set_experiment_tag(experiment.experiment_id, key, value)
        return experiment.experiment_id, notice

    def _own_runs(self) -> Iterator[Run]:
        """Runs that people added to the experiment have no `point_id`, and are left alone."""
        token = None
        while True:
            page = self.client.search_runs(
                [self.experiment_id], "tags.point_id != ''", max_results=200, page_token=token
            )
            yield from page
            if not (token := page.token):
                return


def point_content(result: PointResult, name: str) -> RunContent:
    origin = result.provenance
    tags = {"kind": "point", "status": result.status.value, **result.remarks}
    if origin.get("git_commit"):
        tags["mlflow.source.git.commit"] = origin["git_commit"]
    return RunContent(
        name,
        tags,
        result.keys,
        result.metrics,
        curves={key: result.curves[key] for key in _CURVES if key in result.curves},
        failed=result.status is Status.FAILED,
        started=origin["started"],
        finished=origin["finished"],
    )


def _summary_metrics(summary: dict[str, Any]) -> dict[str, float]:
    """How many rows of each table have each verdict, and the worst error of each prediction."""
    metrics: dict[str, float] = defaultdict(float)
    for section, rows in summary.items():
        for row in rows if isinstance(rows, list) else []:
            if row.get("verdict"):
                metrics[f"aggregate/{section}_{row['verdict']}"] += 1
            for key, value in row.items():
                predicted = row.get(f"{key}_predicted")
                if predicted and all(isinstance(n, int | float) for n in (value, predicted)):
                    name = f"aggregate/{section}_worst_{key}_error"
                    metrics[name] = max(metrics[name], abs(value / predicted - 1))
    return metrics
