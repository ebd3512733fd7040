import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import eval_legendre

from pipeline.theory.kernels import arc_cosine_kernel, on_sphere, relu_features


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("dim", [2, 5])
def test_gram_matrix_tends_to_the_kernel_with_its_constant(order, dim):
    rng = np.random.default_rng(0)
    inputs = on_sphere(rng, 12, dim)
    features = relu_features(inputs, on_sphere(rng, 400_000, dim), order)
    kernel = arc_cosine_kernel(inputs, order)
    np.testing.assert_allclose(features @ features.T, kernel, atol=0.012 * kernel.max())


@pytest.mark.parametrize("order", [0, 1, 2])
def test_eigenvalues_are_those_of_the_spherical_harmonics(order):
    """By Funk and Hecke, degree ℓ has (½∫ t^s P_ℓ(t) dt)², 2ℓ + 1 times over."""
    expected = [
        (quad(lambda t, degree=degree: t**order * eval_legendre(degree, t), 0, 1)[0] / 2) ** 2
        for degree in range(8)
        for _ in range(2 * degree + 1)
    ]
    height = np.linspace(-1, 1, 3001)[1::2]  # a Fibonacci lattice has little sampling error
    angle = np.pi * (1 + np.sqrt(5)) * np.arange(1500)
    ring = np.sqrt(1 - height**2)
    inputs = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), height])
    measured = np.linalg.eigvalsh(arc_cosine_kernel(inputs, order) / 1500)[::-1]
    np.testing.assert_allclose(measured[:20], np.sort(expected)[::-1][:20], rtol=0.01)


def test_kernels_of_two_orders_commute_ever_more_nearly():
    def commutator(count):
        inputs = on_sphere(np.random.default_rng(1), count, 3)
        first, second = arc_cosine_kernel(inputs, 0), arc_cosine_kernel(inputs, 2)
        return np.linalg.norm(first @ second - second @ first) / np.linalg.norm(first @ second)

    assert commutator(1600) < min(2 / np.sqrt(1600), commutator(25) / 2)  # sampling error only
