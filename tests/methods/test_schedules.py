"""Schedules, tail averages, tunings and SGD's momentum, against loops that spell them out."""

import math

import numpy as np
import pytest

from tests.support import run, values

STEPS, RIDGE = 50, 0.5 / 50
RANKS = np.arange(1.0, 13)
SIGMA, H = RANKS**-2, RANKS**-2 + RIDGE
START = RANKS**-0.5 * SIGMA / H
KEYS = {"dim": 12, "horizon": STEPS, "lambda_k": 0.5}


def factor(schedule, warmup, t):
    if t <= warmup:
        return t / warmup
    done = (t - 1 - warmup) / (STEPS - warmup)
    return {
        "linear": 1 - done,
        "cosine": (1 + math.cos(math.pi * done)) / 2,
        "wsd": min(1, (STEPS - t + 1) / (0.2 * STEPS)),
        "power": (t / max(warmup, 1)) ** -0.5,
    }[schedule]


def iterates(steps, momentum=lambda k: 0, lookahead=False):
    path = [START]
    for k, step in enumerate(steps):
        ahead = path[-1] + momentum(k) * (path[-1] - path[max(k - 1, 0)])
        path.append(ahead - step * H * (ahead if lookahead else path[-1]))
    return np.array(path)


@pytest.mark.parametrize("optimizer", ["gd", "nesterov", "heavy_ball"])
@pytest.mark.parametrize("schedule", ["linear", "cosine", "wsd", "power"])
@pytest.mark.parametrize(("typed", "warmup"), [(0, 0), (0.1, 5), (8, 8)])
def test_a_schedule_and_its_warm_up(optimizer, schedule, typed, warmup):
    result = run(
        "power_law", optimizer, optimizer_schedule=schedule, optimizer_warmup=typed, **KEYS
    )
    steps = [factor(schedule, warmup, t) / H[0] for t in range(1, STEPS + 1)]
    momentum = lambda k: (optimizer != "gd") * (k - 1) / (k + 2)  # noqa: E731
    path = iterates(steps, momentum, optimizer == "nesterov")
    np.testing.assert_allclose(values(result), path**2 @ H / 2, rtol=1e-9)
    stretched = schedule != "power" or typed == 0.1
    assert ("optimize/stretched" in result.notes) == stretched
    assert not (stretched and "fit/exponent" in result.metrics)


@pytest.mark.parametrize("tail", [0.5, 0.1])
@pytest.mark.parametrize("schedule", ["constant", "linear"])
def test_the_average_over_a_tail(tail, schedule):
    result = run(
        "power_law", "averaged_gd", optimizer_tail=tail, optimizer_schedule=schedule, **KEYS
    )
    steps = np.array([1 - (schedule == "linear") * k / STEPS for k in range(STEPS)]) / H[0]
    path, gaps = iterates(steps), []
    for k in range(1, STEPS + 1):
        last = slice(k - math.ceil(round(tail * k, 9)), k)
        gaps.append(np.average(path[last], 0, steps[last]) ** 2 @ H / 2)
    np.testing.assert_allclose(values(result)[1:], gaps, rtol=1e-8)


def test_polyaks_tuning_of_the_heavy_ball():
    result = run("power_law", "heavy_ball", optimizer_momentum="strongly_convex", **KEYS)
    top, least = math.sqrt(H[0]), math.sqrt(H[-1])
    path = iterates(
        [4 / (top + least) ** 2] * STEPS, lambda k: ((top - least) / (top + least)) ** 2
    )
    np.testing.assert_allclose(values(result), path**2 @ H / 2, rtol=1e-9)


@pytest.mark.parametrize(("batch", "noise"), [(1, 0), (3, 0.4)])
def test_sgd_with_momentum_follows_the_full_covariance_of_its_state(batch, noise):
    keys = {"optimizer_batch_size": batch, "optimizer_noise": noise, "step_size": 0.1}
    result = run("power_law", "sgd", optimizer_momentum=0.7, **keys, **KEYS)
    step, eye, covariance = 0.1 / H[0], np.eye(12), np.diag(SIGMA)
    move = np.block([[1.7 * eye - step * np.diag(H), -0.7 * eye], [eye, 0 * eye]])
    state, gaps = np.outer(np.tile(START, 2), np.tile(START, 2)), []
    for _ in range(STEPS + 1):
        error = state[:12, :12]
        gaps.append(H @ np.diag(error) / 2)
        # By Isserlis's theorem, this is the covariance of one Gaussian sample's gradient.
        scatter = covariance @ error @ covariance + covariance * (SIGMA @ np.diag(error) + noise**2)
        state = move @ state @ move.T
        state[:12, :12] += step**2 / batch * scatter
    np.testing.assert_allclose(values(result), gaps, rtol=1e-10)
