"""The one public function."""

from collections.abc import Sequence
from typing import Any

from pipeline.forecasting.analysis import analyse
from pipeline.forecasting.journal import Journal
from pipeline.forecasting.request import (
    Features,
    Kind,
    Missing,
    Optimizer,
    Request,
    Scaling,
    Solver,
)
from pipeline.forecasting.result import Forecast
from pipeline.forecasting.sources import Source


def forecast(
    data: Any,
    target: Any = None,
    *,
    kind: Kind = "data",
    gradient: Any = None,
    ridge: float = 0.0,
    epsilon: float = 1e-3,
    optimizer: Optimizer = "gd",
    scale: Scaling = "standard",
    features: Features = "linear",
    width: int | None = None,
    bandwidth: float | None = None,
    missing: Missing = "drop",
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    method: Solver = "auto",
    max_steps: int = 1000,
    seed: int = 0,
) -> Forecast:
    """The iterations that bring a quadratic's gap down to `epsilon` times its first value.

    `data` is a path, a data frame, an array, a sparse matrix or a SciPy `LinearOperator`. As a data
    set it poses ‖y − Φθ‖²/(2n) + ridge · ‖θ‖²/2 from θ = 0, where `target` is y or names its
    column. With `kind` "hessian" or "eigenvalues" it is the curvature without the ridge, and
    `gradient` is the gradient at the start. The other arguments are the options of
    `python -m pipeline forecast`.

    Nothing is printed, written or logged: each decision is in the result's `notes` and `warnings`.
    Bad input raises a `ValueError` that names the cause.

    >>> forecast([1.0, 0.01], kind="eigenvalues", epsilon=1e-6).iterations
    458
    """
    request = Request.checked(
        kind=kind,
        ridge=ridge,
        epsilon=epsilon,
        optimizer=optimizer,
        scale=scale,
        features=features,
        width=width,
        bandwidth=bandwidth,
        missing=missing,
        drop=drop,
        categorical=categorical,
        method=method,
        max_steps=max_steps,
        seed=seed,
    )
    return analyse(Source(data, target, gradient), request, Journal()).forecast
