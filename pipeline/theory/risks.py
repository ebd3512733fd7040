"""What a method's test risk is set beside: that of ridge regression, and the classical variance."""

import math

import numpy as np

from pipeline.numerics import Floats, exp, log
from pipeline.records import Floor, HeldOut, Spectrum


def log_ridge_risk(spectrum: Spectrum, ridges: Floats) -> Floats:
    """The risk of the estimator that minimizes the training loss with each of these ridges."""
    risk = spectrum.risk
    assert not isinstance(risk, Floor | None), "a ridge only helps on a finite sample"
    if isinstance(risk, HeldOut):
        return log(risk.of_shares(_shares(spectrum, ridges)))
    return log(risk.of_ridges(ridges))


def log_variance(spectrum: Spectrum, ridges: Floats) -> Floats:
    """σ²d/n, with the effective dimension d = Σ h/(h + λ), and halved as every risk here is."""
    dimensions = _shares(spectrum, ridges) @ exp(spectrum.log_multiplicity)
    return log(dimensions) + 2 * math.log(spectrum.noise) - math.log(2 * spectrum.sampled_from[0])


def _shares(spectrum: Spectrum, ridges: Floats) -> Floats:
    eigenvalues = exp(spectrum.log_eigenvalue)
    return np.asarray(eigenvalues / (eigenvalues + ridges[:, None]))
