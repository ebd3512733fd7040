"""The steps from random features and from the exact sum to the law."""

import math

import mpmath
import numpy as np
import pytest
from pytest import approx

from pipeline.theory.constants import PowerLaws
from pipeline.theory.harmonics import operator_eigenvalues
from pipeline.theory.kernels import arc_cosine_kernel
from pipeline.theory.laplace import log_integral


@pytest.mark.parametrize("order", [0, 1, 2])
def test_the_operators_eigenvalues_on_the_circle(order):
    """Evenly spaced points are the trapezoid rule, so their matrix tends to the operator fast."""
    angles = np.linspace(0, 2 * np.pi, 600, endpoint=False)
    kernel = arc_cosine_kernel(np.column_stack([np.cos(angles), np.sin(angles)]), order)
    found = np.linalg.eigvalsh(kernel / len(angles))[::-1][:9]
    assert operator_eigenvalues(2, order, 9) == approx(found, rel=1e-3)


@pytest.mark.parametrize(("dim", "order"), [(3, 1), (3, 2), (5, 1)])
def test_the_operators_eigenvalues_add_up_to_the_kernels_diagonal(dim, order):
    diagonal = arc_cosine_kernel(np.eye(dim), order)[0, 0]
    assert operator_eigenvalues(dim, order, 20_000).sum() == approx(diagonal, rel=1e-3)


@pytest.mark.parametrize(
    ("alpha", "beta", "step", "ridge", "k"),
    [(2, 1, 1, 0, 10), (1, 0.5, 0.5, 1e-3, 1000), (3, -1.5, 0.9, 0.1, 1), (1.5, 6, 1, 0, 10**5)],
)
def test_the_integral_against_mpmath(alpha, beta, step, ridge, k):
    def integrand(log_i):
        i = mpmath.exp(log_i)
        return i ** (1 - alpha - beta) * (1 - step * i**-alpha) ** (2 * k) / (1 + ridge * i**alpha)

    with mpmath.workdps(45):  # Its error is absolute, and the integral may be 10⁻²².
        pieces = [*np.linspace(0, 12, 25), 30, 100, mpmath.inf]
        exact = mpmath.log(mpmath.quad(integrand, pieces)) + 2 * k * math.log1p(-step * ridge)
    found = log_integral(PowerLaws(alpha, beta, 0.0, 0.0), step, ridge, np.array([float(k)]))
    assert found[0] == approx(float(exact), abs=1e-10)
