"""A point's config as typed objects, or a message that names the key and what it allows."""

import math
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from pipeline.errors import InputError
from pipeline.methods.base import Method
from pipeline.point import Point
from pipeline.problems.base import Problem
from pipeline.records import Key
from pipeline.settings import Coordinates, Settings

S = TypeVar("S", bound=Settings)

# The keys that a problem may ignore, with the value that then stands in for each.
OPTIONAL_KEYS = {"alpha": 1.0, "beta": 1.0, "lambda_k": 0.0, "dim": math.inf}
_AUTO_SECONDS = 5.0  # horizon=auto stops short of a run that would take longer


def to_point(config: Mapping[str, Any]) -> Point:
    """Build a point from dotted keys. Its `keys` leave out those that the problem ignores."""
    problem: Problem = _group(config, "problem", Problem)  # type: ignore[type-abstract]
    method: Method = _group(config, "optimizer", Method)  # type: ignore[type-abstract]
    ignored = {key: value for key, value in OPTIONAL_KEYS.items() if key not in problem.uses}
    values = {key: config.get(key) for key in Coordinates.model_fields} | ignored
    automatic = values["horizon"] == "auto"
    at = validate(Coordinates, values | {"horizon": 1} if automatic else values)
    if automatic:
        at = at.model_copy(update={"horizon": _automatic_horizon(at, problem, method)})
    keys = {
        **{key: value for key, value in at if key not in ignored},
        "problem": config["problem"],
        **{f"problem.{key}": value for key, value in problem},
        "optimizer": config["optimizer"],
        **{f"optimizer.{key}": value for key, value in method},
    }
    return Point({key: _as_typed(value) for key, value in keys.items()}, at, problem, method)


def to_config(point: Point) -> dict[str, Key]:
    """The inverse of `to_point`, fit for JSON."""
    targets = {
        f"{group}._target_": f"{type(part).__module__}.{type(part).__qualname__}"
        for group, part in (("problem", point.problem), ("optimizer", point.method))
    }
    return {**point.keys, **targets}


def validate(model: type[S], values: Mapping[str, Any], prefix: str = "") -> S:
    try:
        return model(**values)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:  # a rule on several keys, which words its own message
            raise InputError(first["msg"].removeprefix("Value error, ")) from None
        name = str(first["loc"][0])
        field = model.model_fields.get(name)
        if field is None or name not in values:
            raise InputError(f"{prefix}{name}: {first['msg'].lower()}") from None
        allowed = f"it must be {field.description}" if field.description else None
        reason = allowed or first["msg"].replace("Input should", "it must")
        raise InputError(f"{prefix}{name}={_show(values[name])} is not allowed: {reason}") from None


def _group(config: Mapping[str, Any], group: str, base: type[S]) -> S:
    prefix = f"{group}."
    values = {k.removeprefix(prefix): v for k, v in config.items() if k.startswith(prefix)}
    target = values.pop("_target_", None)
    try:
        model = pkgutil.resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{prefix}_target_={target} cannot be imported: {error}") from None
    if not (isinstance(model, type) and issubclass(model, base)):
        raise InputError(f"{prefix}_target_={target} is no subclass of {base.__name__}")
    return validate(model, values, prefix)


def _automatic_horizon(at: Coordinates, problem: Problem, method: Method) -> int:
    """The most steps that keep this method inside the problem's natural range."""
    natural = problem.natural_horizon(at)
    steps = natural / at.step_size

    def fits(horizon: int) -> bool:
        resolution = method.resolution(horizon)
        seconds = method.seconds(problem.traits(at, resolution), horizon, at.checkpoints)
        return resolution.elapsed <= steps * (1 + 1e-9) and seconds <= _AUTO_SECONDS

    return _largest_round_number(fits)


def _largest_round_number(fits: Callable[[int], bool]) -> int:
    candidates = (
        lead * 10**power for power in range(13, -1, -1) for lead in (70, 50, 30, 20, 15, 10)
    )
    return next((candidate for candidate in candidates if fits(candidate)), 10)


def _as_typed(value: Any) -> Key:
    if isinstance(value, float):
        if value == math.inf:
            return "inf"
        return int(value) if value.is_integer() and abs(value) <= 1e15 else value
    return value if isinstance(value, int | str | None) else str(value)


def _show(value: Any) -> str:
    return (
        "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )
