"""A quadratic with a chosen condition number."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from pipeline.problems.base import Prepared, Problem
from pipeline.records import Resolution, Spectrum, Traits
from pipeline.settings import Coordinates, number, whole


class Geometric(Problem):
    """Eigenvalues spaced geometrically from 1 down to 1/condition.

    Every mode starts with an equal `share` of the gap, or of the squared distance.
    """

    condition: Annotated[float, number(1, 1e30)]
    modes: Annotated[int, whole(2, 10**6)]
    share: Literal["gap", "distance"]

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        return Traits(work=self.modes, spectral=True, strongly_convex=True)

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Spectrum:
        eigenvalues = np.geomspace(1, 1 / self.condition, self.modes)
        targets = np.ones(self.modes) if self.share == "gap" else eigenvalues / 2
        spectrum = Spectrum.of_modes(eigenvalues, targets / self.modes)
        return replace(spectrum, ridge=at.relative_ridge)
