"""Guarantees for constant-step gradient descent on a quadratic, whose top eigenvalue is h₁."""

import math

import numpy as np

from pipeline.bounds.run import Run, log_complement
from pipeline.records import Comparison


def strongly_convex(run: Run) -> Comparison:
    """a_k ≤ (1 − μ/h₁)^2k a₀, at γ = 1/h₁. Tight when the error lies in the last mode."""
    return run.against(2 * run.steps * _log_contraction(run) + run.log_initial_gap)


def exponential(run: Run) -> Comparison:
    """a_k ≤ exp(−2kμ/h₁) a₀, at γ = 1/h₁: the same bound in its usual, looser form."""
    run.require_classical_step()
    return run.against(-2 * run.steps * run.inverse_condition() + run.log_initial_gap)


def distance(run: Run) -> Comparison:
    """‖θ_k − θ*‖ ≤ (1 − μ/h₁)^k R, at γ = 1/h₁."""
    log_bound = run.steps * _log_contraction(run) + run.log_squared_radius() / 2
    return run.against(log_bound, "distance")


def one_over_k(run: Run) -> Comparison:
    """a_k ≤ R² / (4eγk), for γ ≤ 1/h₁. Tight on quadratics as k grows."""
    run.require_classical_step(or_shorter=True)
    return run.against(run.log_squared_radius() - np.log(4 * math.e * run.step * run.steps))


def one_over_k_simple(run: Run) -> Comparison:
    """a_k ≤ h₁R² / (4k), at γ = 1/h₁: the bound above without its factor 1/e."""
    run.require_classical_step()
    return run.against(run.log_squared_radius() - np.log(4 * run.step * run.steps))


def _log_contraction(run: Run) -> float:
    run.require_classical_step()
    # μ/h₁ is known to rounding only, which matters when 1 − μ/h₁ is itself that small.
    return log_complement(run.inverse_condition() * (1 - 1e-15))
