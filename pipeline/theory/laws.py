"""Each method's asymptotic law on a power-law spectrum. docs/theory.md has their regimes."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from math import lgamma
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pipeline.numerics import LOG_2, Floats, log_sum
from pipeline.records import Inapplicable, Spectrum
from pipeline.theory.constants import Constants, PowerLaws
from pipeline.theory.special import log_transition, log_truncated

_BORDER_WIDTH = 0.5 - 1e-9  # Nearer than this to a change of regime, both regimes show in a fit.


class Asymptote(NamedTuple):
    """a_k ≈ factor · C · k^−exponent, with no ridge and in infinite dimension."""

    exponent: float
    log_factor: float | None = None  # It is None where only the exponent is known.
    border: bool = False


@dataclass(frozen=True)
class Law:
    """What theory predicts of a method. A result stores its law, so analyses can ask it too."""

    name: ClassVar[str] = "none"
    formula: ClassVar[str] = ""
    source: ClassVar[str] = "derived for this project, and checked numerically"
    # The iterations to a fixed accuracy grow as this power of L/μ.
    condition_exponent: ClassVar[float | None] = None
    # The method converges if and only if step_size is below this.
    stability_limit: ClassVar[float | None] = None
    has_transition: ClassVar[bool] = False

    @property
    def memory(self) -> float:
        """The number of steps that the method takes to reach its pace."""
        return 1.0

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        """The method's own power law, where gradient descent's exponent is `omega`."""
        raise Inapplicable("no law is known for this method")

    def require(self, constants: Constants, omega: float) -> None:
        """Raise `Inapplicable` if the law does not speak of such a run."""
        if omega <= 0:
            raise Inapplicable("the law needs α + β > 1")
        self.asymptote(omega, 2.0)
        if constants.problem.ridge:
            raise Inapplicable("no law is known for this method with a ridge")

    def log_value(self, constants: Constants, laws: PowerLaws, steps: Floats) -> Floats:
        self.require(constants, laws.exponent)
        exponent, log_factor, border = self.asymptote(laws.exponent, laws.alpha)
        if laws.dim < math.inf:
            raise Inapplicable("the constant of this method's law is known at dim=inf only")
        if border:
            raise Inapplicable("ω is near a border between two regimes, where log k appears")
        if log_factor is None:
            raise Inapplicable("only the exponent is known in this regime")
        return np.asarray(laws.log_constant(constants.step) + log_factor - exponent * np.log(steps))

    def log_shrinkage(self, rates: Floats, step: float) -> Floats:
        """The factor on the gap of a mode with γh = `rates`, after a large number of steps."""
        raise Inapplicable("no closed form is known for this method")

    def stored(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}


@dataclass(frozen=True)
class DescentLaw(Law):
    name = "descent"
    formula = "C Γ(ω) (2k)^−ω c(2γλk)"
    source = "Bach, Scaling laws of optimization"
    condition_exponent = 1.0
    stability_limit = 2.0
    has_transition = True

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        return Asymptote(omega, lgamma(omega) - omega * LOG_2)

    def require(self, constants: Constants, omega: float) -> None:
        if constants.step_size >= 2 - 1e-12:
            raise Inapplicable("it needs step_size < 2")
        if omega <= 0:
            raise Inapplicable("there is no power law unless α + β > 1")

    def log_value(self, constants: Constants, laws: PowerLaws, steps: Floats) -> Floats:
        """At a finite d this is the incomplete form of the same integral, for any ω."""
        omega, step = laws.exponent, constants.step
        log_last_rate = math.log(2 * step) + laws.log_top - laws.alpha * math.log(laws.dim)
        self.require(constants, 1.0 if log_last_rate > -600 else omega)
        z = 2 * step * constants.problem.ridge * steps
        log_scale = laws.log_constant(step) - omega * np.log(2 * steps)
        if log_last_rate > -600:
            return log_scale + log_truncated(omega, steps * math.exp(log_last_rate), z)
        return log_scale + lgamma(omega) + log_transition(omega, z)


@dataclass(frozen=True)
class ConstantMomentumLaw(Law):
    name = "constant_momentum"
    formula = "gradient descent's, with the step γ/(1 − m)"

    momentum: float

    @property
    def memory(self) -> float:
        return 1 / (1 - self.momentum)

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        return Asymptote(omega, lgamma(omega) - omega * math.log(2 * self.memory))


@dataclass(frozen=True)
class TunedMomentumLaw(Law):
    name = "tuned_momentum"
    formula = "√(L/μ) log(1/ε) iterations"
    source = "PEPit's examples"
    condition_exponent = 0.5


@dataclass(frozen=True)
class NesterovLaw(Law):
    name = "nesterov"
    formula = "k^−min(2ω, ω + r/2)"

    r: float

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        rho = self.r / 2
        exponent = min(2 * omega, omega + rho)
        if abs(omega - rho) < _BORDER_WIDTH:
            return Asymptote(exponent, border=True)
        if omega < rho:
            ratio = lgamma(omega) + lgamma(2 * rho - 2 * omega) - lgamma(2 * rho - omega)
            factor = 2 * omega * LOG_2 + ratio - 2 * lgamma(rho + 0.5 - omega)
        else:
            factor = (2 * rho - 1) * LOG_2 + lgamma(omega - rho) - math.log(math.pi)
        return Asymptote(exponent, factor + 2 * lgamma(rho + 0.5))

    def log_shrinkage(self, rates: Floats, step: float) -> Floats:
        """With γh = sin² φ, it is cos^(k+1) φ times a Gegenbauer polynomial, squared."""
        from scipy.special import jv

        angles, rho = np.arcsin(np.sqrt(rates)), self.r / 2
        phases, order = (step + rho - 1) * angles, rho - 0.5
        bessel = math.gamma(order + 1) * (2 / phases) ** order * jv(order, phases)
        log_envelope = (step + 1) * np.log1p(-rates) + self.r * np.log(angles / np.sqrt(rates))
        return np.asarray(log_envelope + 2 * np.log(np.abs(bessel) + 1e-300))


@dataclass(frozen=True)
class HeavyBallLaw(Law):
    name = "heavy_ball"
    formula = "k^−min(2ω, r)"

    r: float

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        """While the slow modes dominate, they follow Nesterov's law, constant and all."""
        if self.r != 3:
            raise Inapplicable("heavy ball's law is known for r = 3 only")
        slow = NesterovLaw(self.r).asymptote(omega, alpha)
        return slow if omega < self.r / 2 else Asymptote(self.r, border=slow.border)


