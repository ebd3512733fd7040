"""Logistic regression on a data set: F(θ) = the mean cross-entropy + λ‖θ‖²/2, from θ₀ = 0."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from pipeline.errors import InputError, option
from pipeline.numerics import Floats
from pipeline.problems.user.regression import Regression

_MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Classification:
    """Two classes share one score, as in log(1 + exp(−yθᵀx)). More have one each, and a softmax.

    θ is flat: it is the matrix with a row for each column of Φ and a column for each score.
    """

    design: Regression  # Only its Φ is used.
    labels: Floats  # It has a column for each score, with 1 in the rows of that score's class.
    ridge: float

    @classmethod
    def of(cls, design: Regression, target: Floats, ridge: float) -> Self:
        classes, codes = np.unique(target, return_inverse=True)
        if len(classes) > max(min(len(target) / 2, _MAX_CLASSES), 2):
            raise InputError(
                f"the target has {len(classes):,} different values in {len(target):,} rows, so "
                f"they are no classes: choose another with {option('target')}"
            )
        scored = np.arange(len(classes)) if len(classes) > 2 else np.ones(1)
        return cls(design, (codes[:, None] == scored).astype(float), ridge)

    @property
    def scores(self) -> int:
        return int(self.labels.shape[1])

    @property
    def dim(self) -> int:
        return self.design.dim * self.scores

    @property
    def curvature(self) -> float:
        """No row's loss bends more than this in its scores."""
        return 0.25 if self.scores == 1 else 0.5

    def split(self, held: NDArray[np.bool]) -> tuple["Classification", "Classification"]:
        training, rest = self.design.split(held)
        return (
            Classification(training, self.labels[~held], self.ridge),
            Classification(rest, self.labels[held], 0.0),
        )

    def losses(self, theta: Floats) -> Floats:
        """Each row's cross-entropy."""
        scores = self._predict(theta)
        if self.scores == 1:
            wrong = scores[:, 0] * self._against
            return np.asarray(np.maximum(wrong, 0) + np.log1p(np.exp(-np.abs(wrong))))
        scores -= scores.max(axis=1, keepdims=True)
        return np.asarray(np.log(np.exp(scores).sum(axis=1)) - (scores * self.labels).sum(axis=1))

    def value(self, theta: Floats) -> float:
        return float(self.losses(theta).sum() / len(self.labels) + self.ridge * (theta @ theta) / 2)

    def gradient(self, theta: Floats) -> Floats:
        return (
            self.design.correlate(self._chances(theta) - self.labels).ravel() + self.ridge * theta
        )

    def hessian(self, theta: Floats) -> Floats:
        chances, features = self._chances(theta), self._dense
        spread = (features[:, :, None] * chances[:, None, :]).reshape(len(chances), -1)
        if self.scores == 1:
            total = spread.T @ (features - spread)
        else:
            total = -spread.T @ spread
            for at in range(self.scores):
                own = slice(at, None, self.scores)
                total[own, own] += features.T @ spread[:, own]
        return np.asarray(total / len(chances) + self.ridge * np.eye(self.dim))

    def hessian_product(self, theta: Floats, vector: Floats) -> Floats:
        chances = self._chances(theta)
        moves = chances * self._predict(vector)
        moves -= chances * moves.sum(axis=1, keepdims=True)
        return self.design.correlate(moves).ravel() + self.ridge * vector

    def _predict(self, theta: Floats) -> Floats:
        return self.design.predict(theta.reshape(-1, self.scores))

    def _chances(self, theta: Floats) -> Floats:
        scores = self._predict(theta)
        if self.scores == 1:
            return np.asarray(expit(scores))
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def _against(self) -> Floats:
        return 1 - 2 * self.labels[:, 0]

    @cached_property
    def _dense(self) -> Floats:
        matrix = self.design.matrix
        return np.asarray(
            matrix.toarray() - self.design.shift if sparse.issparse(matrix) else matrix
        )
