"""scikit-learn's bundled data sets, as features and labels for a linear model."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.numerics import Floats

Name = Literal["synthetic", "breast_cancer", "diabetes", "digits", "iris", "wine"]


class Bundled(NamedTuple):
    rows: int
    columns: int
    is_positive: Callable[[Floats], NDArray[np.bool_]]  # It makes two classes of the target.


BUNDLED = {
    "breast_cancer": Bundled(569, 31, lambda target: target == 1),
    "diabetes": Bundled(442, 11, lambda target: target > np.median(target)),
    "digits": Bundled(1797, 62, lambda target: target % 2 == 0),
    "iris": Bundled(150, 5, lambda target: target == 1),
    "wine": Bundled(178, 14, lambda target: target == 1),
}


def load(name: str, classify: bool) -> tuple[Floats, Floats]:
    """Standardized columns and an intercept, scaled so that the mean of ‖φ‖² is 1."""
    from sklearn import datasets

    columns, target = getattr(datasets, f"load_{name}")(return_X_y=True)
    columns = columns[:, columns.std(axis=0) > 0]
    features = np.column_stack([_standardize(columns), np.ones(len(target))])
    labels = (
        np.where(BUNDLED[name].is_positive(target), 1.0, -1.0) if classify else _standardize(target)
    )
    return np.ascontiguousarray(features / np.sqrt(features.shape[1])), labels


def _standardize(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / values.std(axis=0))
