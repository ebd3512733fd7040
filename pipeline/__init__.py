"""Scaling laws of optimization.

The names in `__all__` are the public Python interface, and stay stable; see docs/python.md.
They load on first use, so importing the package is instant.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.app.api import Sweep, load_sweep, master_curve, sweep
    from pipeline.curves.analysis import fit_curve
    from pipeline.curves.result import CurveFit
    from pipeline.curves.runs import RunsFit, fit_runs
    from pipeline.errors import InputError
    from pipeline.forecasting import Forecast, forecast

__version__ = "0.2.0"
__all__ = [
    "CurveFit",
    "Forecast",
    "InputError",
    "RunsFit",
    "Sweep",
    "fit_curve",
    "fit_runs",
    "forecast",
    "load_sweep",
    "master_curve",
    "sweep",
]

_HOMES = {
    "pipeline.app.api": ("Sweep", "load_sweep", "master_curve", "sweep"),
    "pipeline.errors": ("InputError",),
    "pipeline.curves.analysis": ("fit_curve",),
    "pipeline.curves.result": ("CurveFit",),
    "pipeline.curves.runs": ("RunsFit", "fit_runs"),
    "pipeline.forecasting": ("Forecast", "forecast"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
