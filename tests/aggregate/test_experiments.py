"""Each experiment's default grid, or a smaller one where noted, gives the right verdicts."""

import json
from collections import Counter
from functools import cache

import pytest

import pipeline
from pipeline.aggregate import find_analysis
from pipeline.app.config.location import choices
from pipeline.app.sweep.findings import summarize
from pipeline.records import PointResult, Status
from pipeline.report.page import write_report
from tests.support import ROOT, run

SMALLER = {
    "random_features": ["problem.n=1000", "problem.d=1000", "problem.m=2,3", "problem.s=1"],
    "digits": ["problem.d=1000", "horizon=1000"],
    "sgd": ["horizon=5000", "optimizer.replicates=4", "checkpoints=40"],
    "sgd_least_squares": ["checkpoints=50"],
    "statistics": ["problem.n=30,100,300,1000"],
    "transition": ["alpha=2"],
}
VERDICTS = {
    "acceleration": {"acceleration": {"recovered": 33, "border": 3}},
    "conditioning": {"conditioning": {"recovered": 2}, "adaptivity": {"holds": 7}},
    "digits": {"spectrum": {None: 1}, "transition": {"recovered": 1}},
    "finite_size": {"finite_size": {"recovered": 13, "insufficient": 1}},
    "nonsmooth": {"worst_case": {"recovered": 3}, "subgradient": {"holds": 18}},
    "random_features": {"spectrum": {"recovered": 2}, "transition": {"recovered": 2}},
    "sgd": {"sgd": {"holds": 12}, "one_pass": {"holds": 6}},
    "sgd_least_squares": {
        "exponents": {"recovered": 7, "border": 1},
        "sgd_least_squares": {"recovered": 7},
    },
    "smooth": {"bounds": {"holds": 8}, "tightness": {"recovered": 8}},
    "statistics": {
        "least_squares": {"recovered": 8},
        "rademacher": {"recovered": 1},
        "estimation": {"holds": 4},
    },
    "step_sizes": {"stability": {"recovered": 1}, "schedules": {None: 5}},
    "transition": {"transition": {"recovered": 3}},
}
ANALYSES = sorted(path.stem for path in (ROOT / "pipeline/aggregate/analyses").glob("[a-z]*.py"))


@pytest.mark.parametrize("experiment", choices("experiment"))
def test_experiment_gives_its_verdicts_and_its_figures(experiment, tmp_path):
    sweep = pipeline.sweep(f"experiment={experiment}", *SMALLER.get(experiment, []))
    tables = {name: rows for name, rows in sweep.summary.items() if isinstance(rows, list)}
    found = {name: Counter(row.get("verdict") for row in rows) for name, rows in tables.items()}
    assert found == VERDICTS[experiment]
    assert "failed" not in set(sweep.points.status)
    assert sweep.points.ended_by.isin(["ridge", "dimension", "none"]).all()

    analysis = find_analysis(sweep._analysis)(sweep._results)
    write_report(tmp_path, analysis.title, "", list(analysis.tables.values()), analysis.charts)
    assert len(list(tmp_path.glob("*.png"))) == len(list(tmp_path.glob("*.pdf"))) > 0


@cache
def odd_points():
    failed = PointResult(run().keys, Status.FAILED, notes={"error": "?"})
    return [
        failed,
        run(step_size=3),
        run(horizon=1),
        run(dim=1),
        run("power_law", "heavy_ball", horizon=300, lambda_k=0, optimizer_r=5),
        run("power_law", "sgd", horizon=300, alpha=1),
        run("power_law", "sgd", horizon=1, dim=3, optimizer_noise=1),
        run("geometric", "averaged_gd"),
        run("logistic", horizon=100),
        run("huber", "nesterov", horizon=10),
        run("hinge", "sgd", horizon=50, problem_dataset="iris"),
    ]


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_copes_with_points_that_it_was_not_made_for(name, tmp_path):
    for results in ([], *([result] for result in odd_points()), odd_points()):
        analysis = find_analysis(name)(results)
        assert "NaN" not in json.dumps(summarize(name, analysis))
    assert write_report(tmp_path, "", "", list(analysis.tables.values()), analysis.charts).exists()


def test_the_step_at_the_limit_neither_converges_nor_diverges():
    grid = ["step_size=1.9,2,2.1", "optimizer.schedule=constant", "horizon=1000"]
    (row,) = pipeline.sweep("experiment=step_sizes", *grid).summary["stability"]
    assert (row["largest_converging"], row["smallest_diverging"]) == (1.9, 2.1)


def test_a_short_run_is_no_evidence_against_a_law():
    rows = pipeline.sweep("experiment=acceleration", "horizon=100", "beta=1").summary[
        "acceleration"
    ]
    assert {row["verdict"] for row in rows} == {"recovered", "insufficient"}
