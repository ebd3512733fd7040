"""The deterministic equivalent of a power law that is seen through N Gaussian vectors.

They are the samples of a regression, or the directions of a random projection. Either way, a
ridge x on what is seen acts as a larger ridge κ on the population, where

    x = κ (1 − (1/N) Σ σ_i/(σ_i + κ))

The results are exact as N grows. Everything here is in units in which L = Δ = 1.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from pipeline.errors import RunError
from pipeline.numerics import Complexes, Floats
from pipeline.spectra.sums import PowerSums

_NEGLIGIBLE = 1e-10  # An eigenvalue that is this share of κ counts through its trace alone.
_MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Equivalent:
    alpha: float
    beta: float
    dim: float
    size: int  # N

    def sums(self, listed: int = 100, angle: float = math.pi) -> PowerSums:
        reach = math.log(max(self.size, 1000)) - math.log(_NEGLIGIBLE) / self.alpha
        return PowerSums(self.alpha, self.beta, self.dim, reach, listed, angle)

    @cached_property
    def atoms(self) -> tuple[Floats, Floats, Floats]:
        """Eigenvalues, traces and targets that give the sums away from the negative axis."""
        return self.sums(angle=0.7).atoms

    def ridge(self, kappa: Complexes) -> tuple[Complexes, Complexes]:
        """The x that belongs to each κ, and dx/dκ."""
        eigenvalues, traces, _ = self.atoms
        inverse = 1 / (eigenvalues + kappa[..., None])
        slope = 1 - (inverse * eigenvalues * inverse) @ traces / self.size
        return kappa * (1 - inverse @ traces / self.size), slope

    def effective_ridges(self, ridges: Floats) -> Floats:
        """κ for each x ≥ 0. As x is convex in κ, Newton's method falls to it from above."""
        eigenvalues, traces, _ = self.atoms
        kappa = ridges + traces.sum() / self.size
        for _ in range(10 * _MAX_ITERATIONS):
            inverse = 1 / (eigenvalues + kappa[:, None])
            # This form of Newton's step has no cancellation, however far κ has to fall.
            moved = ridges + kappa * ((inverse * kappa[:, None] * inverse) @ traces) / self.size
            slope = 1 - (inverse * eigenvalues * inverse) @ traces / self.size
            kappa, previous = np.minimum(moved / slope, kappa), kappa
            if np.all(kappa >= previous * (1 - 1e-12)):
                break
        return np.asarray(kappa)

    def along(self, ridges: Complexes) -> Complexes:
        """κ along a path of x that starts near the positive axis, each from the one before."""
        kappa, found = self.effective_ridges(np.abs(ridges[:1])).astype(complex), []
        for ridge in ridges:
            for _ in range(_MAX_ITERATIONS):
                reached, slope = self.ridge(kappa)
                move = (ridge - reached) / slope
                kappa = kappa + move
                if abs(move[0]) < 1e-7 * abs(kappa[0]):  # The next move would be its square.
                    break
            else:
                raise RunError(f"the deterministic equivalent has no solution at x = {ridge:.3g}")
            found.append(kappa[0])
        return np.array(found)

    @cached_property
    def upper_edge(self) -> float:
        """The top of the spectrum that is seen, which is where dx/dκ vanishes below κ = −1."""

        def at(log_distance: float) -> tuple[Complexes, Complexes]:
            return self.ridge(np.array(-1 - math.exp(log_distance)))

        return -float(at(brentq(lambda distance: at(distance)[1], -30, 30))[0])

    @cached_property
    def floor(self) -> float:
        """The part of the target that lies outside the span of the N vectors."""
        eigenvalues, _, targets = self.atoms
        (kappa,) = self.effective_ridges(np.zeros(1))
        return float(targets @ (kappa / (eigenvalues + kappa)))


@dataclass(frozen=True)
class SampleRisk:
    """The excess risk of estimators on N samples. Two ridge estimators have the cross risk

        Q(x, x′) = (κκ′ Σ t_i/((σ_i + κ)(σ_i + κ′)) + s² D/2) / (1 − D)

    where D = (1/N) Σ σ_i²/((σ_i + κ)(σ_i + κ′)), and s is the labels' noise.
    """

    equivalent: Equivalent
    noise: float
    top: float  # L
    scale: float  # LΔ²

    @property
    def upper_edge(self) -> float:
        return self.top * self.equivalent.upper_edge

    def of_ridges(self, ridges: Floats) -> Floats:
        eigenvalues, traces, targets = self.equivalent.atoms
        kappa = self.equivalent.effective_ridges(ridges / self.top)[:, None]
        inverse = 1 / (eigenvalues + kappa)
        overlap = (inverse * eigenvalues * inverse) @ traces / self.equivalent.size
        bias = self.scale * (kappa * inverse) ** 2 @ targets
        return np.asarray((bias + self.noise**2 * overlap / 2) / (1 - overlap))

    def of_combinations(self, ridges: Complexes, weights: Complexes) -> Floats:
        eigenvalues, traces, targets = self.equivalent.atoms
        kappa = self.equivalent.along(ridges / self.top)[:, None]
        inverse = 1 / (eigenvalues + kappa)
        missed = kappa * inverse * np.sqrt(targets)
        fitted = inverse * np.sqrt(eigenvalues) * np.sqrt(traces / self.equivalent.size)
        # The population's own bias is a sum of squares, which no cancellation can spoil.
        risk = self.scale * np.sum((weights @ missed).real ** 2, axis=1)
        for side in (np.asarray, np.conj):
            overlap, bias = fitted @ side(fitted).T, self.scale * missed @ side(missed).T
            rest = (bias + self.noise**2 / 2) * overlap / (1 - overlap)
            risk += np.sum((weights @ rest) * side(weights), axis=1).real / 2
        return np.asarray(risk)
