"""Any deterministic update on an objective, step by step."""

import math
from typing import NamedTuple

import numpy as np

from pipeline.numerics import Floats, log
from pipeline.optimize.engines import losses
from pipeline.optimize.engines.compiling import chunks, compiled
from pipeline.optimize.update import Output, Search, Update
from pipeline.records import Loss, Objective, Trajectory


class _Function(NamedTuple):
    loss: Loss
    features: Floats
    labels: Floats
    ridge: float
    smoothness: float
    start: Floats


@np.errstate(over="ignore", invalid="ignore")  # an overflow ends the run as diverged
def run(objective: Objective, update: Update, steps: Floats, output: Output) -> Trajectory:
    function = _Function(*(getattr(objective, name) for name in _Function._fields))
    theta = objective.start.copy()
    velocity, weighted, gradient = np.zeros((3, len(theta)))
    carry = np.array([update.step / 2, 0.0, objective.value(theta)])  # last step, Σγ_t, least F
    plain = output == "last" and update == Update(update.step)
    population = objective.population.risk() if objective.population else None
    rows = []
    for done, until in zip([0, *steps[:-1].astype(int)], steps.astype(int), strict=True):
        for chunk in chunks(done, until, objective.features.size + len(theta)):
            state = (theta, velocity, weighted, carry)
            _advance(function, *state, update, output == "best", chunk.start, chunk.stop)
        if not math.isfinite(objective.value(theta)):
            break
        iterate = weighted / carry[1] if output == "average" and carry[1] else theta
        row: dict[str, float] = {output: objective.gap(iterate)}
        if output == "best":
            row[output] = max(carry[2] - objective.minimum, objective.accuracy)
        else:
            row["distance"] = float(np.linalg.norm(iterate - objective.minimizer))
        if plain:
            _evaluate(function, theta, gradient, False)
            row["gradient"] = float(np.linalg.norm(gradient))
            row["next_gap"] = objective.gap(theta - update.step * gradient)
        if population:
            row["population"] = population.gap(iterate)
        rows.append(row)

    series = {name: log([row[name] for row in rows]) for name in rows[0]}
    climbed = objective.gap(theta) > objective.gap(objective.start)
    smooth = objective.smoothness < math.inf and update.radius == math.inf
    unstable = smooth and not update.is_stable(objective.smoothness, steps[-1])
    # A subgradient step is not meant to descend: its bound holds for any step size.
    bounded = objective.lipschitz < math.inf and (output == "best" or update.decay > 0)
    diverged = len(rows) < len(steps) or (climbed and unstable and not bounded)
    return Trajectory(steps[: len(rows)], series[output], diverged, series)


@compiled()
def _advance(
    function: _Function,
    theta: Floats,
    velocity: Floats,
    weighted: Floats,
    carry: Floats,
    update: Update,
    track_best: bool,
    start: int,
    stop: int,
) -> None:
    gradient, probe = np.empty_like(theta), np.empty_like(theta)
    for t in range(start, stop):
        momentum = max(t - 2, 0) / (t + update.r - 2) if update.r and t > 1 else update.momentum
        ahead = momentum if update.lookahead else 0.0
        for i in range(len(theta)):
            probe[i] = theta[i] + ahead * velocity[i]
        value = _evaluate(function, probe, gradient, track_best or update.search != Search.NONE)
        if track_best:
            carry[2] = min(carry[2], value)
        step = update.step * t**-update.decay if update.decay else update.step
        if update.search == Search.EXACT:
            step = carry[0] = _exact_step(function, theta, gradient)
        elif update.search == Search.BACKTRACKING:
            step = carry[0] = _backtrack(function, theta, gradient, value, 2 * carry[0])
        carry[1] += step
        for i in range(len(theta)):
            weighted[i] += step * theta[i]
            velocity[i] = momentum * velocity[i] - step * gradient[i]
            theta[i] += velocity[i]
        losses.project(theta, function.start, update.radius)


@compiled()
def _evaluate(function: _Function, theta: Floats, gradient: Floats, with_value: bool) -> float:
    """Write a subgradient at θ into `gradient`. F(θ) costs as much again, so it is optional."""
    loss, features, labels, ridge = (
        function.loss,
        function.features,
        function.labels,
        function.ridge,
    )
    for i in range(len(theta)):
        gradient[i] = ridge * theta[i]
    if loss == Loss.MAXIMUM:
        largest = np.argmax(theta)
        gradient[largest] = labels[0]
        return float(labels[0] * theta[largest])
    total, share = 0.0, 1 / len(labels)
    for row in range(len(labels)):
        prediction = losses.dot(features[row], theta)
        losses.add_scaled(
            gradient, share * losses.slope(loss, prediction, labels[row]), features[row]
        )
        if with_value:
            total += losses.value(loss, prediction, labels[row])
    return float(share * total + ridge * losses.dot(theta, theta) / 2)


@compiled()
def _backtrack(
    function: _Function, theta: Floats, gradient: Floats, value: float, step: float
) -> float:
    scratch, squared = np.empty_like(theta), losses.dot(gradient, gradient)
    if squared == 0:
        return step / 2
    # A step up to 1/L passes in exact arithmetic, so rounding cannot shrink it further.
    while step * function.smoothness > 1:
        if (
            _evaluate(function, theta - step * gradient, scratch, True)
            <= value - step * squared / 2
        ):
            break
        step /= 2
    return step


@compiled()
def _exact_step(function: _Function, theta: Floats, gradient: Floats) -> float:
    """The root of the slope along the gradient, by doubling and then the Illinois rule."""
    scratch, descent = np.empty_like(theta), losses.dot(gradient, gradient)
    low, slope_low, high = 0.0, -descent, 1 / function.smoothness
    if descent * high < 1e-28:  # no decrease that a float could show
        return high
    for _ in range(60):
        _evaluate(function, theta - high * gradient, scratch, False)
        slope_high = -losses.dot(scratch, gradient)
        if slope_high >= 0:
            break
        low, slope_low, high = high, slope_high, 2 * high
    for _ in range(30):
        if abs(slope_high) <= 1e-10 * descent or slope_high == slope_low:
            break
        trial = high - slope_high * (high - low) / (slope_high - slope_low)
        _evaluate(function, theta - trial * gradient, scratch, False)
        slope = -losses.dot(scratch, gradient)
        if slope * slope_high < 0:
            low, slope_low = high, slope_high
        else:
            slope_low /= 2
        high, slope_high = trial, slope
    return high
