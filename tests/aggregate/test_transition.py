import random
from dataclasses import replace
from functools import cache

import pytest

import pipeline
from pipeline.aggregate.analyses.transition import analyse
from pipeline.aggregate.collapse import measure
from tests.support import run

GRID = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)


@cache
def group(grid=GRID, **keys):
    return [run(lambda_k=lambda_k, **keys) for lambda_k in grid]


def verdict(results):
    (row,) = analyse(results).tables["transition"].rows
    return row


def relabelled(result, **keys):
    return replace(result, keys=result.keys | keys)


def test_the_default_grid_meets_its_targets():
    sweep = pipeline.sweep()
    assert len(sweep.points) == 132 and len(sweep.summary["transition"]) == 12
    for row in sweep.summary["transition"]:
        assert row["verdict"] == "recovered"
        assert row["exponent"] == pytest.approx(
            (row["alpha"] + row["beta"] - 1) / row["alpha"], rel=1e-3
        )
        assert row["crossover"] == pytest.approx(row["crossover_predicted"], rel=5e-3)
        assert row["rate"] == pytest.approx(2, rel=1e-2)
        assert row["collapse_error"] < 0.005
    points = sweep.points
    omega = (points.alpha + points.beta - 1) / points.alpha
    assert (points["fit/exponent"] / omega - 1).abs().max() < 1e-3
    seen = points[points.lambda_k >= 0.1]
    assert (seen["fit/knee"] * 2 * seen.lambda_k / 1e6 - 1).abs().max(skipna=False) < 0.03
    assert points[points.lambda_k < 0.1]["fit/knee"].isna().all()


def test_the_measurement_needs_no_label_but_lambda_k():
    def blinded(result):
        fitted = {key: value for key, value in result.metrics.items() if key.startswith("fit/")}
        return replace(
            result, keys={}, metrics=fitted, curves={"optimize/gap": result.curves["optimize/gap"]}
        )

    found = measure(dict(zip(GRID, map(blinded, group()), strict=True)))
    assert (found.exponent, found.crossover, found.rate) == pytest.approx(
        (1, 0.267418 / 2, 2), rel=1e-3
    )


@pytest.mark.parametrize("seed", range(8))
def test_shuffled_ridges_are_a_mismatch(seed):
    labels = random.Random(seed).sample(GRID, len(GRID))
    shuffled = [
        relabelled(result, lambda_k=label) for result, label in zip(group(), labels, strict=True)
    ]
    assert verdict(shuffled)["verdict"] == "mismatch"


def test_a_wrong_exponent_is_a_mismatch():
    row = verdict([relabelled(result, beta=1.1) for result in group()])
    assert row["verdict"] == "mismatch" and "exponent" in row["reason"]


@pytest.mark.parametrize("step_size", [0.5, 0.95])
def test_a_wrong_step_size_is_a_mismatch(step_size):
    results = group(step_size=step_size)
    assert verdict(results)["verdict"] == "recovered"
    assert verdict([relabelled(result, step_size=1) for result in results])["verdict"] == "mismatch"


@pytest.mark.parametrize(
    "grid", [(0,), (1,), (0, 0.001, 0.003, 0.01), (3, 10, 30), (0, 0.1, 0.3, 1)]
)
def test_a_grid_that_does_not_span_the_transition_is_insufficient(grid):
    row = verdict(group(grid))
    assert row["verdict"] == "insufficient" and "the grid needs" in row["reason"]
    assert row["exponent"] == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("grid", [GRID[1:], (0.1, 1, 10), (0, 0.1, 1, 3), (0, 0.01, 1, 1000, 1e5)])
def test_other_grids_recover_it_too(grid):
    row = verdict(group(grid))
    assert row["verdict"] == "recovered"
    assert (row["crossover"], row["rate"]) == pytest.approx((0.267418 / 2, 2), rel=0.01)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"dim": 1000}, "finite size"),
        ({"horizon": 30}, "too short"),
        ({"step_size": 3}, "diverged"),
        ({"step_size": 2}, "never shrinks"),
        ({"alpha": 10}, "too few modes"),
        ({"optimizer": "nesterov", "horizon": 1000, "beta": 2}, "border"),
        ({"optimizer": "nesterov", "horizon": 2000}, "no prediction"),
    ],
    ids=str,
)
def test_what_the_law_does_not_cover_is_no_mismatch(keys, reason):
    row = verdict(group(**keys))
    assert row["verdict"] == "insufficient" and reason in row["reason"]


def test_no_rate_or_crossover_is_quoted_where_it_has_no_meaning():
    assert verdict(group(optimizer="averaged_gd"))["rate"] is None
    assert (
        verdict(group((0, 0.001, 1), optimizer="nesterov", horizon=1000, beta=2))["crossover"]
        is None
    )
