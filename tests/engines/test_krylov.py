import mpmath
import numpy as np
import pytest
from scipy.sparse.linalg import cg

from tests.support import run, values


@pytest.mark.parametrize(
    ("alpha", "lambda_k", "horizon", "log10_gap"),
    [
        (1, 0, 10, -2.8284320237),
        (1, 0.001, 100, -7.0374332121),
        (2, 0, 100, -7.6336059628),
        (2, 0.001, 100, -22.740502324),
    ],
)
def test_exact_arithmetic_in_infinite_dimension(alpha, lambda_k, horizon, log10_gap):
    result = run("power_law", "cg", alpha=alpha, lambda_k=lambda_k, horizon=horizon)
    assert 10 ** (result.metrics["optimize/final_log10_gap"] - log10_gap) == pytest.approx(1, 1e-6)


@mpmath.workdps(150)
def test_exact_arithmetic_is_the_textbook_loop_with_150_digits():
    h = np.array([mpmath.mpf(i) ** -2 for i in range(1, 31)])
    error = np.array([mpmath.mpf(i) ** -0.5 for i in range(1, 31)])
    direction, gaps = h * error, []
    for _ in range(26):
        gaps.append(float(h @ error**2 / 2))
        squared = h**2 @ error**2
        error = error - squared / (h @ direction**2) * direction
        direction = h * error + (h**2 @ error**2) / squared * direction
    result = run("power_law", "cg", dim=30, lambda_k=0, horizon=25)
    np.testing.assert_allclose(values(result), gaps, rtol=1e-9)


def test_float64_is_as_slow_as_scipy_and_slower_than_exact_arithmetic():
    keys = {"dim": 2000, "lambda_k": 0, "horizon": 100}
    exact, rounded = (
        values(run("power_law", "cg", optimizer_arithmetic=name, **keys))[-1]
        for name in ("exact", "float64")
    )
    ranks = np.arange(1.0, 2001)
    h, best = ranks**-2, ranks**-0.5
    found, _ = cg(np.diag(h), h * best, rtol=0, maxiter=100)
    assert rounded == pytest.approx(h @ (found - best) ** 2 / 2, rel=0.2)
    assert rounded > 10 * exact


def test_a_finite_problem_is_solved_in_as_many_steps_as_it_has_modes():
    gaps = values(run("power_law", "cg", dim=7, lambda_k=0, horizon=20))
    assert gaps[6] > 1e-9 and not gaps[7:].any()
