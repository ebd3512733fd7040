"""What analyses share: their result, and the grouping, naming and judging of points."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from pipeline.charts import Chart, Table
from pipeline.numerics import spread
from pipeline.records import Key, PointResult, Status

T = TypeVar("T")
Results: TypeAlias = Sequence[PointResult]
Row: TypeAlias = dict[str, Any]

_SYMBOLS = {"alpha": "α", "beta": "β", "lambda_k": "λk", "step_size": "step"}


@dataclass(frozen=True)
class Analysis:
    title: str
    question: str
    tables: Mapping[str, Table]  # by their names in summary.json
    charts: Sequence[Chart]


def converged(results: Results, **keys: Key) -> list[PointResult]:
    """The points that ran without fault, narrowed to the given problem, optimizer and so on."""
    return [r for r in results if r.status is Status.OK and keys.items() <= r.keys.items()]


def grouped(results: Iterable[PointResult], *across: str) -> list[list[PointResult]]:
    """Sets of points that differ only in the keys named."""
    groups = defaultdict(list)
    for result in results:
        groups[tuple(shared_keys(result, *across).items())].append(result)
    return list(groups.values())


def shared_keys(result: PointResult, *across: str) -> Row:
    return {key: value for key, value in result.keys.items() if key not in across}


def some(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spread, so that a large sweep's figures stay readable."""
    return [items[index] for index in spread(len(items), count)]


def varying(configs: Sequence[Mapping[str, Any]]) -> list[str]:
    """The keys that tell configs apart."""
    values = defaultdict(set)
    for config in configs:
        for key, value in config.items():
            values[key].add(value)
    axes = [key for key, seen in values.items() if len(seen) > 1]
    others = [key for key in axes if key != "horizon"]

    def distinct(keys: list[str]) -> int:
        return len({tuple(config.get(key) for key in keys) for config in configs})

    # A horizon that follows from the other keys, as an automatic one does, tells nothing more.
    return others if distinct(others) == distinct(axes) else axes


def symbol(key: str) -> str:
    return _SYMBOLS.get(key, key.rpartition(".")[2])


def name_by(keys: Mapping[str, Any], axes: Sequence[str]) -> str:
    """A name such as `α=1.5 β=2 λk=0.001`."""
    default = [key for key in ("problem", "optimizer", "alpha", "beta", "lambda_k") if key in keys]
    return " ".join(_word(key, keys[key]) for key in [k for k in axes if k in keys] or default)


def labeller(results: Results, *across: str) -> Callable[[PointResult], str]:
    """Names each of these points by what sets it apart, leaving out the keys named."""
    axes = varying([shared_keys(result, *across) for result in results])
    return lambda result: name_by(shared_keys(result, *across), axes)


def keyed_table(
    title: str, rows: Sequence[Row], columns: Mapping[str, str], caption: str, keys: Iterable[str]
) -> Table:
    """A table whose rows start with a config, of which it shows the keys that vary."""
    keys = set(keys)
    axes = varying([{key: value for key, value in row.items() if key in keys} for row in rows])
    shown = {key: symbol(key) for key in axes} | dict(columns)
    filled = {key for row in rows for key, value in row.items() if value is not None}
    filled |= {key.removesuffix("_predicted") for key in filled}  # a law needs its measurement
    used = {key: head for key, head in shown.items() if key in filled}
    return Table(title, used, rows, caption)


def config_keys(results: Results) -> set[str]:
    return {key for result in results for key in result.keys}


def judged(
    measured: float | None, predicted: float | None, tolerance: float, lacking: str = ""
) -> Row:
    """A measurement beside its prediction. `lacking` says why either may be missing."""
    if measured is None or predicted is None:
        verdict, reason = "insufficient", lacking or "too few points to measure it"
    elif abs(measured - predicted) <= tolerance:
        verdict, reason = "recovered", None
    else:
        verdict, reason = "mismatch", f"off by {measured - predicted:.3g}, past {tolerance:.3g}"
    return {"measured": measured, "predicted": predicted, "verdict": verdict, "reason": reason}


JUDGED_COLUMNS = {key: key for key in ("quantity", "measured", "predicted", "verdict", "reason")}


def log_slope(x: Sequence[float], y: Sequence[float]) -> float | None:
    """The exponent of y against x, if there are three points to tell it."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0]) if len(set(x)) >= 3 else None


def why_not(result: PointResult, *names: str) -> str:
    """The first reason that a point gave for lacking one of these results."""
    notes = (result.notes.get(name, "") for name in names)
    prefix = "does not apply: "
    return next((note.removeprefix(prefix) for note in notes if note.startswith(prefix)), "")


def _word(key: str, value: Any) -> str:
    if isinstance(value, str) and value != "inf":
        return value.replace("\\", "/").rpartition("/")[2]
    large = isinstance(value, int) and value >= 10**5 and float(f"{value:g}") == value
    return f"{symbol(key)}={value:g}" if large else f"{symbol(key)}={value}"
