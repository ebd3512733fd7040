"""The iterations of Nesterov's method, with γ = 1/h₁ and momentum (k − 1)/(k + 2).

Its gap ripples, so the count is the first step at or below the goal, and cannot be bisected for.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.special import j1

from pipeline.numerics import Floats, log, log_sum
from pipeline.records import Spectrum

_MAX_STEPS = 200_000  # that are taken one by one: about a second
_MAX_WORK = 3 * 10**8  # steps times modes
_SCAN_SPAN = 1.1  # further on, each stretch of this ratio is looked at in a few places
_SCAN_POINTS = 256
_SCAN_WORK = 10**6


def count(spectrum: Spectrum, epsilon: float) -> tuple[int, bool]:
    """The first k with a_k ≤ ε a₀, and whether every step up to it was looked at."""
    rates, shares = _modes(spectrum)
    affordable = _affordable(len(rates))
    for step, gap in enumerate(islice(_gaps(rates, shares), affordable), 1):
        if gap <= epsilon:
            return step, True
    # Many modes cost more to sum, but their ripples cancel, so a coarser scan finds the crossing.
    points = min(max(_SCAN_WORK // len(rates), 3), _SCAN_POINTS)
    low, high = float(affordable), affordable * _SCAN_SPAN
    while True:
        steps = np.linspace(low, high, points).round()
        below = np.flatnonzero(_late_gaps(rates, shares, steps[1:]) <= epsilon)
        if not len(below):
            low, high = steps[-1], steps[-1] * _SCAN_SPAN
            continue
        low, high = steps[below[0]], steps[below[0] + 1]
        if high - low <= max(1, 1e-12 * high):
            return int(high), False


def relative_gap(spectrum: Spectrum, steps: Floats) -> Floats:
    """log(a_k/a₀) at increasing steps, to the accuracy of a figure."""
    rates, shares = _modes(spectrum)
    last = int(min(steps[-1], 1000, _affordable(len(rates))))
    early = np.array([1.0, *islice(_gaps(rates, shares), last)])
    late = _late_gaps(rates, shares, steps[steps > last])
    return log(np.concatenate([early[steps[steps <= last].astype(int)], late]))


def _modes(spectrum: Spectrum) -> tuple[Floats, Floats]:
    """Each mode's γh, and its share of the initial gap."""
    rates = np.exp(spectrum.log_curvature - spectrum.log_curvature[0])
    return rates, np.exp(spectrum.log_energy - log_sum(spectrum.log_energy))


def _affordable(modes: int) -> int:
    return min(_MAX_STEPS, max(_MAX_WORK // modes, 100))


def _gaps(rates: Floats, shares: Floats) -> Iterator[float]:
    """a_k/a₀ for k = 1, 2, …"""
    error, velocity = np.sqrt(shares), np.zeros_like(shares)
    step = 0
    while True:
        velocity *= max(step - 1, 0) / (step + 2)
        velocity -= rates * (error + velocity)
        error += velocity
        step += 1
        yield float(error @ error)
        if step % 64 == 0:  # modes that have died out would slow the rest down as denormals
            alive = np.abs(error) + np.abs(velocity) > 1e-40
            rates, error, velocity = rates[alive], error[alive], velocity[alive]


def _late_gaps(rates: Floats, shares: Floats, steps: Floats) -> Floats:
    """A mode's error is cos^(k+1) φ times a Gegenbauer polynomial of cos φ, where sin² φ = γh.

    For large k that polynomial is 2 J₁(x)/x · (φ/sin φ)^(3/2) at x = (k + ½) φ.
    """
    if not len(steps):
        return steps
    alive = rates < min(100 / steps[0], 1 - 1e-9)
    rates, shares = rates[alive], shares[alive]
    angles, log_cosines = np.arcsin(np.sqrt(rates)), np.log1p(-rates)
    shares = shares * (angles / np.sqrt(rates)) ** 3

    def at(step: float) -> float:
        phases = (step + 0.5) * angles
        return float(shares @ (np.exp((step + 1) * log_cosines) * (2 * j1(phases) / phases) ** 2))

    return np.array([at(step) for step in steps])
