"""The loss on rows that training does not see, for any linear method on least squares."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.numerics import Floats

_PREFIX = "held_out."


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
        return total / (2 * self.targets.shape[1])

    def risk(self, remaining: Floats, ridge: float = 0.0) -> Floats:
        """The mean of those losses at each step."""
        return np.asarray(self.losses(remaining, ridge).mean(axis=1))

    def pack(self) -> dict[str, Floats]:
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    @classmethod
    def unpack(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(*(arrays[_PREFIX + name] for name in cls._fields))


def held_rows(rows: int, count: int, seed: int) -> NDArray[np.bool]:
    """A mask of the first `count` rows of NumPy's permutation with this seed."""
    held = np.zeros(rows, dtype=bool)
    held[np.random.default_rng(seed).permutation(rows)[:count]] = True
    return held
