"""Ridge regression on scikit-learn's handwritten digits, through random ReLU features."""

from importlib.metadata import distribution
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from pipeline.numerics import Floats
from pipeline.problems.base import Holdout, Prepared, Problem, pack_split, require_memory, unpack
from pipeline.records import Resolution, Spectrum, Traits
from pipeline.settings import Coordinates, whole
from pipeline.spectra import decomposition
from pipeline.spectra.holdout import count_held, held_rows
from pipeline.theory.kernels import on_sphere, relu_features

_IMAGES = 1797


def images() -> tuple[Floats, NDArray[np.intp]]:
    """The pixels and the labels. Importing scikit-learn for them would cost a worker 100 MB."""
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/digits.csv.gz")
    table = np.loadtxt(str(path), delimiter=",")
    return table[:, :-1], table[:, -1].astype(np.intp)


class Digits(Problem):
    """The pixels are centred, and the ten one-hot columns of the label are the targets."""

    d: Annotated[int, whole(1, 10**12)]
    holdout: Holdout = 0.0

    def check(self, at: Coordinates) -> None:
        count_held(_IMAGES, self.holdout)
        require_memory(self.memory(), f"problem.d={self.d}")

    def memory(self) -> float:
        return decomposition.memory(_IMAGES, self.d) + 8 * _IMAGES * self.d

    def traits(self, at: Coordinates, resolution: Resolution) -> Traits:
        return Traits(work=min(self._training_rows, self.d), spectral=True, strongly_convex=True)

    def sample(self, seed: int) -> tuple[Floats, Floats]:
        """The features and the targets of every image, centred on the training rows."""
        pixels, labels = images()
        training = ~self.held(seed)
        pixels = (pixels - pixels[training].mean(axis=0)) / pixels.max()
        weights = on_sphere(np.random.default_rng(seed), self.d, pixels.shape[1])
        targets = np.eye(10)[labels]
        return relu_features(pixels, weights, order=1), targets - targets[training].mean(axis=0)

    def held(self, seed: int) -> NDArray[np.bool]:
        return held_rows(_IMAGES, _IMAGES - self._training_rows, seed)

    def prepare(self, seed: int) -> Prepared:
        (features, targets), held, rows = self.sample(seed), self.held(seed), self._training_rows
        parts = features[~held], targets[~held], features[held], targets[held]
        return pack_split(*decomposition.with_held_out(*parts, sampled_from=(rows, self.d)), rows)

    def build(self, at: Coordinates, resolution: Resolution, prepared: Prepared) -> Spectrum:
        return unpack(prepared, at)

    @property
    def _training_rows(self) -> int:
        return _IMAGES - count_held(_IMAGES, self.holdout)
