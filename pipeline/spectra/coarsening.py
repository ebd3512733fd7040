"""A spectrum with fewer atoms, on which a method takes nearly the same number of steps."""

import math

import numpy as np

from pipeline.numerics import log
from pipeline.records import Spectrum

FINE = 10_000  # With this many atoms, neighbours differ by less than 1% in curvature.


def coarsened(spectrum: Spectrum, atoms: int = FINE, scale: float = 1.0) -> Spectrum:
    """Curvatures in units of L + λ, with neighbours merged. `scale` raises all but the top ones."""
    logs = np.minimum(spectrum.log_curvature - spectrum.log_curvature[0] + math.log(scale), 0)
    shares = np.exp(spectrum.log_energy - spectrum.log_initial_gap)
    if len(logs) > atoms:
        # Modes that are too slow to move within any count here need no bins of their own.
        lowest = max(logs[-1], -70.0) - 1e-9
        bins = (atoms * np.maximum(logs, lowest) / lowest).astype(int)
        totals = np.bincount(bins, shares)
        logs = np.bincount(bins, shares * logs)[totals > 0] / totals[totals > 0]
        shares = totals[totals > 0]
    return Spectrum.of_logarithms(np.append(0, logs), log(np.append(0, shares)))
