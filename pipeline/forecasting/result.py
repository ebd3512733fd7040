"""What a forecast says. The fields are also the keys of `forecast --json`."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """The iterations to the same ε if one option had another value."""

    option: str
    value: str | float
    iterations: int
    exact: bool


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """The first step k at which F(θ_k) − F* ≤ ε (F(θ₀) − F*), at the step size 1/(L + λ).

    A value that is not known is `None`.
    """

    iterations: int
    iterations_low: int | None
    iterations_high: int | None
    exact: bool  # the three counts are one
    optimizer: str
    epsilon: float
    ridge: float
    method: str  # "exact" or "lanczos"
    products: int  # with the Hessian, in all, for this count
    rows: int  # that were used; of a Hessian, its dimension
    rows_left_out: int
    columns: int  # after one-hot encoding, and before any random features
    dimension: int  # of θ
    top_eigenvalue: float  # L, without the ridge
    alpha: float | None
    beta: float | None
    omega: float | None
    law_iterations: int | None  # what the power law with these exponents would say
    law_objection: str | None  # why it says nothing, or is not to be trusted
    bound_iterations: Mapping[str, int | None]  # what each textbook bound guarantees
    knee: float | None
    knee_cause: str | None  # "ridge" or "dimension"
    alternatives: tuple[Alternative, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
