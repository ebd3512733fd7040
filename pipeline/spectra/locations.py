"""The modes that a deterministic equivalent expects: one eigenvalue and one target for each rank.

The spectrum that is seen has a density. An eigenvalue h has a κ in the upper half-plane with
x(κ) = −h, and these κ form a curve that has one point above each real part (Biane's
parametrization). The rank and the target's density are explicit along that curve.

The first modes are narrow peaks of the density, so each is integrated around its peak. The later
ones are smooth in the rank, and are interpolated between a few hundred points of the curve.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.optimize.elementwise import find_root

from pipeline.numerics import Complexes, Floats, gauss_rule
from pipeline.spectra.equivalent import Equivalent
from pipeline.spectra.sums import PowerSums

PEAKS = 32  # This many modes are integrated one by one.
_LAST_SHARE = 1e-6  # This share of the ranks, at the lower edge, all get the same mode.
_TINY = 1e-300

# Given x, κ and Σ t_i/(σ_i + κ), this gives Σ t̂/(ĥ + x) over the modes that are seen.
Transform: TypeAlias = Callable[[Complexes, Complexes, Complexes], Complexes]


class _Modes(NamedTuple):
    rank: Floats
    eigenvalue: Floats
    target: Floats


class Locations:
    """The eigenvalues and the targets as functions of the rank, from 1 to min(N, dim)."""

    def __init__(self, equivalent: Equivalent, transform: Transform) -> None:
        self.count = min(equivalent.size, equivalent.dim)
        modes, self._spreads = _peaks(_Curve(equivalent.sums(), equivalent.size), transform)
        if self.count > PEAKS:
            later = _bulk(_Curve(equivalent.sums(listed=10), equivalent.size), transform)
            modes = _Modes(*map(np.append, modes, later))
        self._nodes = self._position(modes.rank)
        self._values = np.log(np.maximum([modes.eigenvalue, modes.target], _TINY))

    def log_modes(self, log_rank: Floats) -> tuple[Floats, Floats]:
        """The logarithms of the eigenvalue and of the target at each rank."""
        position = self._position(np.clip(np.exp(log_rank), 1, self.count))
        if self.count == 1:
            return self._values[0] + 0 * position, self._values[1] + 0 * position
        spline = CubicSpline(self._nodes, self._values, axis=1)
        log_eigenvalue, log_target = spline(np.minimum(position, self._nodes[-1]))
        return log_eigenvalue, log_target

    def spread(self, log_rank: Floats) -> Floats:
        """The standard deviation of each of the first peaks, over its mean."""
        ranks = np.arange(1.0, len(self._spreads) + 1)
        return np.interp(np.exp(log_rank) - 1e-9, ranks, self._spreads, right=0.0)

    def _position(self, rank: Floats) -> Floats:
        """It is the log rank at first, and stretches the last ranks, where the edge bends."""
        return np.asarray(np.log(rank) - np.log(self.count + 0.5 - rank))


@dataclass(frozen=True, eq=False)
class _Curve:
    """The κ with a real x. Its parameter is the logarithm of the distance in Re κ from its end."""

    sums: PowerSums
    size: int

    @cached_property
    def count(self) -> float:
        return min(self.size, self.sums.dim)

    @cached_property
    def end(self) -> float:
        """The real κ at the lower edge of the spectrum."""
        sums, last = self.sums, self.sums.dim + 0.5 * (self.sums.dim > self.sums.listed)
        least = math.pow(last, -sums.alpha)

        def excess(log_distance: float) -> float:
            real = np.array([math.exp(log_distance) - least])
            return float(self._excess(np.array([log_distance - 20]), real)[0])

        nearest = math.log(max(1e-13 * least, math.exp(-sums.alpha * sums.reach)))
        if excess(nearest) <= 0:
            return math.exp(nearest) - least
        return math.exp(brentq(excess, nearest, self.top)) - least

    @cached_property
    def top(self) -> float:
        """A parameter past the upper edge of the spectrum."""
        eigenvalues, traces, _ = self.sums.atoms
        return math.log(2 + 3 * math.sqrt(eigenvalues @ traces / self.size))

    def parameter(self, rank: Floats) -> Floats:
        """Where −Re κ is the population's eigenvalue at this rank."""
        return np.log(np.maximum(rank**-self.sums.alpha + self.end, _TINY))

    def at(self, parameter: Floats) -> Complexes:
        """In a gap of the spectrum κ is real, and a trace of an imaginary part keeps its side."""
        real = self.end - np.exp(parameter)
        lowest = np.log(np.maximum(np.abs(real), np.exp(parameter))) - 34
        found = find_root(
            self._excess, (lowest, self.top), args=(real,), tolerances={"xatol": 1e-9}
        )
        return np.asarray(real + 1j * np.exp(np.where(found.success, found.x, lowest)))

    def above(self, kappa: Complexes) -> Floats:
        """The number of eigenvalues above −x(κ)."""
        freedom = self.sums.at(kappa).freedom
        turned = (self.size * np.abs(np.angle(-kappa)) + freedom.imag) / math.pi
        return np.asarray(turned + self.sums.count_above(kappa, freedom))

    def _excess(self, log_height: Floats, real: Floats) -> Floats:
        """log((1/N) Σ σ²/|σ + κ|²), which vanishes where x is real."""
        kappa = real + 1j * np.exp(log_height)
        total = (kappa * self.sums.at(kappa).freedom).imag / kappa.imag
        return np.asarray(np.log(np.maximum(total / self.size, 1e-30)))


