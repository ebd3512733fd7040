"""A smooth schedule as a few hundred panels, on each of which it is a polynomial in t.

This is what lets an engine cross 10¹² steps without taking them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev, polynomial
from numpy.typing import NDArray

from pipeline.numerics import EPS, Floats, gauss_rule
from pipeline.records.recurrence import Recurrence

TERMS = 8
SHORTEST = 16  # A shorter panel is cut into single steps.
_GROWTH = 1.2  # A panel ends at most this many times later than it starts.
_VARIATION = 0.3  # Its coefficients vary by at most this share.
_TOLERANCE = 1e-9
_MAX_SPLITS = 4000  # A schedule that needs more is not smooth.
_SCANNED = 2 * 10**6  # Up to this horizon, every step's coefficients are looked at.
_SAMPLES = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2
_TO_POWERS = np.array(
    [np.pad(chebyshev.cheb2poly(row), (0, TERMS))[:TERMS] for row in np.eye(TERMS)]
)


@dataclass(frozen=True, eq=False)
class Panels:
    """Panel j holds the steps after `edges[j]`, up to `edges[j + 1]`.

    Each row of `step` (γ_t) and of `friction` (1 − momentum) has the terms of a polynomial in u,
    which runs from −1 to 1 across its panel.
    """

    edges: Floats
    step: Floats
    friction: Floats
    lookahead: float

    @classmethod
    def through(cls, recurrence: Recurrence, steps: Floats, *, scan: bool = True) -> Self | None:
        """Panels with these increasing steps among their edges, or None for a rough schedule."""
        first = max(steps[0], 1)
        jumps = _jumps(recurrence, steps) if scan else np.empty(0)
        if len(jumps) > _MAX_SPLITS:
            return None
        edges = np.union1d(steps, np.append(first, jumps))
        parts = np.ceil(np.log(edges[1:] / np.maximum(edges[:-1], 1)) / np.log(_GROWTH))
        position = np.append(0, np.cumsum(np.maximum(parts, 1)))
        between = np.interp(np.arange(position[-1]), position, np.log(np.maximum(edges, 1)))
        edges = np.union1d(edges, np.exp(np.delete(between, position[:-1].astype(int))).round())
        edges = _with_single_steps(edges)
        allowed, fresh = len(edges) + _MAX_SPLITS, edges
        starts, ends = edges[:-1], edges[1:]
        while starts.size:
            rough = ~_fit(recurrence, starts, ends)[1]
            middles = (starts[rough] + ends[rough]) // 2
            starts, ends = np.append(starts[rough], middles), np.append(middles, ends[rough])
            long = ends - starts >= SHORTEST
            singles = [np.arange(*pair) for pair in zip(starts[~long], ends[~long], strict=True)]
            fresh = np.concatenate([fresh, middles, *singles])
            if len(fresh) > allowed:
                return None
            starts, ends = starts[long], ends[long]
        return cls.between(recurrence, np.unique(fresh))

    @classmethod
    def between(cls, recurrence: Recurrence, edges: Floats) -> Self:
        terms, _ = _fit(recurrence, edges[:-1], edges[1:])
        return cls(edges, terms[:, 0], terms[:, 1], recurrence.at(np.ones(1)).lookahead)

    @cached_property
    def lengths(self) -> Floats:
        return np.diff(self.edges)

    @cached_property
    def rule(self) -> tuple[Floats, Floats, Floats]:
        """The step and the friction at a few nodes of each panel, and weights that sum over it."""
        nodes, weights = gauss_rule(self.lengths, 5)
        powers = polynomial.polyvander(2 * nodes, TERMS - 1)
        step, friction = (
            (powers @ terms[..., None])[..., 0] for terms in (self.step, self.friction)
        )
        return step, friction, weights * self.lengths[:, None]

    def step_sums(self, steps: Floats, power: int = 1) -> Floats:
        """Σ γ_t^power up to each of these edges."""
        step, _, weights = self.rule
        sums = np.append(0, np.cumsum((weights * step**power).sum(axis=1)))
        return np.asarray(sums[self.edges.searchsorted(steps)])


def step_sums(recurrence: Recurrence, steps: Floats, power: int = 1) -> Floats:
    """Σ γ_t^power up to each of these increasing steps, for any schedule."""
    edges = np.append(0, steps)
    if panels := Panels.through(recurrence, edges):
        return panels.step_sums(steps, power)
    parts = map(recurrence.blocks, edges[:-1], steps)
    return np.cumsum([sum(np.sum(block.steps**power) for block in part) for part in parts])


def _with_single_steps(edges: Floats) -> Floats:
    short = np.flatnonzero((np.diff(edges) < SHORTEST) & (np.diff(edges) > 1))
    return np.unique(np.concatenate([edges, *(np.arange(*edges[j : j + 2]) for j in short)]))


def _jumps(recurrence: Recurrence, steps: Floats) -> Floats:
    """The steps around any lone spike or kink, which samples could miss."""
    if recurrence.is_constant or recurrence.horizon > _SCANNED:
        return np.empty(0)
    found = [np.empty(0)]
    for first in np.arange(steps[0] + 1, steps[-1] - 4, 2**14):
        t = np.arange(first, min(first + 2**14 + 4, steps[-1] + 1))
        for values in recurrence.at(t)[:2]:
            rough = (
                np.abs(np.diff(values, 4))
                > _TOLERANCE * np.abs(values[2:-2]) + 64 * EPS * values.max()
            )
            found.append(t[2:-2][rough])
    return np.concatenate(found)


def _fit(recurrence: Recurrence, starts: Floats, ends: Floats) -> tuple[Floats, NDArray[np.bool]]:
    """The polynomials of the step and the friction on each panel, and whether they fit."""
    lengths = (ends - starts)[:, None]
    offsets = np.round(_SAMPLES * (lengths - 1))
    # A friction of 1/t is lost in the rounding of a momentum near 1, unless that has more digits.
    t = (starts[:, None] + 1 + offsets).astype(np.longdouble if ends[-1] > 1e12 else float)
    block = recurrence.at(t.ravel())
    values = np.stack([block.steps, 1 - block.momenta], axis=-1).astype(float).reshape(*t.shape, 2)
    # A single step is a constant, so any distinct nodes will do for it.
    u = np.where(lengths > 1, (2 * offsets + 1) / lengths - 1, 2 * _SAMPLES - 1)
    basis, middle = chebyshev.chebvander(u, TERMS - 1), values[:, [len(_SAMPLES) // 2]]
    terms = np.linalg.solve(basis.mT @ basis, basis.mT @ (values - middle))
    misfit = np.abs(basis @ terms - (values - middle)).max(axis=1)
    size, rounding = np.abs(values).max(axis=1), 8 * EPS * np.array([recurrence.step, 1])
    smooth = (misfit <= _TOLERANCE * size + rounding) & (
        np.ptp(values, axis=1) <= _VARIATION * size + rounding
    )
    powers = terms.mT @ _TO_POWERS
    powers[..., 0] += middle[:, 0]
    return powers, smooth.all(axis=1)
