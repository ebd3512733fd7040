"""A run against the asymptotic law of its method, constant included."""

import math

import numpy as np

from pipeline.bounds.run import Run
from pipeline.numerics import log_sum
from pipeline.records import Comparison, Inapplicable, Spectrum, SpectrumFit
from pipeline.theory.laws import Asymptote, PowerLaws, gradient_descent_gap


def measured_laws(spectrum: Spectrum, fit: SpectrumFit) -> PowerLaws:
    """The power laws that stage 1 measured, for a problem that has no exact ones."""
    if fit.objection or fit.kappa is None or fit.log_target is None:
        raise Inapplicable(fit.objection or "the target follows no power law")
    beta = fit.kappa.value - fit.alpha.value
    return PowerLaws(fit.alpha.value, beta, fit.log_top, fit.log_target, spectrum.dim)


def gradient_descent(run: Run, laws: PowerLaws) -> Comparison:
    """The only law that is known with a ridge, and in finite dimension."""
    if run.step * run.instance.smoothness >= 2 - 1e-12:
        raise Inapplicable("it needs step_size < 2")
    return run.against(gradient_descent_gap(laws, run.step, run.instance.ridge, run.steps))


def power_law(run: Run, laws: PowerLaws, asymptote: Asymptote) -> Comparison:
    if laws.dim < math.inf:
        raise Inapplicable("the constant of this method's law is known at dim=inf only")
    if asymptote.border:
        raise Inapplicable("ω is near a border between two regimes, where a factor log k appears")
    if asymptote.log_factor is None:
        raise Inapplicable("only the exponent is known in this regime")
    log_constant = laws.log_constant(run.step) + asymptote.log_factor
    return run.against(log_constant - asymptote.exponent * np.log(run.steps))


def saturated_average(run: Run, spectrum: Spectrum) -> Comparison:
    """Past ω = 2 the average is held back by its first iterates: Σ δ²/(2γ²h) · k^−2."""
    log_constant = log_sum(spectrum.log_energy - 2 * (spectrum.log_curvature + math.log(run.step)))
    return run.against(log_constant - 2 * np.log(run.steps))