def _peaks(curve: _Curve, transform: Transform) -> tuple[_Modes, Floats]:
    """Each of the first modes has the mass and the mean of the target between two whole ranks."""
    ranks = np.arange(1.0, min(curve.count, PEAKS) + 1)
    edges = np.log(curve.at(np.append(curve.top, _between_peaks(curve, ranks))))
    # The transform is analytic in κ, so the path may arch away from the poles.
    (nodes,), (weights,) = gauss_rule(np.array([math.inf]), 48)
    chord, middle = np.diff(edges)[:, None], (edges[1:] + edges[:-1])[:, None] / 2
    arch = 1j * np.minimum(np.abs(chord) / 2, 1) * (1 - middle.imag / (math.pi / 2))
    kappa = np.exp(middle + chord * nodes + arch * np.cos(math.pi * nodes))
    moves = weights * kappa * (chord - math.pi * arch * np.sin(math.pi * nodes))
    eigenvalues, traces, targets = curve.sums.atoms
    inverse = 1 / (eigenvalues + kappa[..., None])
    ridge = kappa * (1 - inverse @ traces / curve.size)
    moves *= 1 - (inverse * eigenvalues * inverse) @ traces / curve.size

    def moments(density: Complexes) -> tuple[Floats, Floats, Floats]:
        unit = np.abs(ridge).mean(axis=1)
        mass, first, second = (
            -np.sum(density * moves * (-ridge / unit[:, None]) ** power, axis=1).imag / math.pi
            for power in range(3)
        )
        return mass, unit * first / mass, np.sqrt(np.clip(second * mass / first**2 - 1, 0, 0.8))

    target = transform(ridge, kappa, inverse @ targets)
    with np.errstate(all="ignore"):
        mass, mean, spread = moments(target)
    # Where a peak's target is lost in the rounding of its neighbours', its eigenvalues place it.
    _, own_mean, own_spread = moments(curve.size / kappa)
    rounding = 1e-8 * np.abs(target * moves).sum(axis=1)
    clear = mass > np.maximum(rounding, _TINY)
    modes = _Modes(ranks, np.where(clear, mean, own_mean), np.maximum(mass, 1e-8 * rounding))
    return modes, np.where(clear, spread, own_spread)


def _between_peaks(curve: _Curve, ranks: Floats) -> Floats:
    """The parameter below which each of these numbers of eigenvalues lie above."""
    wanted = np.minimum(ranks, curve.count - 1e-4)
    guesses = curve.parameter(ranks + 0.5)
    guesses = guesses[guesses > math.log(_TINY)]
    lowest = guesses.min(initial=0) - np.geomspace(0.5, 20 + 2 * curve.sums.alpha, 8)
    grid = np.concatenate([[curve.top], guesses, lowest])
    counts = np.maximum.accumulate(curve.above(curve.at(grid)))
    after = np.minimum(counts.searchsorted(wanted - 1e-3), len(grid) - 1)
    found = find_root(
        lambda parameter, rank: curve.above(curve.at(parameter)) - rank,
        (grid[after], grid[after - 1]),
        args=(wanted,),
        tolerances={"fatol": 1e-3},
    )
    return np.where(found.success, found.x, grid[after])


def _bulk(curve: _Curve, transform: Transform) -> _Modes:
    """The modes at some ranks past the peaks. Mode j lies where j − ½ eigenvalues are above it."""
    alpha, dim = curve.sums.alpha, curve.sums.dim
    first = float(curve.parameter(np.array(PEAKS / 2)))
    edge = math.log(abs(curve.end) + min(curve.count, dim) ** -alpha)
    spacing = min(0.25 * alpha, 0.5)
    kappa = curve.at(
        np.append(np.arange(first, edge - 4, -spacing), edge - np.arange(4.25, 16, 0.5))
    )
    freedom, target = curve.sums.at(kappa)
    ridge = (kappa * (1 - freedom / curve.size)).real
    above = curve.above(kappa)
    share = transform(ridge + 0j, kappa, target).imag / (curve.size / kappa).imag
    kept = (above > PEAKS + 0.25) & (above < curve.count * (1 - _LAST_SHARE))
    return _Modes(above[kept] + 0.5, -ridge[kept], share[kept])
