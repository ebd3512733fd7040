"""Asymptotic laws on a power-law spectrum; docs/theory.md states each with its regime."""

import math
from dataclasses import dataclass

import numpy as np

from pipeline.numerics import LOG_2, Floats
from pipeline.records import Inapplicable
from pipeline.theory.special import log_transition, log_truncated

BORDER_WIDTH = 0.5  # nearer than this to a change of regime, both regimes show in a fit


def gap_exponent(alpha: float, beta: float) -> float:
    """ω = (α + β − 1)/α, gradient descent's exponent."""
    return (alpha + beta - 1) / alpha


def arc_cosine_exponent(input_dim: int, order: int) -> float:
    """The decay of the eigenvalues of the arc-cosine kernel on the sphere, 1 + (2s+1)/(m−1)."""
    return 1 + (2 * order + 1) / (input_dim - 1)


@dataclass(frozen=True)
class PowerLaws:
    """Eigenvalues L i^−α, and initial gaps T i^−(α+β), for i up to `dim`."""

    alpha: float
    beta: float
    log_top: float  # log L
    log_target: float  # log T, which is log(LΔ²/2) in the model
    dim: float = math.inf

    @property
    def exponent(self) -> float:
        return gap_exponent(self.alpha, self.beta)

    def log_constant(self, step: float) -> float:
        """log C, where C = LΔ² / (2α (γL)^ω)."""
        log_rate = math.log(step) + self.log_top
        return self.log_target - math.log(self.alpha) - self.exponent * log_rate


@dataclass(frozen=True)
class Asymptote:
    """a_k ≈ factor · C · k^−exponent, with no ridge and in infinite dimension."""

    exponent: float
    log_factor: float | None = None  # None where only the exponent is known
    border: bool = False


def gradient_descent_gap(laws: PowerLaws, step: float, ridge: float, steps: Floats) -> Floats:
    """log of C Γ(ω) (2k)^−ω c(2γλk); at finite d, the incomplete form of the same integral."""
    omega, z = laws.exponent, 2 * step * ridge * steps
    log_scale = laws.log_constant(step) - omega * np.log(2 * steps)
    log_last_rate = math.log(2 * step) + laws.log_top - laws.alpha * math.log(laws.dim)
    if log_last_rate > -600:
        return log_scale + log_truncated(omega, steps * math.exp(log_last_rate), z)
    if omega <= 0:
        raise Inapplicable("the law needs α + β > 1")
    return log_scale + math.lgamma(omega) + log_transition(omega, z)


def gradient_descent(omega: float, momentum: float = 0.0) -> Asymptote:
    """A constant momentum m only lengthens the step, to γ/(1 − m)."""
    return Asymptote(omega, math.lgamma(omega) + omega * math.log((1 - momentum) / 2))


def nesterov(omega: float, r: float) -> Asymptote:
    rho, lgamma = r / 2, math.lgamma
    border = abs(omega - rho) < BORDER_WIDTH - 1e-9
    exponent = min(2 * omega, omega + rho)
    if border:
        return Asymptote(exponent, border=True)
    if omega < rho:
        ratio = lgamma(omega) + lgamma(2 * rho - 2 * omega) - lgamma(2 * rho - omega)
        factor = 2 * omega * LOG_2 + ratio - 2 * lgamma(rho + 0.5 - omega)
    else:
        factor = (2 * rho - 1) * LOG_2 + lgamma(omega - rho) - math.log(math.pi)
    return Asymptote(exponent, factor + 2 * lgamma(rho + 0.5))


def heavy_ball(omega: float, r: float) -> Asymptote:
    """While the slow modes dominate, they follow Nesterov's Bessel function, constant and all."""
    if r != 3:
        raise Inapplicable("heavy ball's law is known for r = 3 only")
    slow = nesterov(omega, r)
    return slow if omega < r / 2 else Asymptote(r, border=slow.border)


def averaging(omega: float) -> Asymptote:
    """Past ω = 2 the constant is a sum over the spectrum, which `bounds.laws` supplies."""
    border = abs(omega - 2) < BORDER_WIDTH - 1e-9
    if border or omega > 2:
        return Asymptote(min(omega, 2), border=border)
    # Γ(ω−2) (2^(2−ω) − 2), written so that the pole at ω = 1 cancels.
    shift = omega - 1
    quotient = -math.expm1(-shift * LOG_2) / shift if shift else LOG_2
    return Asymptote(omega, math.lgamma(omega) + math.log(2 * quotient / (2 - omega)))


def stochastic(omega: float, alpha: float, feedback: float) -> Asymptote:
    """Noise-free SGD, whose sampling noise returns a share U = `feedback` of the gap to it."""
    ceiling = 2 - 1 / alpha
    border = abs(omega - ceiling) < BORDER_WIDTH - 1e-9
    if border or omega > ceiling:
        return Asymptote(min(omega, ceiling), border=border)
    return Asymptote(omega, math.lgamma(omega) - omega * LOG_2 - math.log1p(-feedback))
