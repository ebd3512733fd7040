"""Ridge regression on random ReLU features of the sphere, with Gaussian-process targets."""

import math
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from pipeline.errors import InputError
from pipeline.numerics import Floats, log
from pipeline.problems.base import Prepared, Problem, pack, require_memory, unpack
from pipeline.records import Resolution, Spectrum, Traits
from pipeline.settings import Coordinates, Noise, Size, whole, whole_or_infinite
from pipeline.spectra import decomposition
from pipeline.theory.kernels import arc_cosine_exponent, arc_cosine_kernel, on_sphere, relu_features

_EXACT_TARGETS_UP_TO = 4000  # With more samples than this and d, no n × n matrix is formed.
_TEACHER_WIDTH = 8000
_LONGEST_HORIZON = 1e11  # Eigenvalues below its inverse are lost to rounding.


class Sample(NamedTuple):
    inputs: Floats  # They are unit vectors, in which a bias is one more coordinate.
    weights: Floats | None  # The exact kernel has none.
    targets: Floats  # Each is a column.


class RandomFeatures(Problem):
    """n inputs on the sphere of ℝ^m, and d features max(0, vᵀx)^s / √d, or their kernel."""

    m: Annotated[int, whole(2, 10**4)]
    s: Annotated[int, Field(ge=0, le=2, description="0, 1 or 2")]
    n: Annotated[int, whole(2, 10**12)]
    d: Size
    bias: bool
    target_order: Annotated[int | None, Field(ge=0, le=2, description="0, 1, 2, or null for s")]
    kappa: Annotated[float | None, Field(gt=1, le=50, description="above 1 and up to 50, or null")]
    noise: Noise
    targets: Annotated[int, whole(1, 10**4)]

    _check_d = field_validator("d")(whole_or_infinite)

    def check(self, at: Coordinates) -> None:
        if self.kappa is not None and self.target_order is not None:
            raise InputError("problem.kappa and problem.target_order both set the target: give one")
        require_memory(self.memory(), f"problem.n={self.n} with problem.d={self.d:.0f}")

    def memory(self) -> float:
        columns = self.n if self.d == math.inf else self.d
        covariance = 16 * self.n**2 if self._has_exact_targets else 0
        samples = 8 * (self.n + columns) * (self.m + 3 * self.targets)
        return max(decomposition.memory(self.n, columns), covariance) + samples

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        return Traits(work=min(self.n, self.d), spectral=True, strongly_convex=True)

    def exponents(self, at: Coordinates) -> tuple[float, float | None]:
        if self.noise or self._is_unlearnable:
            return self._alpha, None
        kappa = self.kappa or arc_cosine_exponent(self.m, self._target_order)
        return self._alpha, kappa - self._alpha

    def natural_horizon(self, at: Coordinates) -> float:
        """The time to reach an eighth of the modes; a sample follows its kernel up to a quarter."""
        return float(min((min(self.n, self.d) / 8) ** self._alpha, _LONGEST_HORIZON))

    def sample(self, seed: int) -> Sample:
        """The data. With `kappa` the targets are white, and `prepare` gives them their decay."""
        for_inputs, for_weights, for_targets, for_noise = np.random.default_rng(seed).spawn(4)
        inputs = on_sphere(for_inputs, self.n, self.m)
        if self.bias:
            inputs = np.column_stack([inputs, np.ones(self.n)]) / math.sqrt(2)
        exact = self.d == math.inf
        weights = None if exact else on_sphere(for_weights, int(self.d), inputs.shape[1])
        shape = (self.n, self.targets)
        if self.kappa is not None:
            return Sample(inputs, weights, for_targets.standard_normal(shape))
        noise = self.noise * for_noise.standard_normal(shape)
        return Sample(inputs, weights, self._gaussian_process(inputs, for_targets) + noise)

    def prepare(self, seed: int) -> Prepared:
        inputs, weights, targets = self.sample(seed)
        if weights is None:
            gram = arc_cosine_kernel(inputs, self.s)
            spectrum = decomposition.of_kernel(gram, targets, (self.n,))
        else:
            features = relu_features(inputs, weights, self.s)
            spectrum = decomposition.least_squares(features, targets, sampled_from=features.shape)
        if self.kappa is None:
            return pack(spectrum)
        # The covariance K^(κ/α) scales a white target along each of K's own eigenvectors.
        log_signal = math.log(self.n) + self.kappa / self._alpha * spectrum.log_eigenvalue
        log_target = spectrum.log_target + np.logaddexp(log_signal, 2 * log(self.noise))
        return pack(replace(spectrum, log_target=log_target, metrics={}))

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Spectrum:
        warning = (
            f"without a bias, features of order s={self.s} lack the harmonics of a target of order "
            f"{self._target_order}, so they cannot learn it and the gap stalls: set "
            "problem.bias=true, or give problem.target_order the parity of s"
        )
        return replace(unpack(prepared, at), warnings=(warning,) * self._is_unlearnable)

    def _gaussian_process(self, inputs: Floats, rng: np.random.Generator) -> Floats:
        """Targets whose covariance is the arc-cosine kernel of the target's order."""
        from scipy.linalg.lapack import dpstrf

        targets = np.empty((self.n, self.targets))
        if self._has_exact_targets:
            covariance = arc_cosine_kernel(inputs, self._target_order)
            # Pivoting copes with a singular kernel; jitter would add noise to the targets.
            factor, pivots, rank, _ = dpstrf(covariance.T, lower=True, overwrite_a=True)
            draws = rng.standard_normal((rank, self.targets))
            targets[pivots - 1] = np.tril(factor[:, :rank]) @ draws
            return targets
        # A wide, independent network has that covariance too, and needs little memory.
        teacher = on_sphere(rng, _TEACHER_WIDTH, inputs.shape[1])
        draws = rng.standard_normal((_TEACHER_WIDTH, self.targets))
        for first in range(0, self.n, 500):
            rows = slice(first, first + 500)
            targets[rows] = relu_features(inputs[rows], teacher, self._target_order) @ draws
        return targets

    @property
    def _alpha(self) -> float:
        return arc_cosine_exponent(self.m, self.s)

    @property
    def _target_order(self) -> int:
        return self.s if self.target_order is None else self.target_order

    @property
    def _is_unlearnable(self) -> bool:
        return not self.bias and (self.s - self._target_order) % 2 == 1

    @property
    def _has_exact_targets(self) -> bool:
        return self.kappa is None and self.n <= max(self.d, _EXACT_TARGETS_UP_TO)
