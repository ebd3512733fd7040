"""The losses of a linear model, on whole arrays."""

import numpy as np

from pipeline.numerics import Floats
from pipeline.records import Loss

CLASSIFYING = frozenset({Loss.LOGISTIC, Loss.HINGE})
CURVATURE = {Loss.SQUARED: 1.0, Loss.LOGISTIC: 0.25}  # No second derivative is larger.


def mean_loss(loss: Loss, features: Floats, labels: Floats, ridge: float, theta: Floats) -> float:
    """F(θ)."""
    predictions = features @ theta
    if loss is Loss.LOGISTIC:
        terms = np.logaddexp(0, -labels * predictions)
    elif loss is Loss.HINGE:
        terms = np.maximum(0, 1 - labels * predictions)
    elif loss is Loss.ABSOLUTE:
        terms = np.abs(predictions - labels)
    else:
        terms = (predictions - labels) ** 2 / 2
    return float(terms.mean() + ridge * (theta @ theta) / 2)


def derivatives(
    loss: Loss, features: Floats, labels: Floats, theta: Floats
) -> tuple[Floats, Floats]:
    """The gradient and the Hessian of a smooth mean loss, without the ridge."""
    predictions = features @ theta
    if loss is Loss.LOGISTIC:
        wrong = sigmoid(-labels * predictions)
        slopes, curvatures = -labels * wrong, wrong * (1 - wrong)
    else:
        slopes, curvatures = predictions - labels, np.ones_like(labels)
    return features.T @ slopes / len(labels), (features.T * curvatures) @ features / len(labels)


def sigmoid(x: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -x)))
