"""MLflow's own server and UI, on loopback."""

import os
import re
import shutil
import signal
import subprocess
import sys
import urllib.request

import pytest
from mlflow import MlflowClient
from playwright.sync_api import expect, sync_playwright

from tests.support import free_port, processes_in, start, wait_until

pytestmark = pytest.mark.slow

GRID = ["-m", "alpha=1,2", "beta=1", "lambda_k=0,0.1,10", "checkpoints=60", "output_dir=out"]
BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def answers(port):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/health"
        ):
            return True
    except OSError:
        return False


def test_a_server_that_was_down_is_brought_up_to_date_and_no_password_is_kept(cli, tmp_path):
    port = free_port()
    env = {
        "MLFLOW_TRACKING_URI": f"http://someone:hunter2@127.0.0.1:{port}",
        "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    }
    down = cli(*GRID, env=env)
    assert down.returncode == 1 and "Traceback" not in down.stderr
    assert "does not answer" in down.stderr and "python -m pipeline report out" in down.stderr
    assert "recovered" in down.stdout

    (home := tmp_path / "server").mkdir()
    command = [
        "mlflow",
        "server",
        "--backend-store-uri=sqlite:///store.db",
        f"--port={port}",
        "--host=127.0.0.1",
        "--workers=1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", *command],
        cwd=home,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as server:
        try:
            wait_until(lambda: answers(port))
            up, links = cli("report", "out", env=env), cli("ui", env=env)
            assert up.returncode == 0, up.stderr
            runs = MlflowClient(f"http://127.0.0.1:{port}").search_runs(["1"])
        finally:
            os.killpg(server.pid, signal.SIGKILL)
    assert sorted(run.data.tags["kind"] for run in runs) == ["aggregate"] + 6 * ["point"]
    assert (
        next(home.rglob("report.html")).read_bytes() == (tmp_path / "out/report.html").read_bytes()
    )
    assert f"http://127.0.0.1:{port}/#/experiments/1/runs" in links.stdout
    assert not (tmp_path / "mlruns").exists()
    said = "".join(done.stdout + done.stderr for done in (down, up, links)).encode()
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"hunter2" not in said + kept


@pytest.mark.skipif(BROWSER is None, reason="Chromium is not on the PATH")
def test_the_report_and_the_links_show_the_runs_in_a_browser(cli, tmp_path):
    assert cli(*GRID).returncode == 0
    expect.set_options(timeout=90_000)
    with start("ui", f"--port={free_port()}", cwd=tmp_path) as ui, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET_BROWSER)
            page = browser.new_page(viewport={"width": 2200, "height": 1000})
            page.goto((tmp_path / "out/report.html").as_uri())
            expect(page.locator(".recovered")).to_have_count(2)
            assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4

            links = dict(ui.stdout.readline().split() for _ in range(4))
            page.goto(links["Table:"])
            expect(page.get_by_role("link", name="α=2 λk=10")).to_be_visible()
            expect(page.get_by_role("columnheader", name="fit/exponent").first).to_be_visible()
            for row in (1, 2):
                page.locator(f'.ag-row[row-index="{row}"] input[type=checkbox]').first.check()
            page.get_by_role("button", name="Compare", exact=True).click()
            expect(page.get_by_text(re.compile("Comparing 2 Runs"))).to_be_visible()

            page = browser.new_page(viewport={"width": 2200, "height": 1000})
            page.goto(links["Curves:"])
            chart = page.locator(".js-plotly-plot").first
            expect(chart.locator(".scatterlayer .trace").first).to_be_attached()
            assert chart.evaluate("c => new Set(c.data.map(t => t.name).filter(Boolean)).size") == 6
            assert chart.evaluate("c => [c.layout.xaxis.type, c.layout.yaxis.type]") == [
                "log",
                "log",
            ]

            page.goto(links["Report:"])
            expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_contain_text(
                "transition"
            )
            assert cli("output_dir=beside").returncode == 0  # the UI does not block a writer
        finally:
            ui.terminate()
    assert ui.returncode == 130
    wait_until(lambda: not processes_in(tmp_path), seconds=30)
