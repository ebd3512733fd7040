"""A spectrum that is known only through products, between its Gauss and Gauss-Radau rules."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.records import Spectrum
from pipeline.spectra.decomposition import curved_part, lifting_shift, of_gradient, require_minimum
from pipeline.spectra.lanczos import Lanczos, Product, find_top, measure_rounding

# Once in a thousand times, a random vector has less than this share of its mean along a direction.
_UNLUCKY = 1e-6


@dataclass(frozen=True, eq=False)
class Bracket:
    """Both rules start with the largest eigenvalue. For an exact spectrum they are one record."""

    gauss: Spectrum
    radau: Spectrum
    top_error: float = 0.0  # L may exceed that eigenvalue by this much.
    rounding: float = 0.0  # An eigenvalue is uncertain by this share of L.
    products: int = 0
    resolved: int = 0  # After that eigenvalue, this many Gauss nodes have converged.
    shift: float = 0.0  # This much of the ridge is in the eigenvalues, to make them positive.

    @property
    def complete(self) -> bool:
        return self.gauss is self.radau

    @property
    def two_sided(self) -> bool:
        return self.complete or self.gauss.ridge > 0

    def with_ridge(self, ridge: float) -> Self:
        gauss = replace(self.gauss, ridge=ridge - self.shift)
        radau = gauss if self.complete else replace(self.radau, ridge=gauss.ridge)
        return replace(self, gauss=gauss, radau=radau)


class Probe:
    """Lanczos from the gradient, after a short run from a random vector has found L.

    The gradient alone will not do for L, since it can be orthogonal to the top eigenvector. If
    the matrix may be indefinite, that run goes on for up to `search` steps, until it has shown
    that the ridge outweighs any negative curvature.
    """

    def __init__(
        self,
        product: Product,
        gradient: Floats,
        rng: np.random.Generator,
        ridge: float = 0.0,
        search: int = 0,
    ) -> None:
        self._uncounted_product, self.products = product, 0
        self._rounding = measure_rounding(self._product, len(gradient), rng)
        if not gradient.any():
            raise InputError("the gradient at the start is zero: no column bears on the target")
        survey = Lanczos(self._product, rng.standard_normal(len(gradient)), self._rounding)
        self._top, self._top_error = find_top(survey)
        self._least = survey.ends()[0]
        require_minimum(self._least, self._top, ridge, 16 * self._rounding)
        doubted = ridge and search
        self.has_minimum = not doubted or self._search(survey, ridge, search, gradient.size)
        del survey  # The next run needs its memory.
        self.run = Lanczos(self._product, gradient, self._rounding)

    def bracket(self, ridge: float, epsilon: float) -> Bracket:
        least, largest, _ = self.run.ends()
        self._least = min(self._least, least)
        shift, top = self._shift(ridge), max(self._top, largest)
        gauss, radau = self.run.rules(-shift)

        def spectrum(nodes: Floats, weights: Floats) -> Spectrum:
            eigenvalues = np.append(top, np.minimum(nodes, top)) + shift
            return of_gradient(eigenvalues, np.append(0, weights), ridge - shift)

        zero = max(self._rounding * top, -2 * least)
        lower = spectrum(*(gauss if ridge else curved_part(*gauss, zero, epsilon)))
        upper = lower if self.run.exhausted else spectrum(*radau)
        error = max(self._top + self._top_error - top, 0.0)
        resolved = self.run.resolved()
        return Bracket(lower, upper, error, self._rounding, self.products, resolved, shift)

    def _product(self, vector: Floats) -> Floats:
        self.products += 1
        return self._uncounted_product(vector)

    def _shift(self, ridge: float) -> float:
        require_minimum(self._least, self._top, ridge, 16 * self._rounding)
        return lifting_shift(self._least, self._top, ridge, 16 * self._rounding)

    def _search(self, survey: Lanczos, ridge: float, limit: int, dim: int) -> bool:
        """Whether the curvature that the bracket takes for the least is shown to be so."""
        while True:
            floor = -(self._shift(ridge) or max(ridge, 32 * self._rounding * self._top))
            if (shown := survey.excludes(floor, _UNLUCKY / dim)) or survey.steps >= limit:
                return shown
            survey.advance(min(survey.steps + max(survey.steps // 10, 4), limit))
            self._least = survey.ends()[0]


def leading_modes(spectrum: Spectrum, first: int, count: int) -> Spectrum:
    """`count` atoms from the index `first`, ranked from 1."""
    kept = slice(first, first + count)
    modes = Spectrum.of_logarithms(spectrum.log_eigenvalue[kept], spectrum.log_target[kept])
    return replace(modes, ridge=spectrum.ridge)
