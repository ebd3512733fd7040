"""`python -m pipeline fit`, from its arguments to its output."""

import json
import subprocess
import sys

import pytest

from pipeline.app.commands.fit import main
from pipeline.errors import InputError

POINTS = [(step, 2 + 5 * step**-0.5) for step in range(1, 201)]
NAME = "<b>$loss$</b>"


@pytest.fixture(autouse=True)
def curve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    rows = "".join(f"{step},{loss}\n" for step, loss in POINTS)
    (tmp_path / "curve.csv").write_text(f"step,{NAME}\n0,9\n{rows}")


def test_json_stands_alone_on_standard_output(tmp_path, capsys):
    assert main(["curve.csv", "--json", "--no-report", "--stop", "1e2", "--predict", "400"]) == 0
    output = capsys.readouterr()
    fit = json.loads(output.out, parse_constant=pytest.fail)
    assert (fit["exponent"], fit["floor"], fit["prediction"]) == pytest.approx((0.5, 2, 2.25))
    assert fit["exponent_low"] <= fit["exponent"] <= fit["exponent_high"]
    assert (fit["knee"], fit["points"], fit["verdict"]) == (None, 100, "reliable")
    assert "left out step 0" in output.err
    assert not (tmp_path / "outputs").exists()


def test_the_report_keeps_a_column_name_as_text(tmp_path, capsys):
    assert main(["curve.csv"]) == 0
    assert "No knee seen up to step 200." in capsys.readouterr().out
    (folder,) = (tmp_path / "outputs").iterdir()
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$loss$" in page
    assert NAME not in page
    assert json.loads((folder / "fit.json").read_text())["column"] == NAME
    assert (folder / "fit.png").read_bytes().startswith(b"\x89PNG")


def test_a_three_point_curve_is_refused_with_exit_code_2(tmp_path):
    (tmp_path / "short.csv").write_text("1,3.5\n2,2.5\n3,2.25\n")
    command = [sys.executable, "-X", "importtime", "-m", "pipeline", "fit", "short.csv", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "at least 10 points" in done.stderr
    assert not any(word in done.stderr for word in ("Traceback", "mlflow", "matplotlib"))


def test_a_metric_is_read_from_an_mlflow_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/store.db")
    with pytest.raises(InputError, match="no MLflow store"):
        main(["0" * 32])

    from pipeline.app.tracking.store import open_client  # isort: skip  # it turns telemetry off
    from mlflow.entities import Metric

    client = open_client(create=True)
    run_id = client.create_run("0").info.run_id
    metrics = [Metric("train/loss", loss, 1000 + step, step) for step, loss in POINTS]
    client.log_batch(run_id, [*metrics, Metric("lr", 0.1, 1000, 0)])
    assert main([run_id, "--json", "--no-report"]) == 0
    fit = json.loads(capsys.readouterr().out)
    assert (fit["column"], fit["exponent"]) == ("train/loss", pytest.approx(0.5))

    client.log_batch(run_id, [Metric("stepless", 1 / n, n, 0) for n in (1, 2)])
    with pytest.raises(InputError, match=r"there are:\n  stepless\n  train/loss$"):
        main([run_id, "--column", "other"])

    client.log_metric(run_id, "train/loss", 7.0, timestamp=5000, step=1)
    with pytest.raises(InputError, match="restart"):
        main([run_id])
    with pytest.raises(InputError, match="neither a file nor a run"):
        main(["0" * 32])


def test_only_the_report_of_an_earlier_fit_is_replaced(tmp_path):
    page = tmp_path / "report.html"
    page.write_text("a sweep's")
    with pytest.raises(InputError, match="not from a fit"):
        main(["curve.csv", "--output-dir", "."])
    assert page.read_text() == "a sweep's"
    (tmp_path / "fit.json").write_text("{}")
    assert main(["curve.csv", "--output-dir", "."]) == 0
    assert json.loads((tmp_path / "fit.json").read_text())["column"] == NAME