@dataclass(frozen=True)
class AveragingLaw(Law):
    name = "averaging"
    formula = "k^−min(ω, 2)"

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        border = abs(omega - 2) < _BORDER_WIDTH
        if border or omega > 2:
            return Asymptote(min(omega, 2), border=border)
        # The factor is Γ(ω−2) (2^(2−ω) − 2), written so that the pole at ω = 1 cancels.
        shift = omega - 1
        quotient = -math.expm1(-shift * LOG_2) / shift if shift else LOG_2
        return Asymptote(omega, lgamma(omega) + math.log(2 * quotient / (2 - omega)))

    def log_value(self, constants: Constants, laws: PowerLaws, steps: Floats) -> Floats:
        """Past ω = 2 the first iterates hold the average back, at Σ δ²/(2γ²h) · k^−2."""
        spectrum = constants.problem
        if laws.exponent - 2 < _BORDER_WIDTH or not isinstance(spectrum, Spectrum):
            return super().log_value(constants, laws, steps)
        self.require(constants, laws.exponent)
        log_constant = log_sum(spectrum.log_energy - 2 * spectrum.log_curvature)
        return np.asarray(log_constant - 2 * np.log(constants.step * steps))


@dataclass(frozen=True)
class StochasticLaw(Law):
    """SGD without label noise, whose sampling noise feeds a share U of the gap back into it."""

    name = "stochastic"
    formula = "k^−min(ω, 2 − 1/α)"

    feedback: float

    def asymptote(self, omega: float, alpha: float) -> Asymptote:
        if alpha <= 1:
            raise Inapplicable("SGD's law needs α > 1")
        ceiling = 2 - 1 / alpha
        border = abs(omega - ceiling) < _BORDER_WIDTH
        if border or omega > ceiling:
            return Asymptote(min(omega, ceiling), border=border)
        return Asymptote(omega, lgamma(omega) - omega * LOG_2 - math.log1p(-self.feedback))


def restore(stored: Mapping[str, Any]) -> Law:
    """The inverse of `Law.stored`."""
    kinds = {kind.name: kind for kind in Law.__subclasses__()}
    parameters = {key: value for key, value in stored.items() if key != "name"}
    return kinds.get(stored.get("name", ""), Law)(**parameters)
