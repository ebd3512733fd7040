"""Ridge regression on scikit-learn's handwritten digits, through random ReLU features."""

from typing import Annotated

import numpy as np

from pipeline.numerics import Floats
from pipeline.problems.base import Prepared, Problem, pack, require_memory, unpack
from pipeline.records import Resolution, Spectrum, Traits
from pipeline.settings import Coordinates, whole
from pipeline.spectra import decomposition
from pipeline.theory.kernels import on_sphere, relu_features

_IMAGES = 1797


class Digits(Problem):
    """The pixels are centred, and the ten one-hot columns of the label are the targets."""

    d: Annotated[int, whole(1, 10**12)]

    def check(self, at: Coordinates) -> None:
        require_memory(self.memory(), f"problem.d={self.d}")

    def memory(self) -> float:
        return decomposition.memory(_IMAGES, self.d)

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        return Traits(work=min(_IMAGES, self.d), spectral=True, strongly_convex=True)

    def sample(self, seed: int) -> tuple[Floats, Floats]:
        """The features and the targets."""
        from sklearn.datasets import load_digits

        pixels, labels = load_digits(return_X_y=True)
        pixels = (pixels - pixels.mean(axis=0)) / pixels.max()
        weights = on_sphere(np.random.default_rng(seed), self.d, pixels.shape[1])
        targets = np.eye(10)[labels]
        return relu_features(pixels, weights, order=1), targets - targets.mean(axis=0)

    def prepare(self, seed: int) -> Prepared:
        return pack(decomposition.least_squares(*self.sample(seed), sampled_from=(_IMAGES, self.d)))

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Spectrum:
        return unpack(prepared, at)
