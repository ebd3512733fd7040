"""Ten times the points against the default sweep. `--large` adds a sweep of 10,000 points."""

import sys
from collections.abc import Iterator

from benchmarks.harness import Line, ratio, report, sweep_cost


def lines(large: bool) -> Iterator[Line]:
    small, big = sweep_cost(), sweep_cost("alpha=range(1,3,0.05)")
    yield ratio("1,320 points against 132: time", big.seconds, small.seconds, at_most=11)
    yield ratio("memory, all processes", big.total, small.total, at_most=1.5, unit="MB")
    yield ratio("memory, largest process", big.largest, small.largest, at_most=1.5, unit="MB")
    yield ratio("first result", big.first_result, small.first_result, at_most=2)
    if large:
        grid = (
            "alpha=range(1,3,0.05)",
            "beta=range(0.5,3,0.1)",
            "lambda_k=0,0.003,0.01,0.03,0.1,0.3,1,3,10,30",
        )
        huge = sweep_cost(*grid)
        yield Line(
            "10,000 points",
            f"{huge.seconds:.0f} s, largest process {huge.largest:.0f} MB",
            "finishes",
            True,
        )


if __name__ == "__main__":
    sys.exit(report(lines("--large" in sys.argv)))
