"""What a forecast asks of a user's problem, and the spectrum of a gradient over eigenvalues."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from pipeline.errors import InputError
from pipeline.forecasting.checks import Matrix
from pipeline.forecasting.journal import Journal
from pipeline.numerics import LOG_2, Floats, log
from pipeline.records import Spectrum

EPS = float(np.finfo(float).eps)
QUICK_EXACT = 2500  # the side of a matrix that is decomposed in seconds
MAX_EXACT = 10_000
BASIS_BYTES = 2**29  # for the vectors that Lanczos keeps
FLAT = 1e-100  # stands for a zero eigenvalue, relative to the largest: a Spectrum holds logarithms
_INDEFINITE = 1e-6  # rounding to single precision or to six digits leaves no more than this


class Quadratic(ABC):
    """F(θ) = θᵀ(A + λI)θ/2 + gᵀθ from θ₀ = 0, where A is positive semi-definite."""

    matrix: Matrix  # whatever is stored of the problem

    @property
    @abstractmethod
    def dim(self) -> int: ...

    @property
    @abstractmethod
    def can_decompose(self) -> bool: ...

    @property
    @abstractmethod
    def is_small(self) -> bool:
        """Whether decomposing is quick enough to be the default."""

    @abstractmethod
    def product(self, vector: Floats) -> Floats:
        """A times a vector."""

    @abstractmethod
    def gradient(self, rng: np.random.Generator, journal: Journal) -> Floats: ...

    @abstractmethod
    def decompose(self, ridge: float, epsilon: float, journal: Journal) -> Spectrum:
        """The exact spectrum; `epsilon` is the least share of the gap that matters."""

    def memory(self) -> float:
        """Roughly the bytes that reading and solving a stored problem need."""
        stored = 12 * float(self.matrix.size)  # of a sparse matrix, its entries
        if self.is_small:
            return 4 * stored + 32.0 * min(self.dim, QUICK_EXACT) ** 2
        return 4 * stored + BASIS_BYTES


def require_semidefinite(least: float, largest: float, rounding: float = 0.0) -> None:
    if least < -max(_INDEFINITE, rounding) * largest:
        raise InputError(
            f"the Hessian is indefinite: it has a curvature of {least:.3g}, beside the largest of "
            f"{largest:.3g}, so there is no minimum; use the Gauss-Newton matrix, or add damping"
        )
    if largest <= 0:
        raise InputError("the Hessian is zero")


def spectrum_of(eigenvalues: Floats, weights: Floats, ridge: float) -> Spectrum:
    """From the squared components of the gradient along the eigenvectors."""
    order = np.argsort(-eigenvalues, kind="stable")
    positive = np.maximum(eigenvalues[order], FLAT * eigenvalues.max())
    log_target = log(weights[order]) - np.log(positive) - LOG_2
    return replace(Spectrum.of_modes(positive, positive), log_target=log_target, ridge=ridge)


def leading_modes(spectrum: Spectrum, first: int, count: int) -> Spectrum:
    """`count` atoms from the index `first`, ranked from 1."""
    kept = slice(first, first + count)
    return replace(
        spectrum,
        log_eigenvalue=spectrum.log_eigenvalue[kept],
        log_target=spectrum.log_target[kept],
        log_multiplicity=spectrum.log_multiplicity[:count],
        log_rank=spectrum.log_rank[:count],
        dim=count,
    )


def curved_part(
    eigenvalues: Floats, weights: Floats, zero: float, epsilon: float
) -> tuple[Floats, Floats]:
    """Without the eigenvalues up to `zero`, provided that rounding explains the gradient there."""
    curved = eigenvalues > zero
    gap = np.sum(weights[curved] / eigenvalues[curved])
    # The flat part's gap is at least its weight over `zero`, and must be small beside the goal.
    harmless = 0.1 * epsilon * gap * max(zero, EPS * eigenvalues.max())
    if weights[~curved].sum() > max(harmless, (1e4 * EPS) ** 2 * weights.sum()):
        raise InputError(
            "part of the gradient lies where the curvature is zero, or too small to tell from "
            "zero, so no minimum can be found: give a ridge"
        )
    return eigenvalues[curved], weights[curved]
