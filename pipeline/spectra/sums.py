"""Sums over the modes of a power law, with weights 1/(σ + κ) for a complex κ."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipeline.numerics import Complexes, Floats, gauss_rule
from pipeline.spectra.quadrature import NODES


class Sums(NamedTuple):
    freedom: Complexes  # Σ σ/(σ + κ), the degrees of freedom
    target: Complexes  # Σ t/(σ + κ)


@dataclass(frozen=True, eq=False)
class PowerSums:
    """The eigenvalues σ_i = i^−α and the targets t_i = i^−(α+β)/2, for i up to `dim`.

    The first `listed` modes are added one by one. The rest are an integral over the log rank, so
    that among them a sum is smooth in κ right up to the negative axis, where the poles are.
    """

    alpha: float
    beta: float
    dim: float
    reach: float  # In infinite dimension, the modes past this log rank have σ ≪ |κ|.
    listed: int = 100
    angle: float = math.pi  # Poles that are this many radians from the negative axis are resolved.

    @cached_property
    def _ends(self) -> tuple[float, float]:
        last = math.log(self.dim + 0.5) if self.dim < math.inf else self.reach
        return math.log(min(self.listed, self.dim) + 0.5), last

    @cached_property
    def _width(self) -> float:
        return min(1.5 * self.angle / self.alpha, 8 / (1 + self.alpha + abs(self.beta)))

    @cached_property
    def _rule(self) -> tuple[Floats, Floats]:
        """The nodes and the weights of the integral."""
        first, last = self._ends
        edges = np.linspace(first, last, math.ceil((last - first) / self._width) + 1)
        nodes, weights = gauss_rule(np.array([math.inf]), NODES)
        lengths = np.diff(edges)[:, None]
        return (edges[:-1, None] + lengths * (nodes + 0.5)).ravel(), (lengths * weights).ravel()

    @cached_property
    def atoms(self) -> tuple[Floats, Floats, Floats]:
        """Each atom's eigenvalue, its share of the trace, and its target."""
        nodes, weights = self._rule
        ranks = np.arange(1.0, min(self.listed, self.dim) + 1)
        log_rank, counts = np.append(np.log(ranks), nodes), np.append(ranks**0, weights)
        counts[len(ranks) :] *= np.exp(nodes)
        counts = np.stack([counts, counts / 2])
        powers = np.array([[self.alpha], [self.alpha + self.beta]])
        if self.dim == math.inf:  # One more atom has the trace and the target of all later modes.
            log_rank = np.append(log_rank, self.reach)
            counts = np.hstack([counts, math.exp(self.reach) / (powers - 1) * [[1], [0.5]]])
        traces, targets = counts * np.exp(-powers * log_rank)
        return np.exp(-self.alpha * log_rank), traces, targets

    def at(self, kappa: Complexes) -> Sums:
        """The two sums for each κ in the upper half-plane, however near the poles it is."""
        eigenvalues, traces, targets = self.atoms
        inverse = 1 / (eigenvalues + kappa[:, None])
        freedom, target = inverse @ traces, inverse @ targets
        # The rule misses the pole by its residue times what it misses of ∫ dy/(y − pole).
        (first, last), (nodes, weights) = self._ends, self._rule
        poles = -np.log(-kappa) / self.alpha
        distance = np.abs(poles - np.clip(poles.real, first, last))
        near = np.flatnonzero((distance < self._width / 2) & (first < last))
        pole = poles[near]
        missed = np.log((last - pole) / (first - pole)) - (1 / (nodes - pole[:, None])) @ weights
        freedom[near] -= np.exp(pole) * missed / self.alpha
        target[near] -= np.exp((1 - self.beta) * pole) * missed / (2 * self.alpha)
        return Sums(freedom, target)

    def count_above(self, kappa: Complexes, freedom: Complexes) -> Floats:
        """−Σ arg(1 + σ/κ)/π, which counts the eigenvalues above −κ as that becomes real."""
        eigenvalues = self.atoms[0][: int(min(self.listed, self.dim))]
        angles = np.angle(1 + eigenvalues / kappa[:, None]).sum(axis=1)
        # By parts, the integral of these angles is α times that of the degrees of freedom.
        listed = (eigenvalues / (eigenvalues + kappa[:, None])).sum(axis=1)
        angles += self.alpha * (freedom - listed).imag
        for sign, end in zip((-1, 1), self._ends[: 1 + (self.dim < math.inf)], strict=False):
            angles += sign * math.exp(end) * np.angle(1 + math.exp(-self.alpha * end) / kappa)
        return np.asarray(-angles / math.pi)
