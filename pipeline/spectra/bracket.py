"""A spectrum that is known only through products, between its Gauss and Gauss-Radau rules."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.records import Spectrum
from pipeline.spectra.decomposition import curved_part, of_gradient, require_semidefinite
from pipeline.spectra.lanczos import Lanczos, Product, measure_rounding

_MAX_TOP_STEPS = 300


@dataclass(frozen=True, eq=False)
class Bracket:
    """Both rules start with the largest eigenvalue. For an exact spectrum they are one record."""

    gauss: Spectrum
    radau: Spectrum
    top_error: float = 0.0  # L may exceed that eigenvalue by this much.
    rounding: float = 0.0  # An eigenvalue is uncertain by this share of L.
    products: int = 0
    resolved: int = 0  # After that eigenvalue, this many Gauss nodes have converged.

    @property
    def complete(self) -> bool:
        return self.gauss is self.radau

    @property
    def two_sided(self) -> bool:
        return self.complete or self.gauss.ridge > 0

    def with_ridge(self, ridge: float) -> Self:
        gauss = replace(self.gauss, ridge=ridge)
        radau = gauss if self.complete else replace(self.radau, ridge=ridge)
        return replace(self, gauss=gauss, radau=radau)


class Probe:
    """Lanczos from the gradient, after a short run from a random vector has found L.

    The gradient alone will not do for L, since it can be orthogonal to the top eigenvector.
    """

    def __init__(self, product: Product, gradient: Floats, rng: np.random.Generator) -> None:
        self._uncounted_product, self.products = product, 0
        self._rounding = measure_rounding(self._product, len(gradient), rng)
        if not gradient.any():
            raise InputError("the gradient at the start is zero: no column bears on the target")
        self._top, self._top_error = self._find_top(rng.standard_normal(len(gradient)))
        self.run = Lanczos(self._product, gradient, self._rounding)

    def bracket(self, ridge: float, epsilon: float) -> Bracket:
        gauss, radau = self.run.rules()
        top = max(self._top, gauss.nodes[-1])
        require_semidefinite(gauss.nodes[0], top, 16 * self._rounding)

        def spectrum(nodes: Floats, weights: Floats) -> Spectrum:
            return of_gradient(np.append(top, np.minimum(nodes, top)), np.append(0, weights), ridge)

        zero = max(self._rounding * top, -2 * gauss.nodes[0])
        lower = spectrum(*(gauss if ridge else curved_part(*gauss, zero, epsilon)))
        upper = lower if self.run.exhausted else spectrum(*radau)
        error = max(self._top + self._top_error - top, 0.0)
        return Bracket(lower, upper, error, self._rounding, self.products, self.run.resolved())

    def _product(self, vector: Floats) -> Floats:
        self.products += 1
        return self._uncounted_product(vector)

    def _find_top(self, start: Floats) -> tuple[float, float]:
        run = Lanczos(self._product, start, self._rounding)
        while True:
            run.advance(max(run.steps + 2, 8))
            top, error = run.top()
            # An isolated eigenvalue is soon exact; the edge of a dense band is not worth that.
            if error <= (1e-7 if run.steps < 40 else 1e-3) * top or run.steps >= _MAX_TOP_STEPS:
                return top, error


def leading_modes(spectrum: Spectrum, first: int, count: int) -> Spectrum:
    """`count` atoms from the index `first`, ranked from 1."""
    kept = slice(first, first + count)
    modes = Spectrum.of_logarithms(spectrum.log_eigenvalue[kept], spectrum.log_target[kept])
    return replace(modes, ridge=spectrum.ridge)
