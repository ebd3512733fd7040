"""The compiled loops against NumPy and scikit-learn."""

import sys
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from sklearn.linear_model import SGDClassifier

from benchmarks.harness import Line, point, ratio, report, seconds
from pipeline.numerics import Floats, checkpoints
from pipeline.point import run_stages
from pipeline.records import Objective, Resolution

HORIZON = 10**5
UPDATES = 2 * 10**7  # our time includes the gaps at 200 checkpoints, which the rival does not take


def numpy_nesterov(alpha: float, beta: float, dim: int) -> None:
    ranks = np.arange(1.0, dim + 1)
    kept, theta = 1 - ranks**-alpha, ranks ** (-beta / 2)
    previous = theta
    for k in range(HORIZON):
        previous, theta = theta, kept * (theta + (k - 1) / (k + 2) * (theta - previous))
        if k % 100 == 0:  # a fair rival does not wade through denormals
            dead = np.abs(theta) < 1e-100
            theta[dead] = previous[dead] = 0


def nesterov(alpha: float, beta: float) -> Iterator[Line]:
    keys = (f"alpha={alpha}", f"beta={beta}", "lambda_k=0", f"horizon={HORIZON}")
    chosen, steps = point("optimizer=nesterov", *keys), checkpoints(HORIZON, 200)
    usual = chosen.method.resolution(HORIZON)

    def curve(resolution: Resolution = usual) -> Floats:
        spectrum = chosen.problem.build(chosen.at, resolution, {})
        return chosen.method.run(spectrum, 1.0, steps, 0).log_gap

    # The reference has four times the atoms where modes oscillate, and follows the tail further.
    finer = replace(usual, elapsed=1e3 * usual.elapsed, oscillating=4 * HORIZON, damped=False)
    error = float(np.abs(curve() - curve(finer)).max())
    yield Line(f"Nesterov α={alpha} β={beta}: error", f"{error:.1e}", "≤ 1e-6", error <= 1e-6)
    plain = seconds(lambda: numpy_nesterov(alpha, beta, 10**5))
    yield ratio("  NumPy at d = 10⁵ against it", plain, seconds(curve, 3), at_least=20)


def sgd(problem: str, loss: str, dim: int) -> Iterator[Line]:
    keys = (f"problem={problem}", "problem.n=2000", f"problem.d={dim}", "optimizer.replicates=2")
    chosen = point("optimizer=sgd", "optimizer.schedule=inverse_sqrt", *keys)
    data = chosen.problem.build(chosen.at, Resolution(1), chosen.problem.prepare(0))
    assert isinstance(data, Objective)
    rival = SGDClassifier(
        loss, penalty=None, fit_intercept=False, tol=None, max_iter=UPDATES // 2000
    )
    rival.set_params(learning_rate="invscaling", eta0=1.0)
    steps = checkpoints(UPDATES // 2, 200)  # for each of the two replicates
    ours = seconds(lambda: chosen.method.run(data, 1.0, steps, 0), 3) / UPDATES
    theirs = seconds(lambda: rival.fit(data.features, data.labels), 3) / UPDATES
    what = f"SGD against SGDClassifier, {problem}, d = {dim}"
    yield ratio(what, 1e9 * ours, 1e9 * theirs, at_most=1, unit="ns")


def peak_bytes(*overrides: str) -> float:
    chosen = point(*overrides)
    run_stages(chosen, lambda problem, seed: {})
    tracemalloc.start()
    run_stages(chosen, lambda problem, seed: {})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def memory() -> Iterator[Line]:
    for what, keys in {
        "Nesterov": ("optimizer=nesterov", "problem=geometric"),
        "SGD": ("optimizer=sgd", "problem=logistic", "optimizer.replicates=2"),
    }.items():
        short, long = (peak_bytes(*keys, f"horizon={horizon}") for horizon in ("1e6", "3e7"))
        yield ratio(
            f"{what}'s memory, at 30 times the horizon", long, short, at_most=1.5, unit="MB"
        )


if __name__ == "__main__":
    losses = (("logistic", "log_loss"), ("hinge", "hinge"))
    sgds = (sgd(*loss, dim) for loss in losses for dim in (20, 200))
    sys.exit(report(chain(nesterov(1, 2), nesterov(2, 1), *sgds, memory())))
