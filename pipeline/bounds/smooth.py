"""Guarantees for any convex function whose gradient is L-Lipschitz."""

import math

import numpy as np

from pipeline.bounds.run import Run, log_complement
from pipeline.numerics import LOG_2, log
from pipeline.records import Comparison, Inapplicable


def descent_lemma(run: Run) -> Comparison:
    """a_{k+1} ≤ a_k − γ(1 − γL/2) ‖F′(θ_k)‖², which is a_k − ‖F′‖²/(2L) at γ = 1/L."""
    trajectory = run.trajectory
    decrease = run.step * (1 - run.step * run.instance.smoothness / 2)
    bound = np.exp(trajectory.log_gap) - decrease * np.exp(2 * trajectory.companions["gradient"])
    return run.against(log(np.maximum(bound[1:], 0)), "next_gap")


def lojasiewicz(run: Run) -> Comparison:
    """a_k ≤ ‖F′(θ_k)‖² / (2μ), at any point."""
    convexity = run.inverse_condition() * run.instance.smoothness
    return run.against(2 * run.trajectory.companions["gradient"][1:] - math.log(2 * convexity))


def strongly_convex(run: Run) -> Comparison:
    """Gradient descent at γ = 1/L: a_k ≤ (1 − μ/L)^k a₀."""
    run.require_classical_step()
    return run.against(run.steps * log_complement(run.inverse_condition()) + run.log_initial_gap)


def one_over_k(run: Run) -> Comparison:
    """Gradient descent at γ = 1/L: a_k ≤ LR²/k."""
    run.require_classical_step()
    return run.against(run.log_squared_radius() - np.log(run.step * run.steps))


def tight(run: Run) -> Comparison:
    """Gradient descent at γ ≤ 1/L: a_k ≤ LR² / (4kLγ + 2). Drori and Teboulle; Huber reaches it."""
    run.require_classical_step(or_shorter=True)
    denominator = 4 * run.steps * run.step + 2 / run.instance.smoothness
    return run.against(run.log_squared_radius() - np.log(denominator))


def exact_line_search(run: Run) -> Comparison:
    """a_k ≤ ((L − μ)/(L + μ))^2k a₀. Tight, on a quadratic in two dimensions."""
    ratio = run.inverse_condition() * (1 - 1e-15)
    log_contraction = log_complement(ratio) - math.log1p(ratio)
    return run.against(2 * run.steps * log_contraction + run.log_initial_gap)


def nesterov(run: Run, r: float) -> Comparison:
    """Nesterov's schedule at r = 3 and γ = 1/L: a_k ≤ 2LR² / (k² + 5k + 6). Numerically tight."""
    if r != 3:
        raise Inapplicable("it needs optimizer.r = 3")
    run.require_classical_step()
    denominator = run.step * (run.steps + 2) * (run.steps + 3)
    return run.against(LOG_2 + run.log_squared_radius() - np.log(denominator))


def nesterov_strongly_convex(run: Run) -> Comparison:
    """Momentum (1 − √q)/(1 + √q) at γ = 1/L, with q = μ/L: a_k ≤ (1 − √q)^k (a₀ + μR²/2)."""
    run.require_classical_step()
    root = math.sqrt(run.inverse_condition()) * (1 - 1e-15)
    log_spring = math.log(run.instance.strong_convexity / 2) + run.log_squared_radius()
    log_start = np.logaddexp(run.log_initial_gap, log_spring)
    return run.against(run.steps * log_complement(root) + log_start)
