"""The ways in which a quadratic problem defines its test risk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from pipeline.numerics import Complexes, Floats

_PREFIX = "held_out."
_TABLE = 2**22  # This many losses are held at once.


@dataclass(frozen=True)
class Floor:
    """The objective is the population's risk, so the risk is the gap plus its least value."""

    value: float


class HeldOut(NamedTuple):
    """Without a ridge, the minimizer predicts `images @ projections` on the held-out rows.

    The modes are the atoms of the training rows' spectrum, in the same order.
    """

    eigenvalues: Floats
    images: Floats  # It has a row for each held-out row, and a column for each mode.
    projections: Floats  # It has a row for each mode, and a column for each target.
    targets: Floats

    def losses(self, remaining: Floats, ridge: float = 0.0) -> Floats:
        """Each held-out row's half squared error, with a row of them for each step.

        `remaining` has a row for each step too. It holds the factor, with its sign, by which the
        method has multiplied each mode's error: (1 − γh)^k for gradient descent.
        """
        learnt = (1 - remaining) * (self.eigenvalues / (self.eigenvalues + ridge))
        total = np.zeros((len(learnt), len(self.images)))
        for projection, target in zip(self.projections.T, self.targets.T, strict=True):
            total += ((learnt * projection) @ self.images.T - target) ** 2
        return np.asarray(total / (2 * self.targets.shape[1]))

    def risk(self, remaining: Floats, ridge: float = 0.0) -> Floats:
        """The mean of those losses at each step."""
        rows = _TABLE // len(remaining) + 1
        parts = (
            self._replace(images=self.images[at : at + rows], targets=self.targets[at : at + rows])
            for at in range(0, len(self.images), rows)
        )
        total = sum(part.losses(remaining, ridge).sum(axis=1) for part in parts)
        return np.asarray(total / len(self.images))

    def of_ridges(self, ridges: Floats) -> Floats:
        """The risk of ridge regression at each of these positive ridges."""
        return self.risk(ridges[:, None] / (self.eigenvalues + ridges[:, None]))

    def pack(self) -> dict[str, Floats]:
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Floats]) -> Self | None:
        keys = [_PREFIX + name for name in cls._fields]
        return cls(*(arrays[key] for key in keys)) if keys[0] in arrays else None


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
