"""Saved views, so that MLflow's UI opens on a useful table and on log-log curves.

Their format is not documented. A release of MLflow that ignores them shows its default view.
"""

import json
from collections.abc import Sequence
from typing import Any

from mlflow import MlflowClient

_TAG = "mlflow.sharedViewState.{}"
_METRICS = (
    "fit/exponent",
    "bounds/exponent_predicted",
    "fit/knee",
    "bounds/law_ratio",
    "optimize/final_log10_gap",
)
_OVERLAID = 150  # runs in one chart


def saved_views(axes: Sequence[str]) -> dict[str, str]:
    """The experiment's tags."""
    columns = [
        *(f"params.`{key}`" for key in axes),
        *(f"metrics.`{key}`" for key in _METRICS),
        "tags.`ended_by`",
        "tags.`status`",
    ]
    table: dict[str, Any] = {
        "selectedColumns": columns,
        "runsHiddenMode": "SHOW_ALL",
        "orderByKey": "tags.`mlflow.runName`",
        "orderByAsc": True,
    }
    curves = table | {
        "searchFilter": "tags.kind = 'point'",
        "compareRunSections": [
            {
                "uuid": "curves",
                "name": "Convergence",
                "display": True,
                "isReordered": True,
                "columns": 1,
                "cardHeight": 440,
            }
        ],
        "compareRunCharts": [_log_log_chart("optimize/gap")],
        "isAccordionReordered": True,
    }
    return {_TAG.format("table"): json.dumps(table), _TAG.format("curves"): json.dumps(curves)}


def links(client: MlflowClient) -> dict[str, str]:
    """Paths in the UI: into the latest sweep if there is one, and to the list of them all."""
    everything = {"All": "/#/experiments"}
    latest = client.search_experiments(
        filter_string="tags.`pipeline.kind` = 'sweep'",
        order_by=["creation_time DESC"],
        max_results=1,
    )
    if not latest:
        return everything
    root = f"/#/experiments/{latest[0].experiment_id}/runs"
    view = f"{root}?workflowType=machine_learning&viewStateShareKey="
    found = {"Table": f"{view}table", "Curves": f"{view}curves&compareRunsMode=CHART"}
    for run in client.search_runs(
        [latest[0].experiment_id], "tags.kind = 'aggregate'", max_results=1
    ):
        found["Report"] = (
            f"{root}/{run.info.run_id}/artifacts/report.html?workflowType=machine_learning"
        )
    return found | everything


def _log_log_chart(metric: str) -> dict[str, Any]:
    return {
        "uuid": metric,
        "type": "LINE",
        "metricSectionId": "curves",
        "metricKey": metric,
        "selectedMetricKeys": [metric],
        "scaleType": "log",
        "xAxisScaleType": "log",
        "xAxisKey": "step",
        "lineSmoothness": 0,
        "runsCountToCompare": _OVERLAID,
        "useGlobalXaxisKey": False,
        "useGlobalLineSmoothing": False,
    }
