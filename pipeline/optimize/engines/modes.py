"""Any deterministic update on a spectrum, step by step.

The state is x = δ√(h/2) over a common scale, so that the gap is scale² Σx² however small it gets.
Modes that have died out are dropped from the front, which saves their work and avoids denormals.
"""

import math

import numpy as np

from pipeline.numerics import LOG_2, Floats, exp, log, log_sum
from pipeline.optimize.engines.compiling import REORDERED, chunks, compiled
from pipeline.optimize.update import Output, Search, Update
from pipeline.records import Spectrum, Trajectory

_DEAD = 1e-26  # a share of the gap that no later step can bring back
_UNDERFLOWING = 1e-200
_TIDY_EVERY = 16  # steps


def run(spectrum: Spectrum, update: Update, steps: Floats, output: Output) -> Trajectory:
    curvature = exp(spectrum.log_curvature)
    log_scale = float(log_sum(spectrum.log_energy)) / 2
    position = exp(spectrum.log_energy / 2 - log_scale)
    velocity, weighted = np.zeros_like(position), np.zeros_like(position)
    # What the loop carries over: the first live mode, the log of the scale relative to the start,
    # the last searched step, Σγ_t, and the logs of the least gap and of the gaps' running sum.
    carry = np.array([0.0, 0.0, update.step / 2, 0.0, 0.0, -math.inf])
    log_gaps, log_means, log_distances = [0.0], [], [spectrum.log_squared_radius / 2]
    for done, until in zip(steps[:-1].astype(int), steps[1:].astype(int), strict=True):
        carry[5] = -math.inf
        for chunk in chunks(done, until, len(position)):
            state = (position, velocity, weighted, carry)
            _advance(curvature, *state, update, output == "average", chunk.start, chunk.stop)
        log_means.append(carry[5] - math.log(until - done))
        if output == "average":
            log_terms = 2 * log(np.abs(weighted) / carry[3])
        else:
            log_terms = 2 * (log(np.abs(position)) + carry[1])
        log_gaps.append(carry[4] if output == "best" else float(log_sum(log_terms)))
        if math.isfinite(log_distances[0]):
            log_distances.append(
                float(log_sum(log_terms + LOG_2 - spectrum.log_curvature)) / 2 + log_scale
            )

    log_gap = np.array(log_gaps) + 2 * log_scale
    companions = {}
    if output != "best" and math.isfinite(log_distances[0]):
        companions["distance"] = np.array(log_distances)
    if output == "last" and (update.r or update.momentum):
        companions["trend"] = _trend(steps, np.array(log_means) + 2 * log_scale)
    diverged = not update.is_stable(spectrum.smoothness, steps[-1]) or not np.all(log_gap < np.inf)
    return Trajectory(steps, log_gap, diverged, companions)


def _trend(steps: Floats, log_means: Floats) -> Floats:
    """The mean gap around each checkpoint, from the means between checkpoints; NaN at the ends."""
    centres = np.log((steps[:-1] + 1 + steps[1:]) / 2)
    return np.asarray(np.interp(log(steps), centres, log_means, left=np.nan, right=np.nan))


@compiled()
def _advance(
    curvature: Floats,
    position: Floats,
    velocity: Floats,
    weighted: Floats,
    carry: Floats,
    update: Update,
    averaging: bool,
    start: int,
    stop: int,
) -> None:
    first, log_scale, searched, step_sum = int(carry[0]), carry[1], carry[2], carry[3]
    gap, least, total = float(np.sum(position**2)), np.inf, 0.0
    for t in range(start, stop):
        h, x, v = curvature[first:], position[first:], velocity[first:]
        step = update.step * t**-update.decay if update.decay else update.step
        if update.search != Search.NONE:
            step = searched = _line_search(h, x, update.search, searched)
        momentum = max(t - 2, 0) / (t + update.r - 2) if update.r and t > 1 else update.momentum
        if averaging:
            step_sum += step
            weight = step * math.exp(log_scale) if log_scale > -200 else 0.0
            _accumulate(weighted[first:], x, weight)
        least = min(least, gap)
        gap = _step(h, x, v, step, momentum, momentum if update.lookahead else 0.0)
        total += gap
        rescale = gap > 1e30 or 0 < gap < 1e-30
        if rescale or t == stop - 1:
            carry[4] = min(carry[4], np.log(least) + 2 * log_scale)
            carry[5] = np.logaddexp(carry[5], np.log(total) + 2 * log_scale)
            least, total = np.inf, 0.0
        if rescale:
            # The velocity counts too: the position alone can be passing through zero.
            size = math.sqrt(gap + np.sum(v**2))
            x /= size
            v /= size
            log_scale, gap = log_scale + math.log(size), gap / size**2
        if t % _TIDY_EVERY == 0:
            longest = np.inf if update.search != Search.NONE else step
            first += _drop_dead(h, x, v, gap, longest)
    carry[0], carry[1], carry[2], carry[3] = first, log_scale, searched, step_sum


@compiled(fastmath=REORDERED)
def _step(h: Floats, x: Floats, v: Floats, step: float, momentum: float, ahead: float) -> float:
    gap = 0.0
    for i in range(len(x)):
        v[i] = momentum * v[i] - step * h[i] * (x[i] + ahead * v[i])
        x[i] += v[i]
        gap += x[i] * x[i]
    return gap


@compiled(fastmath=REORDERED)
def _accumulate(total: Floats, x: Floats, weight: float) -> None:
    for i in range(len(x)):
        total[i] += weight * x[i]


@compiled(fastmath=REORDERED)
def _line_search(h: Floats, x: Floats, search: Search, last_step: float) -> float:
    slope = bend = 0.0
    for i in range(len(x)):
        relative = h[i] / h[0]
        slope += relative * x[i] * x[i]
        bend += (relative * x[i]) ** 2
    if bend == 0:
        return last_step
    exact = float(slope / bend / h[0])
    if search == Search.EXACT:
        return exact
    step = 2 * last_step
    while step > exact:  # on a quadratic, this is the test of sufficient decrease
        step /= 2
    return step


@compiled()
def _drop_dead(h: Floats, x: Floats, v: Floats, gap: float, longest_step: float) -> int:
    """Zero the leading modes that no longer count, and return their number."""
    for i in range(len(x) - 1):
        rate = longest_step * h[i]
        # A mode that can overshoot may grow again, so it stays for as long as it can be held.
        threshold = gap * (_DEAD if rate <= 1 else _UNDERFLOWING)
        if x[i] ** 2 >= threshold or v[i] ** 2 >= threshold * min(rate, 1):
            break
        x[i] = v[i] = 0.0
    else:
        i = len(x) - 1
    if longest_step * h[i] > 1:  # it holds up the front: clear what would underflow behind it
        for j in range(i + 1, len(x)):
            if abs(x[j]) + abs(v[j]) < 1e-120:
                x[j] = v[j] = 0.0
    return i
