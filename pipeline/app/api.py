"""Sweeps as data frames, run in this process or loaded from a folder."""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from pipeline.aggregate import find_analysis
from pipeline.aggregate.overview import point_row
from pipeline.app.sweep.folder import SweepFolder
from pipeline.app.sweep.publish import summarize
from pipeline.errors import InputError
from pipeline.numerics import LOG_10, Floats, exp
from pipeline.point import run_stages
from pipeline.records import PointResult
from pipeline.theory.special import log_transition


class Sweep:
    """The results of a sweep. `sweep` and `load_sweep` make one."""

    def __init__(self, experiment: str, analysis: str, results: Sequence[PointResult]) -> None:
        self._experiment, self._analysis, self._results = experiment, analysis, results

    def __repr__(self) -> str:
        return f"<Sweep {self._experiment}: {len(self._results)} points>"

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row for each point, with the columns of points.csv."""
        return pd.DataFrame(map(point_row, self._results)).rename_axis("point")

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Every curve in long form: `point`, `curve`, `step`, `value` and `log10_value`.

        `point` is the index of `points`. The logarithm stays exact where the value underflows.
        """
        entries = [
            (point, name, curve)
            for point, result in enumerate(self._results)
            for name, curve in result.curves.items()
        ]
        lengths = [len(curve.steps) for *_, curve in entries]
        steps, log_values = np.hstack([np.empty((2, 0)), *(curve for *_, curve in entries)])
        columns = {
            "point": np.repeat([point for point, *_ in entries], lengths),
            "curve": pd.Categorical([name for _, name, _ in entries]).repeat(lengths),
            "step": steps,
            "value": exp(log_values),
            "log10_value": log_values / LOG_10,
        }
        return pd.DataFrame(columns)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The analysis, as in summary.json."""
        return summarize(self._experiment, find_analysis(self._analysis)(self._results))


def sweep(*overrides: str) -> Sweep:
    """Run what `python -m pipeline -m` would with these overrides, here, and write nothing.

    >>> result = sweep("alpha=2", "beta=1")
    >>> result.summary["transition"][0]["verdict"]
    'recovered'
    """
    from pipeline.app.config.composition import plan_overrides

    plan = plan_overrides(overrides)
    if plan.output_dir:
        raise InputError("sweep() writes no files, so it takes no output_dir: use the command line")
    prepare = cache(lambda problem, seed: problem.prepare(seed))
    with threadpool_limits(1):  # as in a worker, so that the numbers are the same
        results = [run_stages(entry.point, prepare) for entry in plan.points]
    return Sweep(plan.experiment, plan.analysis, results)


def load_sweep(folder: str | os.PathLike[str]) -> Sweep:
    """Load the finished points of a sweep's folder, even while it runs."""
    stored = SweepFolder(Path(folder).absolute())
    manifest = stored.read_manifest()
    results, damaged = stored.read_results(manifest)
    if damaged:
        raise InputError(f"{damaged[0]} is damaged: the sweep's own command computes it again")
    return Sweep(manifest.experiment, manifest.analysis, list(results.values()))


def master_curve(exponent: float, z: ArrayLike) -> Floats:
    """c(z) = ω E_{ω+1}(z), the factor by which a ridge cuts the gap at z = 2γλk.

    >>> master_curve(1, [0, 1]).round(6).tolist()
    [1.0, 0.148496]
    """
    z = np.asarray(z, dtype=float)
    if not 0 < exponent < np.inf or not np.all(z >= 0):
        raise InputError("the exponent must be a number above 0, and z at least 0")
    return exp(log_transition(exponent, np.minimum(z, 1e300)))
