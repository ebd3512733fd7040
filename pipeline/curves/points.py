"""From logged values to the points that a law can be fitted to, with notes of what is left out."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.records import Curve

MIN_POINTS = 10  # twice what the fullest model and its noise level take
_LARGEST = 1e100  # of steps and losses, and of their inverses
_LEAST_SPAN = 1.01  # the last step over the first


@dataclass(frozen=True, eq=False)
class Points:
    curve: Curve
    notes: tuple[str, ...]
    not_positive: int  # the number of losses that had no logarithm


def usable_points(
    steps: ArrayLike, losses: ArrayLike, start: float | None, stop: float | None
) -> Points:
    """One point for each positive step from `start` to `stop` that has a positive loss."""
    steps, losses = as_floats(steps, "steps"), as_floats(losses, "losses")
    check_steps(steps, losses, "losses")
    if start is not None and stop is not None and start >= stop:
        raise InputError(f"the window's start, {start:g}, must lie before its stop, {stop:g}")
    inside = (steps >= (start or 0)) & (steps <= (math.inf if stop is None else stop))
    steps, losses, notes = steps[inside], losses[inside], []
    if (steps == 0).any():
        notes.append("left out step 0, where a power law is infinite")
        steps, losses = steps[steps > 0], losses[steps > 0]
    if (huge := np.abs(losses) > _LARGEST).any():
        raise InputError(
            f"the loss at step {steps[huge][0]:.10g} is infinite or past {_LARGEST:g}: "
            "if the run diverged, stop the window before that step"
        )
    unknown, not_positive = np.isnan(losses), losses < 1 / _LARGEST
    tiny = (losses[not_positive] > 0).any()
    too_low = f"below {1 / _LARGEST:g}" if tiny else "zero or negative"
    for left_out, kind in ((unknown, "NaN"), (not_positive, too_low)):
        if left_out.any():
            notes.append(
                f"left out {left_out.sum():,} of {len(losses):,} losses that are {kind}, "
                f"the first at step {steps[left_out][0]:.10g}"
            )
    kept = ~(unknown | not_positive)
    distinct, places, counts = np.unique(steps[kept], return_inverse=True, return_counts=True)
    if repeated := int((counts > 1).sum()):
        notes.append(
            f"averaged the losses at each repeated step ({repeated:,} in all): "
            "this assumes that they come from one run"
        )
    if len(distinct) < MIN_POINTS:
        where = "the curve" if inside.all() else "the window"
        raise InputError(
            f"a fit needs at least {MIN_POINTS} points with a positive step and loss, "
            f"and {where} has {len(distinct)}" + "".join(f"; {note}" for note in notes)
        )
    means = np.bincount(places, losses[kept]) / counts
    _check_spread(distinct, means)
    return Points(Curve(distinct, np.log(means)), tuple(notes), int(not_positive.sum()))


def check_step(value: float | None, name: str, least: float = 0.0) -> None:
    if value is not None and not least <= value <= _LARGEST:
        kind = "a positive step" if least else "a step of 0 or more"
        raise InputError(f"{name} must be {kind}, and finite, not {value:g}")


def as_floats(values: ArrayLike, name: str) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        array = np.asarray(values, dtype=float)
        if isinstance(values, np.ma.MaskedArray):
            array = np.where(values.mask, np.nan, array)
    except (TypeError, ValueError, RuntimeError) as error:  # the last from an attached tensor
        raise InputError(f"the {name} must be real numbers: {error}") from None
    if array.ndim != 1:
        raise InputError(f"the {name} must be one-dimensional, not of shape {array.shape}")
    return array


def check_steps(steps: Floats, values: Floats, name: str) -> None:
    if len(steps) != len(values):
        raise InputError(f"there are {len(steps):,} steps but {len(values):,} {name}")
    valid = (steps == 0) | ((steps > 1 / _LARGEST) & (steps < _LARGEST))
    if not valid.all():
        raise InputError(f"steps must be finite and not negative, but one is {steps[~valid][0]:g}")
    if len(back := np.flatnonzero(np.diff(steps) < 0)):
        raise InputError(
            f"the steps go back from {steps[back[0]]:.10g} to {steps[back[0] + 1]:.10g}, as after "
            "a restart: fit one run at a time, in the order of its steps"
        )


def _check_spread(steps: Floats, losses: Floats) -> None:
    if np.ptp(losses) <= 1e-12 * losses[0]:
        raise InputError(f"the loss is constant, at {losses[0]:g}: there is nothing to fit")
    if steps[-1] < _LEAST_SPAN * steps[0]:
        raise InputError(
            f"the steps only run from {steps[0]:.12g} to {steps[-1]:.12g}, too short a stretch for "
            "a power law: they must count from the start of training, unlike clock times"
        )
