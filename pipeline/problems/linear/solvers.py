"""F* from a solver that owes nothing to the run, with a certificate of its accuracy."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, linprog

from pipeline.errors import InputError, RunError
from pipeline.numerics import Floats
from pipeline.problems.linear.losses import derivatives, mean_loss
from pipeline.records import Loss


class Solution(NamedTuple):
    minimizer: Floats
    accuracy: float  # F(minimizer) − F* is at most this


def newton(loss: Loss, features: Floats, labels: Floats, ridge: float) -> Solution:
    """Damped Newton steps; the squared Newton decrement bounds the gap that remains."""
    value = partial(mean_loss, loss, features, labels, ridge)
    theta = np.zeros(features.shape[1])
    rounding = _rounding(value(theta))
    for _ in range(200):
        gradient, hessian = derivatives(loss, features, labels, theta)
        gradient += ridge * theta
        hessian[np.diag_indices_from(hessian)] += ridge
        direction, _, rank, _ = np.linalg.lstsq(hessian, gradient, rcond=None)
        if not theta.any():
            full_rank = rank
        if rank < full_rank:  # The curvature has vanished along a ray.
            break
        decrement = float(gradient @ direction)
        # On separable data the decrement vanishes too, but the steps stay long.
        if decrement < rounding / 100 and np.abs(features @ direction).max() < 1e-6:
            return Solution(theta - direction, decrement + rounding)
        length = 1.0
        while value(theta - length * direction) > value(theta) - length * decrement / 4 + rounding:
            length /= 2
        theta = theta - length * direction
    raise InputError(
        "a hyperplane separates these classes, or a part of them, so the logistic loss has no "
        "minimizer: give lambda_k above 0, or another problem.dataset"
    )


def newton_on_ball(loss: Loss, features: Floats, labels: Floats, radius: float) -> Solution:
    """The constraint acts as a ridge, found by bisection. The Frank–Wolfe gap certifies it."""

    def minimizer(log_ridge: float) -> Floats:
        return newton(loss, features, labels, float(np.exp(log_ridge))).minimizer

    def excess(log_ridge: float) -> float:
        return float(np.linalg.norm(minimizer(log_ridge))) - radius

    weakest, strongest = np.log(1e-12), np.log(10 / radius)
    theta = minimizer(brentq(excess, weakest, strongest) if excess(weakest) > 0 else weakest)
    theta *= min(1.0, radius / float(np.linalg.norm(theta)))
    gradient, _ = derivatives(loss, features, labels, theta)
    gap = float(gradient @ theta + radius * np.linalg.norm(gradient))
    return Solution(theta, abs(gap) + _rounding(1.0))


def linear_program(loss: Loss, features: Floats, labels: Floats) -> Solution:
    """HiGHS on the dual, whose multipliers are θ*. The duality gap certifies it.

    Both losses are a maximum over u of u · (offset − rowᵀθ), for u in an interval.
    """
    if loss is Loss.HINGE:
        rows, offsets, interval = features * labels[:, None], np.ones_like(labels), (0, 1)
    else:
        rows, offsets, interval = features, labels, (-1, 1)
    dual = linprog(-offsets, A_eq=rows.T, b_eq=np.zeros(rows.shape[1]), bounds=interval)
    if not dual.success:
        raise RunError(f"HiGHS could not find the minimum: {dual.message}")
    theta, weights = -dual.eqlin.marginals, np.clip(dual.x, *interval)
    infeasibility = np.linalg.norm(rows.T @ weights) * np.linalg.norm(theta)
    lower = (offsets @ weights - infeasibility) / len(labels)
    gap = mean_loss(loss, features, labels, 0.0, theta) - float(lower)
    return Solution(theta, abs(gap) + _rounding(1 + float(np.abs(theta).sum())))


def _rounding(size: float) -> float:
    return 16 * float(np.finfo(float).eps) * size
