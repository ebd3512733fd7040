import numpy as np
import pytest
import scipy.linalg

from pipeline.theory.kernels import arc_cosine_kernel, relu_features
from tests.support import build, point, run, values


def literal_gaps(features, targets, relative_ridge, steps):
    n, d = features.shape
    covariance = features.T @ features / n
    ridge = relative_ridge * np.linalg.eigvalsh(covariance)[-1]
    hessian = covariance + ridge * np.eye(d)

    def loss(theta):
        return (np.sum((targets - features @ theta) ** 2) / n + ridge * np.sum(theta**2)) / 2

    stacked = np.vstack([features, np.sqrt(n * ridge) * np.eye(d)])
    padded = np.vstack([targets, np.zeros((d, targets.shape[1]))])
    best = loss(np.linalg.lstsq(stacked, padded, rcond=1e-9)[0])
    step, theta, gaps = 1 / np.linalg.eigvalsh(hessian)[-1], np.zeros((d, targets.shape[1])), []
    for _ in range(steps + 1):
        gaps.append((loss(theta) - best) / targets.shape[1])
        theta -= step * (hessian @ theta - features.T @ targets / n)
    return gaps


@pytest.mark.parametrize(("n", "d"), [(60, 25), (25, 60)])
@pytest.mark.parametrize(("s", "bias", "lambda_k"), [(0, False, 0), (1, True, 2), (2, False, 0.1)])
def test_curve_is_literal_gradient_descent_on_the_regression(n, d, s, bias, lambda_k):
    keys = {"problem_n": n, "problem_d": d, "problem_s": s, "problem_bias": bias, "problem_m": 4}
    keys |= {"problem_noise": 0.1, "problem_targets": 3, "lambda_k": lambda_k, "horizon": 100}
    inputs, weights, targets = point("random_features", **keys).problem.sample(0)
    expected = literal_gaps(relu_features(inputs, weights, s), targets, lambda_k / 100, 100)
    np.testing.assert_allclose(values(run("random_features", **keys)), expected, rtol=1e-8)


def test_digits_curve_is_literal_gradient_descent():
    keys = {"problem_d": 80, "lambda_k": 1, "horizon": 50}
    expected = literal_gaps(*point("digits", **keys).problem.sample(0), 1 / 50, 50)
    np.testing.assert_allclose(values(run("digits", **keys)), expected, rtol=1e-9)


def test_the_exact_kernel_is_the_limit_of_many_features():
    keys = {"problem_n": 30, "lambda_k": 1, "horizon": 100}
    wide, exact = (values(run("random_features", problem_d=d, **keys)) for d in (200_000, "inf"))
    np.testing.assert_allclose(wide, exact, rtol=0.03)


@pytest.mark.parametrize("n", [8, 4100])  # by a factor of the kernel, and by a wide network
def test_targets_have_the_kernel_as_their_covariance(n):
    keys = {"problem_n": n, "problem_d": 5, "problem_target_order": 2, "problem_targets": 600}
    inputs, _, targets = point("random_features", **keys).problem.sample(0)
    kernel = arc_cosine_kernel(inputs[:8], 2)
    np.testing.assert_allclose(targets[:8] @ targets[:8].T / 600, kernel, atol=0.2 * kernel.max())


@pytest.mark.parametrize(("n", "d"), [(300, 20), (20, 300)])
def test_only_the_smaller_matrix_is_decomposed(n, d, monkeypatch):
    shapes, reduce = [], scipy.linalg.lapack.dsytrd
    monkeypatch.setattr(
        scipy.linalg.lapack, "dsytrd", lambda a, **k: shapes.append(a.shape) or reduce(a, **k)
    )
    point("random_features", problem_n=n, problem_d=d).problem.prepare(0)
    assert shapes == [(20, 20)]


@pytest.mark.parametrize(("m", "s", "kappa"), [(2, 0, None), (3, 1, None), (2, 1, 3.0)])
def test_exponents_follow_the_theory(m, s, kappa):
    sizes = {"problem_n": 1200, "problem_d": 1200, "horizon": "auto", "lambda_k": 0}
    result = run("random_features", problem_m=m, problem_s=s, problem_kappa=kappa, **sizes)
    alpha = 1 + (2 * s + 1) / (m - 1)
    assert result.metrics["spectrum/alpha"] == pytest.approx(alpha, rel=0.08)
    assert result.metrics["fit/exponent"] == pytest.approx(((kappa or alpha) - 1) / alpha, abs=0.04)
    assert result.notes["ended_by"] == "none" and "warning" not in result.notes


def test_a_horizon_past_the_sample_is_flagged_and_its_knee_is_not_the_ridges():
    result = run("random_features", problem_n=200, problem_d=200, horizon=1e9, lambda_k=0.01)
    assert result.notes["ended_by"] == "dimension"
    assert "shorten the horizon" in result.notes["warning"]


def test_a_target_of_the_wrong_parity_is_flagged_and_a_bias_mends_it():
    keys = {"problem_n": 400, "problem_d": 100, "problem_target_order": 0, "horizon": 100}
    plain, biased = (build(point("random_features", problem_bias=b, **keys)) for b in (False, True))
    assert "problem.bias=true" in plain.warnings[0] and not biased.warnings
    assert (
        biased.metrics["spectrum/unlearnable_share"]
        < plain.metrics["spectrum/unlearnable_share"] / 2
    )
