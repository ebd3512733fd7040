"""The power-law model."""

import math
from typing import ClassVar

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.problems.spectral import Decay, SmoothSpectrum, panel_width
from pipeline.settings import Coordinates, Scale
from pipeline.theory.constants import PowerLaws, gap_exponent

_MAX_EXPONENT = 1000


class PowerLaw(SmoothSpectrum):
    """h_i = λ + L i^−α and δ_i = Δ i^(−β/2) / (1 + (λ/L) i^α), for i = 1 … dim."""

    uses: ClassVar[frozenset[str]] = frozenset({"alpha", "beta", "dim", "lambda_k"})

    L: Scale = 1.0
    Delta: Scale = 1.0

    def log_modes(self, at: Coordinates, log_rank: Floats) -> tuple[Floats, Floats]:
        return math.log(self.L) - at.alpha * log_rank, 2 * math.log(self.Delta) - at.beta * log_rank

    def decay(self, at: Coordinates, log_drop: float) -> Decay:
        return Decay(panel_width(at.alpha, at.beta), at.dim, log_drop / at.alpha)

    def tail_exponents(self, at: Coordinates, log_rank: float) -> tuple[float, float]:
        return at.alpha, at.beta

    def exponents(self, at: Coordinates) -> tuple[float, float]:
        return at.alpha, at.beta

    def power_laws(self, at: Coordinates) -> PowerLaws:
        log_target = math.log(self.L * self.Delta**2 / 2)
        return PowerLaws(at.alpha, at.beta, math.log(self.L), log_target, at.dim)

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
