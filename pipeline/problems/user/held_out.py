"""A user's regression with some rows held out, by a decomposition or by Lanczos."""

import numpy as np

from pipeline.numerics import EPS, Floats
from pipeline.problems.user.regression import Regression
from pipeline.records import HeldOut
from pipeline.spectra.decomposition import Decomposition, of_gradient, with_held_out
from pipeline.spectra.lanczos import Lanczos


def decomposed(training: Regression, held: Regression) -> Decomposition:
    return with_held_out(training.matrix, training.target, held.matrix, held.target, training.shift)


def by_lanczos(training: Regression, held: Regression, steps: int) -> Decomposition:
    """The atoms are Gauss's nodes, which follow gradient descent for at least steps²/8 steps."""
    predictions = []

    def product(vector: Floats) -> Floats:
        predictions.append(held.predict(vector))
        return training.product(vector)

    run = Lanczos(product, training.correlate(training.target), 4 * EPS, steps)
    run.advance(steps)
    nodes, parts = run.modes()
    kept = np.flatnonzero(nodes > 64 * EPS * nodes[-1])[::-1]
    nodes, parts = nodes[kept], parts[:, kept]
    images = np.transpose(predictions) @ parts
    held_out = HeldOut(nodes, images, 1 / nodes[:, None], held.target[:, None])
    return Decomposition(of_gradient(nodes, np.sum(parts**2, axis=0), 0.0), held_out)
