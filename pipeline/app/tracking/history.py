"""The metrics of an MLflow run, as loss curves."""

from functools import partial

import numpy as np
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from pipeline.app.tracking.store import open_client, tracking_errors
from pipeline.errors import InputError
from pipeline.readers.curves.log import Log, Logged


def run_log(run_id: str) -> Log:
    client = open_client()
    with tracking_errors():
        try:
            latest = {m.key: m.step for m in client.get_run(run_id).data.to_proto().metrics}
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            raise InputError(
                f"{run_id} is neither a file nor a run in MLflow's store: "
                "set MLFLOW_TRACKING_URI if the run is in another one"
            ) from None
    if not latest:
        raise InputError(f"run {run_id} has no metrics")
    metrics = {name: partial(_history, client, run_id, name) for name in sorted(latest)}
    # A single value is no curve, but a metric that was logged without steps stays at step 0.
    curves = {name: read for name, read in metrics.items() if latest[name] or len(read().steps) > 1}
    return Log(curves or metrics, metrics)


def _history(client: MlflowClient, run_id: str, name: str) -> Logged:
    with tracking_errors():
        history = client.get_metric_history(run_id, name)
    # In the order of logging, so that a restart shows.
    rows = np.array(sorted((m.timestamp, m.step, m.value) for m in history), dtype=float)
    return Logged(name, rows[:, 1], rows[:, 2])
