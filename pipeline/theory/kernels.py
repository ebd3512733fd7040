"""Powers of the ReLU with weights uniform on a sphere, and the kernel that they tend to."""

import math

import numpy as np

from pipeline.numerics import Floats


def on_sphere(rng: np.random.Generator, count: int, dim: int) -> Floats:
    points = rng.standard_normal((count, dim))
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def relu_features(inputs: Floats, weights: Floats, order: int) -> Floats:
    """φ(x)_j = max(0, v_jᵀx)^s / √d; at s = 0, the step function."""
    features = inputs @ weights.T
    np.maximum(features, 0, out=features)
    if order == 0:
        np.sign(features, out=features)
    else:
        features **= order
    features /= math.sqrt(len(weights))
    return features


def arc_cosine_kernel(inputs: Floats, order: int) -> Floats:
    """The limit of ΦΦᵀ for unit inputs: J_s(θ) / (2π E‖w‖^2s), after Cho and Saul."""
    count, dim = inputs.shape
    gaussian_moment = math.prod(dim + 2 * index for index in range(order))
    kernel = inputs @ inputs.T
    np.fill_diagonal(kernel, 1)  # arccos would turn its rounding into an angle of 10⁻⁸.
    for block in np.array_split(kernel, max(count // 64, 1)):  # Blocks save memory.
        cosine = np.clip(block, -1, 1)
        remaining = np.pi - np.arccos(cosine)
        if order == 0:
            block[:] = remaining
        elif order == 1:
            block[:] = np.sqrt(1 - cosine**2) + remaining * cosine
        else:
            block[:] = 3 * np.sqrt(1 - cosine**2) * cosine + remaining * (1 + 2 * cosine**2)
    kernel /= 2 * np.pi * gaussian_moment
    return kernel


def arc_cosine_exponent(input_dim: int, order: int) -> float:
    """The decay of the eigenvalues of the arc-cosine kernel on the sphere, 1 + (2s+1)/(m−1)."""
    return 1 + (2 * order + 1) / (input_dim - 1)
