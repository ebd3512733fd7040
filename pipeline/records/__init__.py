"""The frozen records that pass between the stages."""

from pipeline.records.instances import (
    Instance,
    Loss,
    Objective,
    Population,
    Resolution,
    Spectrum,
    Traits,
)
from pipeline.records.outcomes import (
    Comparison,
    Curve,
    Cutoff,
    Estimate,
    Fit,
    Inapplicable,
    Key,
    PointResult,
    SpectrumFit,
    Status,
    Trajectory,
)

__all__ = [
    "Comparison",
    "Curve",
    "Cutoff",
    "Estimate",
    "Fit",
    "Inapplicable",
    "Instance",
    "Key",
    "Loss",
    "Objective",
    "PointResult",
    "Population",
    "Resolution",
    "Spectrum",
    "SpectrumFit",
    "Status",
    "Traits",
    "Trajectory",
]
