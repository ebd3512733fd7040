"""The classical variance of least squares, which a test risk is set beside."""

import math

from pipeline.numerics import Floats, exp, log
from pipeline.records import Spectrum


def log_variance(spectrum: Spectrum, ridges: Floats) -> Floats:
    """σ²d/n, with the effective dimension d = Σ h/(h + λ), and halved as every risk here is."""
    eigenvalues = exp(spectrum.log_eigenvalue)
    dimensions = eigenvalues / (eigenvalues + ridges[:, None]) @ exp(spectrum.log_multiplicity)
    return log(dimensions) + 2 * math.log(spectrum.noise) - math.log(2 * spectrum.sampled_from[0])
