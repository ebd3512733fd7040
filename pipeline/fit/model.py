"""The model A k^−ω · cutoff(k/k_c), and its least-squares fit in logarithms."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import leastsq

from pipeline.numerics import Floats
from pipeline.records import Cutoff
from pipeline.theory.special import log_transition, log_truncated

_EXPONENT_RANGE = {Cutoff.RIDGE: (1e-3, 2e3), Cutoff.SIZE: (-50.0, 2e3)}
_LOG_KNEE_RANGE = (-10.0, 40.0)  # of the knee over the last step


@dataclass(frozen=True)
class Model:
    log_amplitude: float
    exponent: float
    cutoff: Cutoff = Cutoff.NONE
    knee: float = math.inf

    def log_value(self, steps: Floats) -> Floats:
        power_law = self.log_amplitude - self.exponent * np.log(steps)
        if self.cutoff is Cutoff.NONE:
            return power_law
        if self.cutoff is Cutoff.RIDGE:
            return power_law + log_transition(self.exponent, steps / self.knee)
        # Γ(ω) is divided out only where it is finite: Zipf spectra have ω ≤ 0.
        log_norm = math.lgamma(self.exponent) if self.exponent > 0 else 0.0
        return power_law + log_truncated(self.exponent, steps / self.knee) - log_norm


@dataclass(frozen=True)
class Fitted:
    model: Model
    residual: float  # root mean square, in logarithms
    # The standard errors of ω and of log k_c, per unit of independent noise in each residual.
    sensitivity: tuple[float, float]


def fit_model(
    steps: Floats, log_values: Floats, cutoff: Cutoff, start: Model | None = None
) -> Fitted:
    """Fit one shape, from `start` or from a guess read off the curve's slopes."""
    if cutoff is Cutoff.NONE:
        centred = np.log(steps) - np.log(steps).mean()
        exponent = -float(centred @ log_values / (centred @ centred))
        sensitivity = (1 / float(np.linalg.norm(centred)), math.inf)
        return _with_amplitude(Model(0.0, exponent), steps, log_values, sensitivity)

    def model(parameters: Floats) -> Model:
        (low, high), (nearest, farthest) = _EXPONENT_RANGE[cutoff], _LOG_KNEE_RANGE
        knee = steps[-1] * math.exp(min(max(parameters[1], nearest), farthest))
        return Model(0.0, min(max(float(parameters[0]), low), high), cutoff, float(knee))

    def residuals(parameters: Floats) -> Floats:
        difference = log_values - model(parameters).log_value(steps)
        return np.asarray(difference - difference.mean())  # the best amplitude is their mean

    start = start or _guess(steps, log_values)
    initial = np.array([start.exponent, math.log(start.knee / steps[-1])])
    best, covariance, *_ = leastsq(
        residuals, initial, full_output=True, factor=1, diag=[1, 1], ftol=1e-6, maxfev=60
    )
    errors = np.full(2, math.inf) if covariance is None else np.sqrt(np.abs(np.diag(covariance)))
    return _with_amplitude(model(best), steps, log_values, (float(errors[0]), float(errors[1])))


def _guess(steps: Floats, log_values: Floats) -> Model:
    """The slope starts near ω, and has grown by about k/k_c at the end."""
    span, log_steps = max(len(steps) // 8, 1), np.log(steps)
    early = (log_values[0] - log_values[span]) / (log_steps[span] - log_steps[0])
    late = (log_values[-1 - span] - log_values[-1]) / (log_steps[-1] - log_steps[-1 - span])
    return Model(0.0, max(float(early), 0.02), knee=float(steps[-1] / max(late - early, 1e-6)))


def _with_amplitude(
    shape: Model, steps: Floats, log_values: Floats, sensitivity: tuple[float, float]
) -> Fitted:
    difference = log_values - shape.log_value(steps)
    model = Model(float(difference.mean()), shape.exponent, shape.cutoff, shape.knee)
    return Fitted(model, float(difference.std()), sensitivity)
