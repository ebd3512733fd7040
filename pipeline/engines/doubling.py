"""The product of a panel's 2 × 2 step matrices, in about log₂ of its length operations.

A step takes a mode's (x, v) to (x + v′, v′), with v′ = m (1 − lookahead · γh) v − γh x. The product
of ℓ steps is a smooth function P(u) of where in the panel they are centred, so it is kept as a
polynomial, and the product of 2ℓ steps is P(u + d) P(u − d). This is exact however fast the mode
oscillates, provided that its frequency changes little across the panel.
"""

import math

import numpy as np

from pipeline.engines.compiling import REORDERED, compiled
from pipeline.numerics import Floats

_BATCH = 32  # This many modes stay in the processor's first cache.


@compiled()
def transfer(
    curvature: Floats, step: Floats, friction: Floats, lookahead: float, length: int
) -> tuple[Floats, Floats]:
    """Each mode's matrix, along the last axis, and the logarithm of a factor taken out of it."""
    matrices, log_scales = np.empty((2, 2, len(curvature))), np.zeros(len(curvature))
    for first in range(0, len(curvature), _BATCH):
        last = min(first + _BATCH, len(curvature))
        single = _step_matrix(curvature[first:last], step, friction, lookahead)
        product, identity = _power(single, length, log_scales[first:last])
        for mode in range(last - first):
            for i in range(2):
                for j in range(2):
                    matrices[i, j, first + mode] = (
                        product[i, j, 0, mode] + (i == j) * identity[mode]
                    )
    return matrices, log_scales


@compiled()
def _step_matrix(curvature: Floats, step: Floats, friction: Floats, lookahead: float) -> Floats:
    """The step's matrix less the identity, by row, column, power of u and mode."""
    matrix = np.zeros((2, 2, len(step), _BATCH))
    for power in range(len(step)):
        ahead = step[power]  # This becomes the term of γ_t times the momentum.
        for lower in range(power + 1):
            ahead -= step[lower] * friction[power - lower]
        for mode in range(len(curvature)):
            loss = friction[power] + lookahead * ahead * curvature[mode]
            matrix[0, 0, power, mode] = matrix[1, 0, power, mode] = -step[power] * curvature[mode]
            matrix[0, 1, power, mode], matrix[1, 1, power, mode] = (power == 0) - loss, -loss
    return matrix


@compiled()
def _power(single: Floats, length: int, log_scales: Floats) -> tuple[Floats, Floats]:
    """The product, as a matrix plus a multiple of the identity.

    While a product is near the identity, the two are kept apart so that no digit is lost.
    """
    product, later, earlier, joined = single.copy(), single.copy(), single.copy(), single.copy()
    identity, ones, done, bit = np.ones(_BATCH), np.ones(_BATCH), 1, 0
    while length >> (bit + 1):
        bit += 1
    for place in range(bit - 1, -1, -1):
        odd = (length >> place) & 1
        _shift(product, (done + odd) / length, later, earlier)
        if odd:
            _multiply(single, ones, earlier, identity, joined)
        _multiply(later, identity, joined if odd else earlier, identity, product)
        done = 2 * done + odd
        for mode in range(len(log_scales)):
            log_scales[mode] = 2 * log_scales[mode] + _normalize(product, identity, mode)
    return product, identity


@compiled(inline="always")
def _normalize(product: Floats, identity: Floats, mode: int) -> float:
    if identity[mode] and abs(product[0, 0, 0, mode]) > 0.5:
        product[0, 0, 0, mode] += 1
        product[1, 1, 0, mode] += 1
        identity[mode] = 0.0
    size = abs(product[0, 0, 0, mode]) + abs(product[1, 1, 0, mode])
    size += math.sqrt(abs(product[0, 1, 0, mode] * product[1, 0, 0, mode]))
    if identity[mode] or size == 0 or 1e-20 < size < 1e20:
        return 0.0
    for i in range(2):
        for j in range(2):
            for power in range(product.shape[2]):
                product[i, j, power, mode] /= size
    return math.log(size)


@compiled(fastmath=REORDERED)
def _shift(matrix: Floats, distance: float, later: Floats, earlier: Floats) -> None:
    """Write P(u + distance) and P(u − distance)."""
    terms = matrix.shape[2]
    for i in range(2):
        for j in range(2):
            for low in range(terms):
                for mode in range(_BATCH):
                    later[i, j, low, mode] = earlier[i, j, low, mode] = matrix[i, j, low, mode]
                forward = backward = 1.0
                for high in range(low + 1, terms):
                    factor = distance * high / (high - low)
                    forward, backward = forward * factor, -backward * factor
                    for mode in range(_BATCH):
                        later[i, j, low, mode] += forward * matrix[i, j, high, mode]
                        earlier[i, j, low, mode] += backward * matrix[i, j, high, mode]


@compiled(fastmath=REORDERED)
def _multiply(
    left: Floats, left_one: Floats, right: Floats, right_one: Floats, out: Floats
) -> None:
    """(left + left_one · I)(right + right_one · I), less its multiple of the identity."""
    for i in range(2):
        for j in range(2):
            for power in range(left.shape[2]):
                for mode in range(_BATCH):
                    out[i, j, power, mode] = (
                        left[i, j, power, mode] * right_one[mode]
                        + left_one[mode] * right[i, j, power, mode]
                    )
                for low in range(power + 1):
                    for mode in range(_BATCH):
                        out[i, j, power, mode] += (
                            left[i, 0, low, mode] * right[0, j, power - low, mode]
                            + left[i, 1, low, mode] * right[1, j, power - low, mode]
                        )
