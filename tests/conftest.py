import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import pipeline.app.tracking  # noqa: F401  (turns MLflow's telemetry off before any test loads it)
from tests.support import child_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests themselves run in parallel


@pytest.fixture
def cli(tmp_path):
    """Runs `python -m pipeline …` in a folder of its own."""

    def run(*arguments, cwd: Path = tmp_path, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "pipeline", *map(str, arguments)],
            cwd=cwd,
            env=child_environment(env),
            capture_output=True,
            text=True,
            timeout=600,
            **options,
        )

    return run


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None
