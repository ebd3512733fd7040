"""The ways in which a quadratic problem defines its test risk."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from pipeline.numerics import Complexes, Floats


@dataclass(frozen=True)
class Floor:
    """The objective is the population's risk, so the risk is the gap plus its least value."""

    value: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The risk ‖features · θ − labels‖²/2, as a mean over the targets.

    θ is in the basis of the Hessian's eigenvectors, in the order of the spectrum's atoms. The rows
    are scaled so that their sum is the mean over the test data.
    """

    features: Floats  # It has a row for each test point, and a column for each atom.
    solution: Floats  # This minimizer without a ridge has a column for each target.
    labels: Floats

    def of_shares(self, shares: Floats) -> Floats:
        """Each row of `shares` says how much of the solution an estimator has along each atom."""
        total = np.zeros(len(shares))
        for solution, labels in zip(self.solution.T, self.labels.T, strict=True):
            total += np.sum(((shares * solution) @ self.features.T - labels) ** 2, axis=1)
        return total / (2 * self.labels.shape[1])


class Expected(Protocol):
    """The expected risk over samples, known through that of ridge regression."""

    @property
    def upper_edge(self) -> float:
        """No eigenvalue of the sample's covariance lies above it."""

    def of_ridges(self, ridges: Floats) -> Floats:
        """The risk of ridge regression at each of these positive ridges."""

    def of_combinations(self, ridges: Complexes, weights: Complexes) -> Floats:
        """The risk of Re Σ_j weights_j θ(ridges_j), for each row of weights with Re Σ = 1.

        The ridges follow a path through the upper half-plane, which starts near the positive axis.
        """


Risk: TypeAlias = Floor | HeldOut | Expected
