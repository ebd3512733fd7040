"""Every deterministic method on every objective that it fits, against its literal update rule."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import ortho_group

from pipeline.errors import InputError
from tests.support import build, point, run, values

STEPS = 60
SMALL = {"problem_n": 40, "problem_d": 5}
PROBLEMS = [
    ("power_law", {"dim": 37, "alpha": 1.5, "beta": 0.5, "lambda_k": 0}),
    ("power_law", {"dim": 37, "alpha": 1.5, "beta": 0.5, "lambda_k": 0.3}),
    ("logistic", SMALL | {"problem_dataset": "iris"}),
    ("logistic", SMALL | {"problem_dataset": "wine", "lambda_k": 0.1}),
    ("least_squares", {"problem_dataset": "diabetes"}),
    ("hinge", SMALL),
    ("absolute_deviations", SMALL),
    ("bounded_logistic", SMALL | {"problem_D": 2, "problem_replicates": 2}),
    ("huber", {"problem_L": 2, "problem_R": 3}),
    ("max_of_coordinates", {"problem_B": 2, "problem_R": 3}),
]
METHODS = [
    *(
        ("gd", {"schedule": s})
        for s in ("constant", "inverse_sqrt", "inverse", "exact", "backtracking")
    ),
    ("averaged_gd", {}),
    ("nesterov", {"r": 3}),
    ("nesterov", {"r": 5}),
    ("nesterov", {"momentum": "strongly_convex"}),
    ("heavy_ball", {"r": 3}),
    ("heavy_ball", {"momentum": 0.6}),
    ("subgradient", {"schedule": "constant", "output": "best"}),
    ("subgradient", {"schedule": "inverse_sqrt", "output": "average"}),
    ("subgradient", {"schedule": "inverse", "output": "best", "radius": 1}),
]


def rotated_quadratic(keys):
    ranks, ridge = np.arange(1.0, keys["dim"] + 1), keys["lambda_k"] / STEPS
    curvature = ridge + ranks ** -keys["alpha"]
    basis = ortho_group.rvs(keys["dim"], random_state=0)
    hessian = basis * curvature @ basis.T
    best = basis @ (ranks ** (-keys["beta"] / 2) / (1 + ridge * ranks ** keys["alpha"]))
    return SimpleNamespace(
        gap=lambda x: (x - best) @ hessian @ (x - best) / 2,
        gradient=lambda x: hessian @ (x - best),
        start=0 * best,
        minimizer=best,
        L=curvature[0],
        mu=curvature[-1],
        B=np.inf,
        ball=np.inf,
    )


def literal_objective(name, objective):
    rows, y, ridge = objective.features, objective.labels, objective.ridge
    slopes = {
        "logistic": lambda p: -y * expit(-y * p),
        "least_squares": lambda p: p - y,
        "hinge": lambda p: -y * (y * p < 1),
        "absolute_deviations": lambda p: np.sign(p - y),
        "huber": lambda p: np.clip(p, -y, y),
    }

    def gradient(x):
        if name == "max_of_coordinates":
            return y[0] * np.eye(len(x))[np.argmax(x)]
        return rows.T @ slopes[name.removeprefix("bounded_")](rows @ x) / len(y) + ridge * x

    return SimpleNamespace(
        gap=lambda x: objective.value(x) - objective.minimum,
        gradient=gradient,
        start=objective.start,
        minimizer=objective.minimizer,
        L=objective.smoothness,
        mu=objective.strong_convexity,
        B=objective.lipschitz,
        ball=objective.ball,
    )


def searched_step(f, theta, schedule, last):
    g = f.gradient(theta)
    if g @ g < 1e-26:
        return last
    if schedule == "exact":
        return brentq(lambda s: f.gradient(theta - s * g) @ g, 0, 1e9, xtol=1e-14, maxiter=500)
    step = 2 * last
    while f.gap(theta - step * g) > f.gap(theta) - step * (g @ g) / 2 and step * f.L > 1:
        step /= 2
    return step


def literal_outputs(f, method, settings, step_size):
    distance = np.linalg.norm(f.start - f.minimizer)
    schedule = settings.get("schedule", "constant")
    gamma = step_size / f.L
    if method == "subgradient" and np.inf > f.B:
        gamma = step_size * distance / f.B / (np.sqrt(STEPS) if schedule == "constant" else 1)
    radius = min(f.ball, settings.get("radius", np.inf) * distance)
    thetas, steps = [f.start], [gamma / 2]
    for k in range(STEPS):
        theta, velocity = thetas[-1], thetas[-1] - thetas[max(k - 1, 0)]
        momentum = settings.get(
            "momentum", (k - 1) / (k + settings["r"] - 1) if "r" in settings else 0
        )
        if momentum == "strongly_convex":
            momentum = (1 - np.sqrt(f.mu / f.L)) / (1 + np.sqrt(f.mu / f.L))
        if schedule in ("exact", "backtracking"):
            steps.append(searched_step(f, theta, schedule, steps[-1]))
        else:
            steps.append(
                gamma / {"constant": 1, "inverse_sqrt": np.sqrt(k + 1), "inverse": k + 1}[schedule]
            )
        eta = theta + momentum * velocity
        moved = eta - steps[-1] * f.gradient(eta if method == "nesterov" else theta) - f.start
        thetas.append(f.start + moved * min(1, radius / max(np.linalg.norm(moved), 1e-300)))
    if method == "averaged_gd" or settings.get("output") == "average":
        return [f.start] + [
            np.average(thetas[:k], 0, steps[1 : k + 1]) for k in range(1, STEPS + 1)
        ]
    if settings.get("output") == "best":
        return [min(thetas[: max(k, 1)], key=f.gap) for k in range(STEPS + 1)]
    return thetas


def fits(problem, keys, method, settings):
    if problem in ("hinge", "absolute_deviations", "bounded_logistic", "max_of_coordinates"):
        return method == "subgradient"
    if settings.get("momentum") == "strongly_convex":
        return problem in ("power_law", "least_squares") or keys.get("lambda_k", 0) > 0
    return not (problem == "power_law" and "radius" in settings)


@pytest.mark.parametrize(("method", "settings"), METHODS, ids=str)
@pytest.mark.parametrize(("problem", "keys"), PROBLEMS, ids=str)
def test_method_follows_its_rule_or_is_refused(problem, keys, method, settings):
    all_keys = keys | {f"optimizer_{key}": value for key, value in settings.items()}
    all_keys |= {"horizon": STEPS, "step_size": 1.2}
    chosen = point(problem, method, **all_keys)
    traits = chosen.problem.traits(chosen.at, chosen.method.resolution(STEPS))
    if not fits(problem, keys, method, settings):
        with pytest.raises(InputError, match=r"use |give "):
            chosen.method.check(traits)
        return
    chosen.method.check(traits)

    f = (
        rotated_quadratic(keys)
        if problem == "power_law"
        else literal_objective(problem, build(chosen))
    )
    outputs = literal_outputs(f, method, settings, 1.2)
    result = run(problem, method, **all_keys)
    tolerance = 1e-5 if settings.get("schedule") == "exact" else 1e-9
    assert result.status == "ok"
    np.testing.assert_allclose(
        values(result), [f.gap(x) for x in outputs], rtol=tolerance, atol=1e-12
    )
    if settings.get("output") != "best":
        distances = [np.linalg.norm(x - f.minimizer) for x in outputs]
        np.testing.assert_allclose(
            values(result, "optimize/distance"), distances, rtol=tolerance, atol=1e-5
        )
