"""SGD's exact expected loss on least squares with Gaussian features, with no sampling.

With m_i = E δ_i², batch size b and label noise s, a step does

    m_i ← ((1 − γh_i)² + γ²σ_i²/b) m_i + (γ²/b) σ_i (Σ_j σ_j m_j + s²)

The ridge adds its exact gradient λδ, so h = σ + λ damps a mode while only σ is sampled.
"""

import math

import numpy as np

from pipeline.numerics import Floats, exp, log, log_sum
from pipeline.optimize.engines.compiling import REORDERED, chunks, compiled
from pipeline.optimize.update import Output, Update
from pipeline.records import Spectrum, Trajectory


def run(
    spectrum: Spectrum, update: Update, steps: Floats, output: Output, batch_size: int, noise: float
) -> Trajectory:
    log_start = float(log_sum(spectrum.log_energy))
    curvature, eigenvalue = exp(spectrum.log_curvature), exp(spectrum.log_eigenvalue)
    trace = exp(spectrum.log_multiplicity + spectrum.log_eigenvalue)
    if not np.all(np.isfinite(trace)):
        warning = (
            "with alpha ≤ 1 at dim=inf a sample has infinite length, and SGD diverges at any step: "
            "raise alpha, or give a finite dim"
        )
        return Trajectory(steps[:1], np.array([log_start]), diverged=True, warnings=(warning,))
    sampled_share = eigenvalue / curvature if spectrum.ridge else np.ones_like(curvature)
    modes = np.stack([curvature, eigenvalue, trace * curvature / 2, 2 * sampled_share])
    # In units of the gap: E δ², E δ·Σγδ and E (Σγδ)²; the last two serve the average.
    moments = np.zeros((3, len(curvature)))
    moments[0] = exp(spectrum.log_energy - log_start)
    carry = np.zeros(2)  # the log of the scale, and Σγ_t
    variance, averaging = noise**2 * math.exp(-log_start), output == "average"
    log_gaps = [0.0]
    for done, until in zip(steps[:-1].astype(int), steps[1:].astype(int), strict=True):
        for chunk in chunks(done, until, len(curvature)):
            settings = (update, batch_size, variance, averaging)
            _advance(modes, moments, carry, *settings, chunk.start, chunk.stop)
        gap = moments[2].sum() / carry[1] ** 2 if averaging else moments[0].sum()
        log_gaps.append(float(log(gap)) + carry[0])
    still_growing = log_gaps[-1] > max(log_gaps[-2], math.log(1e6 * (1 + variance)))
    return Trajectory(steps, np.array(log_gaps) + log_start, still_growing)


@compiled(fastmath=REORDERED)
def _advance(
    modes: Floats,
    moments: Floats,
    carry: Floats,
    update: Update,
    batch_size: int,
    variance: float,
    averaging: bool,
    start: int,
    stop: int,
) -> None:
    curvature, eigenvalue, intake, outflow = modes[0], modes[1], modes[2], modes[3]
    energy, cross, summed = moments[0], moments[1], moments[2]
    residual = np.sum(outflow * energy)
    noise = variance * math.exp(-carry[0]) if variance else 0.0
    for t in range(start, stop):
        step = update.step * t**-update.decay if update.decay else update.step
        if averaging:
            carry[1] += step
            for i in range(len(energy)):
                summed[i] += step * (2 * cross[i] + step * energy[i])
                cross[i] = (cross[i] + step * energy[i]) * (1 - step * curvature[i])
        spread = step**2 / batch_size
        forcing, residual = spread * (residual + noise), 0.0
        for i in range(len(energy)):
            kept = (1 - step * curvature[i]) ** 2 + spread * eigenvalue[i] ** 2
            energy[i] = kept * energy[i] + forcing * intake[i] + 1e-250  # never a denormal
            residual += outflow[i] * energy[i]
        if residual > 1e30 or (residual < 1e-30 and not averaging and not variance):
            size = np.sum(energy)
            moments /= size
            residual, noise = residual / size, noise / size
            carry[0] += math.log(size)
