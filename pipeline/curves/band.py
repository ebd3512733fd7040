"""Forecasts at several steps, each with its 95% interval."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from pipeline.numerics import Floats, exp
from pipeline.records import Estimate

Z95 = 1.96
_LOG_RANGE = 690.0  # The ends of a wild interval stay finite and positive.


class Band(NamedTuple):
    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def from_logs(cls, log_value: Floats, error: Floats) -> Self:
        """From the log loss and its standard error."""
        logs = (log_value, log_value - Z95 * error, log_value + Z95 * error)
        return cls(*(exp(np.clip(part, -_LOG_RANGE, _LOG_RANGE)) for part in logs))

    def holding(self, values: Floats) -> "Band":
        """The same forecast, with its interval stretched to hold another one."""
        return Band(self.value, np.minimum(self.low, values), np.maximum(self.high, values))


Course: TypeAlias = Callable[[Floats], Band]  # It gives a run's loss at any steps.


def at_step(course: Course, step: float) -> Estimate:
    return Estimate(*(float(part[0]) for part in course(np.array([float(step)]))))
