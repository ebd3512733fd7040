"""The floor: copy the runs of a store into an empty one, with nothing but `MlflowClient` calls."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlparse

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

with closing(sqlite3.connect("mlflow.db")) as target:
    target.execute("PRAGMA journal_mode=WAL")  # as in the sweep's own store
client = MlflowClient("sqlite:///mlflow.db")
experiment = client.create_experiment("copy")

with closing(sqlite3.connect(sys.argv[1])) as source:
    for old, name, artifacts in source.execute("SELECT run_uuid, name, artifact_uri FROM runs"):
        tags, params, metrics = (
            source.execute(f"SELECT {columns} WHERE run_uuid = ?", (old,)).fetchall()
            for columns in (
                "key, value FROM tags",
                "key, value FROM params",
                "key, value, timestamp, step FROM metrics",
            )
        )
        run = client.create_run(experiment, tags=dict(tags), run_name=name).info.run_id
        client.log_batch(run, [Metric(*row) for row in metrics], [Param(*row) for row in params])
        for file in Path(unquote(urlparse(artifacts).path)).glob("*"):
            client.log_artifact(run, str(file))
        client.set_terminated(run)
