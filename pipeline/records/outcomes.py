"""What the stages find. Gaps are natural logarithms throughout."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from pipeline.numerics import Floats

Key: TypeAlias = str | int | float | bool | None


class Inapplicable(Exception):
    """A bound, a law or a fit has no value here; the message is the reason."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Curve(NamedTuple):
    steps: Floats
    log_values: Floats


@dataclass(frozen=True)
class SpectrumFit:
    """Stage 1: σ_i ≈ L i^−α and target_i ≈ T i^−κ over a window of ranks."""

    alpha: Estimate
    log_top: float  # log L
    kappa: Estimate | None  # None where the target has too little weight in the window
    log_target: float | None  # log T
    window: tuple[float, float]
    objection: str | None  # why this is no power law, if it is none


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Stage 2: the gap F(θ_k) − F* of a method's output, at checkpoints that start with step 0.

    `companions` holds the logarithms of whatever else the method records at the same steps;
    docs/outputs.md lists them.
    """

    steps: Floats
    log_gap: Floats
    diverged: bool = False
    companions: Mapping[str, Floats] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


class Cutoff(StrEnum):
    """The shape in which a power law ends."""

    NONE = "none"
    RIDGE = "ridge"  # c(z) = ω E_{ω+1}(z)
    SIZE = "size"  # the upper incomplete gamma function Γ(ω, z)


@dataclass(frozen=True)
class Fit:
    """Stage 3: a_k ≈ A k^−ω · cutoff(k/k_c), from the curve alone."""

    exponent: Estimate
    log_amplitude: float
    knee: Estimate | None  # None when no knee is seen
    cutoff: Cutoff
    window: tuple[float, float]
    residual: float  # root mean square, in log a


@dataclass(frozen=True, eq=False)
class Comparison:
    """Stage 4: an upper bound or a law, beside the measured quantity that it speaks of."""

    steps: Floats
    log_measured: Floats
    log_reference: Floats
    of_gap: bool = True  # False for a bound on another quantity, such as the distance


class Status(StrEnum):
    OK = "ok"
    DIVERGED = "diverged"
    FAILED = "failed"


@dataclass(frozen=True, eq=False)
class PointResult:
    """All that is kept of a point. Metrics, notes and curves go by their MLflow names."""

    keys: Mapping[str, Key]  # the config, as typed on the command line
    status: Status
    metrics: Mapping[str, float] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)
    curves: Mapping[str, Curve] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)

    def number(self, key: str) -> float:
        """The value of a numeric config key."""
        return float(str(self.keys[key]))
