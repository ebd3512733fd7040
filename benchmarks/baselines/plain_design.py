"""The sweep as one would first write it, over the same 132 points.

Hydra's stock sweeper; MLflow in every worker, with a nested run for each stage and a call for each
value; 10⁴ literal steps at d = 10⁴; and a figure for each point.
"""

import os
import sys

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

import hydra
import numpy as np
from omegaconf import DictConfig

STORE, STEPS, DIM = "sqlite:///mlflow.db", 10**4, 10**4


def run_point(config: DictConfig) -> None:
    import mlflow
    from matplotlib.figure import Figure

    mlflow.set_tracking_uri(STORE)
    mlflow.set_experiment("plain")
    with mlflow.start_run():
        mlflow.log_params({str(key): value for key, value in config.items()})
        with mlflow.start_run(run_name="spectrum", nested=True):
            ranks, ridge = np.arange(1.0, DIM + 1), config.lambda_k / STEPS
            curvature = ridge + ranks**-config.alpha
            error = ranks ** (-config.beta / 2) / (1 + ridge * ranks**config.alpha)
            radius = float(error @ error)
            mlflow.log_metric("top", curvature[0])
        with mlflow.start_run(run_name="optimize", nested=True):
            gaps = np.empty(STEPS)
            for step in range(STEPS):
                error = error - curvature * error / curvature[0]
                gaps[step] = curvature @ error**2 / 2
            logged = np.unique(np.geomspace(1, STEPS, 100).astype(int))
            for step in logged.tolist():
                mlflow.log_metric("gap", gaps[step - 1], step=step)
        with mlflow.start_run(run_name="fit", nested=True):
            mlflow.log_metric(
                "exponent", -np.polyfit(np.log(logged), np.log(gaps[logged - 1]), 1)[0]
            )
        with mlflow.start_run(run_name="bounds", nested=True):
            bound = curvature[0] * radius / (4 * logged)
            mlflow.log_metric("slack", bound[-1] / gaps[-1])
            figure = Figure()
            figure.add_subplot().loglog(logged, gaps[logged - 1], logged, bound)
            mlflow.log_figure(figure, "curve.png")


if __name__ == "__main__":
    from mlflow import MlflowClient

    MlflowClient(STORE).create_experiment("plain")  # workers would race to make the schema
    grid = [
        "+alpha=1,1.5,2,3",
        "+beta=0.5,1,2",
        "+lambda_k=0,0.001,0.003,0.01,0.03,0.1,0.3,1,3,10,30",
    ]
    sys.argv[1:] = ["-m", "hydra/launcher=joblib", *grid]
    hydra.main(version_base="1.3", config_path=None)(run_point)()
