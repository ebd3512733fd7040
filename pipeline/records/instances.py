"""What stage 1 hands to a method: a quadratic's spectrum, or any other convex objective."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Protocol, Self, TypeAlias

import numpy as np

from pipeline.numerics import LOG_2, Floats, log, log_sum


@dataclass(frozen=True)
class Traits:
    """What is known of a problem before it is built, so that a bad pairing is refused early."""

    work: float  # multiply-adds in one gradient
    spectral: bool = False  # it builds a Spectrum
    smooth: bool = True
    strongly_convex: bool = False
    constrained: bool = False
    rows: int = 0  # terms of the finite sum, if it is one
    fresh_samples: bool = False


@dataclass(frozen=True)
class Resolution:
    """How finely a method probes a spectrum, which tells a problem how many atoms to use."""

    elapsed: float  # the number of plain gradient steps that would go as far
    ringing: float = 0.0  # the number of steps for which a mode can oscillate
    damped: bool = True  # whether a mode of curvature h dies out in about 1/(γh) steps
    every_mode: bool = False  # no atom may stand for several modes


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A quadratic problem, as atoms in order of decreasing eigenvalue.

    An atom stands for `multiplicity` modes around `rank`, with curvature h = σ + λ. Its `target` is
    its share of the initial gap without the ridge; the ridge shrinks that share by σ/h.
    """

    log_eigenvalue: Floats  # σ, without the ridge
    log_target: Floats
    log_multiplicity: Floats
    log_rank: Floats  # ∞ for the atoms that close an infinite tail
    dim: float
    ridge: float = 0.0
    sampled_from: tuple[int, ...] = ()  # the numbers of samples and of random features, if any
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    lipschitz = math.inf
    accuracy = 0.0

    @classmethod
    def of_modes(
        cls, eigenvalues: Floats, targets: Floats, sampled_from: tuple[int, ...] = ()
    ) -> Self:
        """One atom for each positive eigenvalue, with no ridge."""
        order = np.argsort(-eigenvalues, kind="stable")
        dim = len(order)
        ranks = np.arange(1.0, dim + 1)
        return cls(
            log(eigenvalues[order]),
            log(targets[order]),
            np.zeros(dim),
            np.log(ranks),
            dim,
            sampled_from=sampled_from,
        )

    @cached_property
    def log_curvature(self) -> Floats:
        return np.asarray(np.logaddexp(self.log_eigenvalue, log(self.ridge)))

    @cached_property
    def log_energy(self) -> Floats:
        """Each atom's share of the initial gap, ½ δ² h."""
        if self.ridge == 0:
            return self.log_target
        return self.log_target + self.log_eigenvalue - self.log_curvature

    @cached_property
    def log_error(self) -> Floats:
        """Each atom's share of the squared initial distance, δ²."""
        return self.log_energy + LOG_2 - self.log_curvature

    @property
    def top(self) -> float:
        """L, the largest eigenvalue without the ridge."""
        return math.exp(self.log_eigenvalue[0])

    @property
    def smoothness(self) -> float:
        """h₁, the largest eigenvalue of the Hessian."""
        return self.top + self.ridge

    @property
    def strong_convexity(self) -> float:
        """μ, the smallest eigenvalue of the Hessian on the space that the iterates explore."""
        return self.ridge + (math.exp(self.log_eigenvalue[-1]) if self.dim < math.inf else 0.0)

    @property
    def edge(self) -> float:
        """The eigenvalue below which finite size shows: the last, or where a sample thins out."""
        if self.dim == math.inf:
            return 0.0
        trusted = max(min(self.sampled_from) // 4, 1) if self.sampled_from else self.dim
        return math.exp(self.log_eigenvalue[int(min(trusted, len(self.log_rank))) - 1])

    @cached_property
    def log_squared_radius(self) -> float:
        """log R², where R = ‖θ₀ − θ*‖ may be infinite."""
        return float(log_sum(self.log_error))


class Loss(IntEnum):
    """The function of a prediction p and a label y; numbered, so that compiled loops can branch."""

    SQUARED = 0  # (p − y)²/2
    LOGISTIC = 1  # log(1 + exp(−yp))
    HINGE = 2  # max(0, 1 − yp)
    ABSOLUTE = 3  # |p − y|
    HUBER = 4  # p²/2 up to |p| = y, linear beyond
    MAXIMUM = 5  # no mean over rows: y₀ · max θ_i


class Population(Protocol):
    """The distribution that an objective's rows were drawn from."""

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """Fresh features and labels."""

    def risk(self) -> "Objective":
        """The expected risk, as an objective with no rows."""


@dataclass(frozen=True, eq=False)
class Objective:
    """F(θ) = mean of loss(φᵢᵀθ, yᵢ) + λ‖θ‖²/2, with a minimum that an independent solver proved."""

    loss: Loss
    features: Floats
    labels: Floats
    value: Callable[[Floats], float]
    start: Floats
    minimizer: Floats
    minimum: float
    accuracy: float  # F* lies at most this far below `minimum`
    ridge: float = 0.0
    smoothness: float = math.inf
    sample_smoothness: float = math.inf  # of the steepest term of the mean
    strong_convexity: float = 0.0
    lipschitz: float = math.inf  # B: bounds the root mean square of a sampled subgradient too
    edge: float = 0.0  # the least curvature at the minimizer, without the ridge
    ball: float = math.inf  # the radius of the domain, around the origin
    population: Population | None = None
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    @property
    def log_squared_radius(self) -> float:
        return float(log(np.sum((self.start - self.minimizer) ** 2)))

    def gap(self, theta: Floats) -> float:
        """F(θ) − F*, or the accuracy of F* where the gap is too small to tell."""
        return max(self.value(theta) - self.minimum, self.accuracy)


Instance: TypeAlias = Spectrum | Objective
