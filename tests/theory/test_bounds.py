import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.methods.gradient_descent import GradientDescent
from pipeline.point import run_stages
from tests.support import point, prepare, run, values

SMOOTH_METHODS = [
    ("gd", {}),
    ("gd", {"optimizer_schedule": "exact"}),
    ("nesterov", {}),
    ("nesterov", {"optimizer_momentum": "strongly_convex"}),
]
SCHEDULES = st.sampled_from(["constant", "inverse_sqrt", "inverse"])


def assert_bounds_hold(result):
    assert result.status == "ok", result.notes.get("error")
    assert "holds" in result.notes.values()


@given(
    method=st.sampled_from(SMOOTH_METHODS),
    alpha=st.floats(0.3, 5),
    beta=st.floats(0.8, 6),
    lambda_k=st.floats(1e-3, 1e4),
    dim=st.sampled_from([1, 2, 30, 1e6, "inf"]),
    horizon=st.integers(1, 2000),
)
def test_no_bound_breaks_on_a_quadratic(method, **keys):
    assert_bounds_hold(run("power_law", method[0], **method[1], **keys))


@given(
    problem=st.sampled_from(["logistic", "least_squares"]),
    method=st.sampled_from(SMOOTH_METHODS),
    seed=st.integers(0, 10**6),
    lambda_k=st.floats(0.01, 100),
    problem_n=st.integers(2, 60),
    problem_d=st.integers(1, 12),
)
def test_no_bound_breaks_on_a_smooth_function(problem, method, **keys):
    assert_bounds_hold(run(problem, method[0], horizon=300, checkpoints=40, **method[1], **keys))


@given(
    problem=st.sampled_from(["hinge", "absolute_deviations"]),
    optimizer=st.sampled_from(["subgradient", "sgd"]),
    optimizer_schedule=SCHEDULES,
    seed=st.integers(0, 10**6),
    step_size=st.floats(0.01, 30),
    problem_n=st.integers(2, 60),
    problem_d=st.integers(1, 12),
)
def test_no_bound_breaks_on_a_lipschitz_function(problem, optimizer, **keys):
    assert_bounds_hold(run(problem, optimizer, horizon=300, checkpoints=30, **keys))


def test_quadratic_bounds_have_their_textbook_values():
    result = run(alpha=1, beta=0, dim=2, lambda_k=0, horizon=10, problem_L=4)  # h = 4, 2; δ = 1, 1
    expected = {
        "strongly_convex": 3 * 0.5**20,
        "exponential": 3 * math.exp(-10),
        "one_over_k": 2 * 4 / (4 * math.e * 10),
        "one_over_k_simple": 4 * 2 / 40,
        "smooth_one_over_k": 4 * 2 / 10,
        "tight": 4 * 2 / 42,
    }
    assert {name: values(result, f"bounds/{name}")[-1] for name in expected} == pytest.approx(
        expected
    )
    assert result.metrics["bounds/strongly_convex_log10_slack"] == pytest.approx(math.log10(3))
    assert result.metrics["bounds/distance_log10_slack"] == pytest.approx(math.log10(2) / 2)


def test_momentum_and_line_search_bounds_have_their_textbook_values():
    keys = {"alpha": 2, "beta": 0, "dim": 2, "lambda_k": 0, "horizon": 10}  # h = 1, ¼; δ = 1, 1
    scheduled = run("power_law", "nesterov", **keys)
    constant = run("power_law", "nesterov", optimizer_momentum="strongly_convex", **keys)
    searched = run(optimizer_schedule="exact", **keys)
    assert values(scheduled, "bounds/nesterov")[-1] == pytest.approx(4 / 156)
    assert values(constant, "bounds/nesterov_strongly_convex")[-1] == pytest.approx(0.875 / 2**10)
    assert values(searched, "bounds/exact_line_search")[-1] == pytest.approx(0.625 * 0.6**20)


def test_subgradient_bounds_have_their_textbook_values():
    result = run("max_of_coordinates", "subgradient", horizon=50, problem_B=2, problem_R=3)
    gammas = 1.5 / np.sqrt(np.arange(1, 51))
    assert values(result)[-1] == pytest.approx(6 / math.sqrt(51))
    assert values(result, "bounds/subgradient")[-1] == pytest.approx(
        (9 + 4 * gammas @ gammas) / (2 * gammas.sum())
    )
    assert values(result, "bounds/inverse_sqrt")[-1] == pytest.approx(
        (6 + 6 * (1 + math.log(50))) / (2 * 50**0.5)
    )


def test_pointwise_inequalities_are_equalities_on_a_parabola():
    result = run("least_squares", problem_d=1, step_size=0.1, horizon=20)
    assert result.metrics["bounds/descent_lemma_log10_slack"] == pytest.approx(0, abs=1e-10)
    assert result.metrics["bounds/lojasiewicz_log10_slack"] == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize(
    ("keys", "bound", "reason"),
    [
        ({"lambda_k": 0}, "strongly_convex", "μ = 0"),
        ({"lambda_k": 0, "beta": 1}, "one_over_k", "infinite"),
        ({"step_size": 0.5}, "strongly_convex", "step_size = 1"),
        ({"step_size": 1.5}, "tight", "step_size ≤ 1"),
        ({"step_size": 2.5}, "law", "diverged"),
    ],
)
def test_a_bound_says_why_it_does_not_apply(keys, bound, reason):
    result = run(**keys)
    assert reason in result.inapplicable[f"bounds/{bound}"]
    assert f"bounds/{bound}" not in result.curves


def test_a_broken_bound_fails_the_point():
    class Sluggish(GradientDescent):
        def run(self, instance, step, steps, seed):
            return super().run(instance, step / 1000, steps, seed)

    result = run_stages(replace(point(), method=Sluggish(schedule="constant")), prepare)
    assert result.status == "failed"
    assert "the bound one_over_k is broken at step" in result.notes["error"]


@pytest.mark.parametrize(
    "keys",
    [
        {"lambda_k": 1, "problem_L": 7, "problem_Delta": 0.1, "step_size": 0.3},
        {"lambda_k": 0, "alpha": 1, "beta": 0.5, "dim": 1e6},
        {"lambda_k": 1, "alpha": 1, "beta": 1, "dim": 1e6},
    ],
    ids=str,
)
def test_the_law_holds_with_its_constant(keys):
    assert run(**keys).metrics["bounds/law_ratio"] == pytest.approx(1, abs=2e-5)
