"""SGD's exact expected loss on least squares with Gaussian features, with no sampling.

With m_i = E δ_i², batch size b and label noise s, a step does

    m_i ← ((1 − γh_i)² + γ²σ_i²/b) m_i + (γ²/b) σ_i (Σ_j σ_j m_j + s²)

The ridge adds its exact gradient λδ, so h = σ + λ damps a mode while only σ is sampled.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipeline.engines.compiling import REORDERED, compiled
from pipeline.numerics import Floats, exp, log
from pipeline.records import Recurrence, Spectrum, Trajectory

_INFINITE_TRACE = (
    "with alpha ≤ 1 at dim=inf a sample has infinite length, and SGD diverges at any step: "
    "raise alpha, or give a finite dim"
)


class _Features(NamedTuple):
    curvature: Floats
    eigenvalue: Floats
    intake: Floats  # An atom's gap gains this much from a unit of the gradient's noise.
    outflow: Floats  # A unit of its gap adds this much to the squared residual of a sample.
    batch_size: int
    noise_variance: float


def run(spectrum: Spectrum, recurrence: Recurrence, steps: Floats) -> Trajectory:
    assert recurrence.sampling
    log_start = spectrum.log_initial_gap
    curvature, eigenvalue = exp(spectrum.log_curvature), exp(spectrum.log_eigenvalue)
    trace = exp(spectrum.log_multiplicity + spectrum.log_eigenvalue)
    if not np.all(np.isfinite(trace)):
        return Trajectory(steps[:1], np.array([log_start]), True, warnings=(_INFINITE_TRACE,))
    outflow = 2 * (eigenvalue / curvature if spectrum.ridge else np.ones_like(curvature))
    batch_size = recurrence.sampling.batch_size
    variance = recurrence.sampling.noise**2 * math.exp(-log_start)
    model = _Features(curvature, eigenvalue, trace * curvature / 2, outflow, batch_size, variance)
    # The rows are E δ², E δ·Σγδ and E (Σγδ)² in units of the gap. The last two give the average.
    moments = np.zeros((3, len(curvature)))
    moments[0] = exp(spectrum.log_energy - log_start)
    averaging, log_scale, step_sum, log_gaps = recurrence.output == "average", 0.0, 0.0, [0.0]
    for done, until in pairwise(steps):
        for block in recurrence.blocks(done, until, len(curvature)):
            log_scale = _advance(model, moments, log_scale, block.steps, averaging)
            step_sum += block.steps.sum()
        gap = moments[2].sum() / step_sum**2 if averaging else moments[0].sum()
        log_gaps.append(float(log(gap)) + log_scale)
    still_growing = log_gaps[-1] > max(log_gaps[-2], math.log(1e6 * (1 + variance)))
    return Trajectory(steps, np.array(log_gaps) + log_start, still_growing)


@compiled(fastmath=REORDERED)
def _advance(
    model: _Features, moments: Floats, log_scale: float, steps: Floats, averaging: bool
) -> float:
    """Take the steps, and return the logarithm of the scale that the moments are kept over."""
    curvature, eigenvalue, intake, outflow, batch_size, variance = model
    energy, cross, summed = moments[0], moments[1], moments[2]
    residual = np.sum(outflow * energy)
    noise = variance * math.exp(-log_scale) if variance else 0.0
    for step in steps:
        if averaging:
            for i in range(len(energy)):
                summed[i] += step * (2 * cross[i] + step * energy[i])
                cross[i] = (cross[i] + step * energy[i]) * (1 - step * curvature[i])
        spread = step**2 / batch_size
        forcing, residual = spread * (residual + noise), 0.0
        for i in range(len(energy)):
            kept = (1 - step * curvature[i]) ** 2 + spread * eigenvalue[i] ** 2
            energy[i] = kept * energy[i] + forcing * intake[i] + 1e-250  # Denormals are slow.
            residual += outflow[i] * energy[i]
        if residual > 1e30 or (residual < 1e-30 and not averaging and not variance):
            size = np.sum(energy)
            moments /= size
            residual, noise = residual / size, noise / size
            log_scale += math.log(size)
    return log_scale
