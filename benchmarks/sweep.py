"""The default sweep against the least that it could cost, and against a plain design."""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Line, cost, empty_folder, ratio, report, seconds, sweep_cost
from pipeline.app.config.composition import plan_overrides
from pipeline.numerics import Floats, checkpoints
from pipeline.point import Point

BASELINES = Path(__file__).with_name("baselines")


def sweeps() -> Iterator[Line]:
    with empty_folder() as ours, empty_folder() as floor, empty_folder() as plain:
        sweep = sweep_cost(cwd=ours)
        writes = cost(str(BASELINES / "only_writes.py"), str(ours / "mlruns/mlflow.db"), cwd=floor)
        yield ratio("sweep against only writing its runs", sweep.seconds, writes.seconds, at_most=2)
        yield Line("largest process", f"{sweep.largest:.0f} MB", "< 600 MB", sweep.largest < 600)
        naive = cost(str(BASELINES / "plain_design.py"), cwd=plain)
        yield ratio("plain design against the sweep", naive.seconds, sweep.seconds, at_least=8)


def exact_curve(point: Point, steps: Floats) -> None:
    spectrum = point.problem.build(point.at, point.method.resolution(point.at.horizon), {})
    point.method.run(spectrum, 1 / spectrum.smoothness, steps, 0)


def direct_sum(point: Point, steps: Floats) -> list[float]:
    at, ranks = point.at, np.arange(1.0, 10**6 + 1)
    curvature = at.relative_ridge + ranks**-at.alpha
    energy = ranks**-at.beta / (1 + at.relative_ridge * ranks**at.alpha) ** 2 * curvature / 2
    log_factor = np.log1p(-curvature[1:] / curvature[0])
    return [float(energy[1:] @ np.exp(2 * k * log_factor)) for k in steps]


def curves() -> Iterator[Line]:
    steps, points = checkpoints(10**6, 200), [entry.point for entry in plan_overrides([]).points]
    ours = [seconds(partial(exact_curve, point, steps), 3) for point in points]
    direct = [seconds(partial(direct_sum, point, steps)) for point in points]
    medians = (1e3 * statistics.median(times) for times in (direct, ours))
    yield ratio("direct sum at d = 10⁶ against a curve at ∞", *medians, at_least=100, unit="ms")


if __name__ == "__main__":
    sys.exit(report(line for part in (sweeps, curves) for line in part()))
