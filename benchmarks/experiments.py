"""Every experiment's default against the default sweep, each from an empty store."""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.linalg import eigh

from benchmarks.harness import Line, point, ratio, report, seconds, sweep_cost
from pipeline.app.config.location import choices
from pipeline.problems.random_features import RandomFeatures
from pipeline.theory.kernels import relu_features


def bare_decompositions() -> float:
    """The five eigendecompositions alone, one after another, with BLAS on all the cores."""
    total = 0.0
    for m, s in ((2, 0), (2, 1), (3, 0), (3, 1), (5, 1)):
        problem = point("problem=random_features", f"problem.m={m}", f"problem.s={s}").problem
        assert isinstance(problem, RandomFeatures)
        inputs, weights, _ = problem.sample(0)
        features = relu_features(inputs, np.asarray(weights), s)
        gram = features @ features.T
        total += seconds(partial(eigh, gram, driver="evd"))
    return total


def lines() -> Iterator[Line]:
    default = sweep_cost().seconds
    for name in choices("experiment"):
        if name == "transition":
            continue
        found = sweep_cost(f"experiment={name}")
        yield ratio(name, found.seconds, default, at_most=4)
        if name == "random_features":
            allowed = 1.5 * bare_decompositions() + default
            yield ratio("  against 1.5 decompositions + default", found.seconds, allowed, at_most=1)
            yield Line(
                "  memory, all processes", f"{found.total:.0f} MB", "< 2 GB", found.total < 2000
            )


if __name__ == "__main__":
    sys.exit(report(lines()))
