"""Whole sweeps, with real processes and real stores."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from mlflow import MlflowClient

import pipeline
from tests.support import (
    ROOT,
    child_environment,
    query,
    read_points,
    read_summary,
    run_counts,
)

GRID = ["-m", "alpha=2", "beta=1", "checkpoints=60"]
AWKWARD = "50%20 sure? ü, (1)"


def client_for(workdir):
    link = (
        workdir.parent / f"link{len(list(workdir.parent.iterdir()))}"
    )  # a name that a URI can hold
    link.symlink_to(workdir)
    return MlflowClient(f"sqlite:///{link}/mlruns/mlflow.db")


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "points").iterdir()}


def test_a_sweep_from_start_to_a_moved_folder(cli, tmp_path):
    """One story, since each step needs the store that the last one left."""
    work = tmp_path / AWKWARD
    work.mkdir()
    folder, typed = work / AWKWARD, [*GRID, f"output_dir={AWKWARD}"]

    first = cli(*typed, "lambda_k=0,0.1,1", cwd=work)
    assert first.returncode == 0, first.stderr
    assert len(first.stderr.splitlines()) == 3  # no line for each job
    assert "report.html" in first.stdout and "python -m pipeline ui" in first.stdout
    assert {path.name for path in work.iterdir()} == {"mlruns", AWKWARD}
    before = stamps(folder)

    # A wider grid computes the new point, and the damaged one.
    damaged = folder / "points" / min(before)
    damaged.write_bytes(damaged.read_bytes()[:-2000])
    wider = cli(*typed, "lambda_k=0,0.1,1,10", cwd=work)
    assert (
        wider.returncode == 0
        and "is damaged" in wider.stderr
        and "2 already finished" in wider.stderr
    )
    assert len(stamps(folder)) == 4 and len(before.items() & stamps(folder).items()) == 2
    assert run_counts(work) == {("point", "FINISHED"): 4, ("aggregate", "FINISHED"): 1}
    assert read_summary(folder)["transition"][0]["verdict"] == "recovered"
    for name in ("curves", "collapse", "local_exponent", "exponents"):
        assert (folder / f"{name}.png").stat().st_size and (folder / f"{name}.pdf").stat().st_size

    client = client_for(work)
    (run,) = client.search_runs(["1"], "params.lambda_k = '1'")
    row = next(row for row in read_points(folder) if row["lambda_k"] == "1")
    assert float(row["optimize/final_log10_gap"]) == pytest.approx(-8.3286621078964379, abs=1e-13)
    for name in ("spectrum/alpha", "optimize/final_log10_gap", "fit/knee", "bounds/law_ratio"):
        assert run.data.metrics[name] == float(row[name])
    last = max(client.get_metric_history(run.info.run_id, "optimize/gap"), key=lambda m: m.step)
    assert (last.step, last.value) == (10**6, pytest.approx(10**-8.3286621078964379))

    # After a move, the old artifacts are still found; a deleted experiment is made again.
    moved = work.rename(tmp_path / "moved")
    client = client_for(moved)
    client.delete_experiment("1")
    again = cli("report", AWKWARD, cwd=moved)
    assert again.returncode == 0 and "was deleted" in again.stderr
    assert run_counts(moved) == {("point", "FINISHED"): 4, ("aggregate", "FINISHED"): 1}
    for (run_id,) in query(moved, "SELECT run_uuid FROM runs WHERE name = 'aggregate'"):
        assert "report.html" in [file.path for file in client.list_artifacts(run_id)]
    assert not work.exists()


def test_a_changed_config_or_code_reuses_nothing(cli, tmp_path):
    def final_gap(*arguments, env=None):
        assert cli("output_dir=out", *arguments, env=env).returncode == 0
        assert run_counts(tmp_path) == {("point", "FINISHED"): 1}
        (row,) = read_points(tmp_path / "out")
        return float(row["optimize/final_log10_gap"])

    plain = final_gap()
    assert final_gap("problem.Delta=10") == pytest.approx(plain + 2)

    for part in ("pipeline", "conf"):
        shutil.copytree(
            ROOT / part, tmp_path / "edited" / part, ignore=shutil.ignore_patterns("__pycache__")
        )
    source = tmp_path / "edited/pipeline/problems/power_law.py"
    source.write_text(source.read_text().replace("self.Delta**2 / 2", "self.Delta**2 * 5"))
    assert final_gap(env={"PYTHONPATH": str(tmp_path / "edited")}) == pytest.approx(plain + 1)


def test_divergence_is_a_result(cli, tmp_path):
    done = cli("step_size=2.5", "output_dir=out")
    assert done.returncode == 0
    assert read_points(tmp_path / "out")[0]["status"] == "diverged"


def test_numbers_do_not_depend_on_the_launcher_or_its_workers(cli, tmp_path):
    grid = ["problem=random_features", "problem.n=300", "problem.d=200", "seed=1,2", "lambda_k=0,1"]
    launchers = {
        "one": "hydra.launcher.n_jobs=1",
        "all": "hydra.launcher.n_jobs=3",
        "submitit": "hydra/launcher=submitit_local",
    }
    expected = pipeline.sweep(*grid)
    for name, launcher in launchers.items():
        done = cli("-m", *grid, launcher, f"output_dir={name}", env={"OPENBLAS_NUM_THREADS": "2"})
        assert done.returncode == 0, done.stderr
        found = pipeline.load_sweep(tmp_path / name)
        assert found.points.equals(expected.points) and found.curves.equals(expected.curves)
        assert len(list((tmp_path / name / "prepared").iterdir())) == 2
    assert np.unique(expected.points["optimize/final_log10_gap"]).size == 4


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    def python(*arguments, **options):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            check=True,
            capture_output=True,
            text=True,
            **options,
        )

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    (work := tmp_path / "work").mkdir()
    options = {"cwd": work, "env": child_environment({"PYTHONPATH": str(tmp_path / "site")})}
    where = (
        "import pipeline.app.config.location as l, hydra_plugins.pipeline_sweeper as s;"
        "print(l.CONF, s.__file__)"
    )
    assert python("-c", where, **options).stdout.count(f"{tmp_path}{os.sep}site") == 2
    assert "recovered" in python("-m", "pipeline", *GRID, **options).stdout
    assert run_counts(work)["point", "FINISHED"] == 11
