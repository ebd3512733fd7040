"""The exact eigenvalues of the arc-cosine kernel's integral operator on the sphere."""

import math
from itertools import count as degrees

import numpy as np

from pipeline.numerics import Floats


def operator_eigenvalues(input_dim: int, order: int, count: int) -> Floats:
    """The `count` largest, each as often as its degree has spherical harmonics.

    By Funk and Hecke's formula, max(0, vᵀx)^s scales the harmonics of degree ℓ by one number. The
    kernel is the mean of the product of two such features, so its eigenvalue is the square.
    """
    values: list[float] = []
    for degree in degrees():
        if degree > order and len(values) >= count + order + 1:  # They decrease from here on.
            break
        if degree <= order or (degree - order) % 2:  # The others are 0.
            log_value = 2 * _log_coefficient(input_dim, order, degree)
            values += [math.exp(log_value)] * min(_harmonics(input_dim, degree), count)
    return np.sort(values)[::-1][:count]


def _harmonics(dim: int, degree: int) -> int:
    """The homogeneous polynomials of a degree, less those that are multiples of ‖x‖²."""
    lower = math.comb(dim + degree - 3, dim - 1) if degree > 1 else 0
    return math.comb(dim + degree - 1, dim - 1) - lower


def _log_coefficient(dim: int, order: int, degree: int) -> float:
    """log |E max(0, t)^s P_ℓ(t)|, for a coordinate t of the sphere and Gegenbauer's P_ℓ(1) = 1."""
    above = math.lgamma(order + 1) + math.lgamma(dim / 2) - (order + 1) * math.log(2)
    return above - math.lgamma((order - degree) / 2 + 1) - math.lgamma((order + degree + dim) / 2)
