"""The power-law model, at any dimension, with no truncation error."""

import math
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from pipeline.errors import InputError
from pipeline.numerics import Floats, exp
from pipeline.problems import quadrature
from pipeline.problems.base import Prepared, Problem
from pipeline.records import Resolution, Spectrum, Traits
from pipeline.settings import Coordinates, Scale
from pipeline.theory.laws import PowerLaws, gap_exponent

_MAX_EXPONENT = 1000
_UNMOVED = 1e-15  # a mode that has moved by less than this share is frozen
_LIFETIME = 30.0  # a damped mode has lost e^−30 of its energy after 30/(γh) steps


class PowerLaw(Problem):
    """h_i = λ + L i^−α and δ_i = Δ i^(−β/2) / (1 + (λ/L) i^α), for i = 1 … dim."""

    uses: ClassVar[frozenset[str]] = frozenset({"alpha", "beta", "dim", "lambda_k"})

    L: Scale
    Delta: Scale

    def check(self, at: Coordinates) -> None:
        if at.dim < math.inf:
            return
        exponent = gap_exponent(at.alpha, at.beta)
        if exponent <= 0:
            raise InputError(
                "alpha + beta must be above 1 at dim=inf, or the initial gap is infinite: "
                "raise alpha or beta, or give a finite dim"
            )
        if exponent > _MAX_EXPONENT or at.alpha < 1e-3:
            raise InputError(
                f"at dim=inf, alpha must be at least 0.001 and (alpha + beta − 1)/alpha at most "
                f"{_MAX_EXPONENT}: raise alpha, or give a finite dim"
            )

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        turning = partial(_turning, at, resolution)
        atoms = quadrature.count_atoms(at.dim, _panel_width(at), turning)
        return Traits(
            work=at.dim if resolution.every_mode else atoms,
            spectral=True,
            strongly_convex=at.lambda_k > 0 or at.dim < math.inf,
        )

    def exponents(self, at: Coordinates) -> tuple[float, float]:
        return at.alpha, at.beta

    def power_laws(self, at: Coordinates) -> PowerLaws:
        log_target = math.log(self.L * self.Delta**2 / 2)
        return PowerLaws(at.alpha, at.beta, math.log(self.L), log_target, at.dim)

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Spectrum:
        laws, ridge = self.power_laws(at), self.L * at.relative_ridge
        width, turning = _panel_width(at), partial(_turning, at, resolution)
        if resolution.every_mode:
            ranks = np.arange(1.0, at.dim + 1)
            return _atoms(laws, ridge, quadrature.Rule(np.log(ranks), np.zeros_like(ranks)))
        if at.dim < math.inf:
            return _atoms(laws, ridge, quadrature.finite_rule(at.dim, width, turning))
        # Go on until the modes neither move within the horizon nor show beside the ridge.
        slowest = 1 / max(at.step_size * resolution.elapsed, 1)
        log_lowest = math.log(_UNMOVED) + math.log(min(slowest, at.relative_ridge or 1))
        rule, log_end = quadrature.infinite_rule(-log_lowest / at.alpha, width, turning)
        return _with_frozen_tail(_atoms(laws, ridge, rule), laws, log_end)


def _panel_width(at: Coordinates) -> float:
    """The modes that carry the gap at one step span about this much in log rank."""
    return 1.2 / (at.alpha * math.sqrt(abs(gap_exponent(at.alpha, at.beta)) + 1))


def _turning(at: Coordinates, resolution: Resolution, log_edges: Floats) -> Floats:
    """Under momentum a mode's energy has the phase 2k√(γh), for as long as the mode lives."""
    step = min(at.step_size, 4) / (1 + at.relative_ridge)  # a longer one diverges at once
    rates = step * exp(-at.alpha * np.maximum(log_edges, 0))
    life = np.full(len(rates) - 1, resolution.ringing)
    if resolution.damped:
        life = np.minimum(life, _LIFETIME / np.maximum(rates[1:], 1e-300))
    return np.asarray(-2 * life * np.diff(np.sqrt(rates + step * at.relative_ridge)))


def _atoms(laws: PowerLaws, ridge: float, rule: quadrature.Rule) -> Spectrum:
    return Spectrum(
        log_eigenvalue=laws.log_top - laws.alpha * rule.log_rank,
        log_target=laws.log_target - (laws.alpha + laws.beta) * rule.log_rank + rule.log_weight,
        log_multiplicity=rule.log_weight,
        log_rank=rule.log_rank,
        dim=laws.dim,
        ridge=ridge,
    )


def _with_frozen_tail(head: Spectrum, laws: PowerLaws, log_end: float) -> Spectrum:
    """Add two atoms for the modes past the end: one has their trace, one their gap and distance."""

    def log_tail(power: float) -> float:
        """log ∫ i^−power di from the end to infinity."""
        return (1 - power) * log_end - math.log(power - 1) if power > 1 else math.inf

    kappa = laws.alpha + laws.beta
    # The target's mean eigenvalue sets the gap under a ridge; its harmonic mean, the distance
    # without one. That is 0 where the distance is infinite.
    if head.ridge:
        log_mean = log_tail(kappa + laws.alpha) - log_tail(kappa)
    else:
        log_mean = log_tail(kappa) - log_tail(laws.beta)
    log_last = -laws.alpha * log_end
    return replace(
        head,
        log_eigenvalue=np.append(
            head.log_eigenvalue, laws.log_top + np.array([log_last, log_mean])
        ),
        log_target=np.append(head.log_target, [-math.inf, laws.log_target + log_tail(kappa)]),
        log_multiplicity=np.append(
            head.log_multiplicity, [log_tail(laws.alpha) - log_last, -math.inf]
        ),
        log_rank=np.append(head.log_rank, [math.inf, math.inf]),
    )
