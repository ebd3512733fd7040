"""The spectrum of least squares together with its risk on held-out rows.

The risk needs the eigenvectors, which the spectrum alone does not, so this costs more.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from pipeline.errors import InputError
from pipeline.numerics import EPS, Floats
from pipeline.records import HeldOut, Spectrum, names
from pipeline.spectra import decomposition


class Rows(NamedTuple):
    features: Floats  # For a kernel, these are its values against the training rows.
    targets: Floats  # Each is a column.


def least_squares(train: Rows, test: Rows, sampled_from: tuple[int, ...] = ()) -> Spectrum:
    """As for the spectrum alone, a random sample goes through its quicker Gram matrix."""
    features, (rows, columns) = train.features, train.features.shape
    if sampled_from and rows <= columns:
        gram, against = features @ features.T, test.features @ features.T
        return of_kernel(Rows(gram, train.targets), Rows(against, test.targets), sampled_from)
    if sampled_from:
        singular, right = _roots(features.T @ features)
        coordinates = right.T @ (features.T @ train.targets) / singular[:, None]
    else:
        left, singular, right = _svd(features)
        coordinates = left.T @ train.targets
    turned = Rows(test.features @ right, test.targets)
    return _spectrum(singular, coordinates, train.targets, turned, sampled_from)


def of_kernel(train: Rows, test: Rows, sampled_from: tuple[int, ...]) -> Spectrum:
    """The same from the Gram matrix, which is overwritten."""
    singular, left = _roots(train.features)
    turned = Rows(test.features @ left / singular, test.targets)
    return _spectrum(singular, left.T @ train.targets, train.targets, turned, sampled_from)


def on_population(
    features: Floats, labels: Floats, deviations: Floats, signal: Floats, unseen: float
) -> Spectrum:
    """The same with the exact risk (‖deviations · θ − signal‖² + unseen)/2."""
    left, singular, right = _svd(features)
    turned = np.vstack([deviations[:, None] * right, np.zeros(len(singular))])
    truth = np.append(signal, math.sqrt(unseen))[:, None]
    scale, targets = math.sqrt(len(truth)), labels[:, None]
    return _spectrum(singular, left.T @ targets, targets, Rows(scale * turned, scale * truth), ())


def _svd(features: Floats) -> tuple[Floats, Floats, Floats]:
    left, singular, right = linalg.svd(features, full_matrices=False, check_finite=False)
    kept = singular > EPS * max(*features.shape, 64) * singular[0]
    return left[:, kept], singular[kept], right[kept].T


def _roots(gram: Floats) -> tuple[Floats, Floats]:
    """The square roots of the positive eigenvalues in falling order, and their eigenvectors."""
    values, vectors = linalg.eigh(gram, driver="evd", overwrite_a=True, check_finite=False)
    kept = np.flatnonzero(values > 64 * EPS * max(values[-1], 0))[::-1]
    return np.sqrt(values[kept]), vectors[:, kept]


def _spectrum(
    singular: Floats,
    coordinates: Floats,
    targets: Floats,
    test: Rows,
    sampled_from: tuple[int, ...],
) -> Spectrum:
    """`coordinates` are the targets' along the left singular vectors of the training features."""
    if not coordinates.any():
        raise InputError("no feature bears on the target in the training rows: hold fewer out")
    spectrum = decomposition.regression(singular**2, coordinates**2, targets, sampled_from)
    scale = math.sqrt(len(test.targets))
    risk = HeldOut(test.features / scale, coordinates / singular[:, None], test.targets / scale)
    return replace(spectrum, risk=risk, metrics={**spectrum.metrics, names.SAMPLES: len(targets)})
