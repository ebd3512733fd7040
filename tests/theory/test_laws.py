"""Each law against mpmath's integral, and against the exact curve that it describes."""

import mpmath
import numpy as np
import pytest

from pipeline.theory import laws
from tests.support import run, values

OMEGA, STEPS = 0.75, 1e8


def integral(z, squared_filter, pieces=(0, 1e-3, 1, 10, 100, mpmath.inf)):
    return float(mpmath.quad(lambda u: u**OMEGA / (u + z) * squared_filter(u + z), pieces))


def shape(law, z):
    time = law.time(np.array([STEPS]))[0]
    scales = laws.Scales(OMEGA, 2.0, 1.0, z / time)
    return np.exp(law.log_shape(scales, np.array([STEPS]))[0]) * time**OMEGA


@pytest.mark.parametrize("z", [0, 0.3, 8])
@pytest.mark.parametrize("tail", [1, 0.25])
def test_the_master_curve_of_an_average(z, tail):
    def squared_filter(x):
        return (mpmath.exp(-(1 - tail) * x) * mpmath.expm1(-tail * x) / (tail * x)) ** 2

    assert shape(laws.AveragingLaw(tail), z) == pytest.approx(integral(z, squared_filter), 1e-6)


@pytest.mark.parametrize("z", [0, 2, 50])
def test_the_master_curve_of_momentum(z):
    """With r = 5 the integrand falls fast enough for its first 120 radians to do."""

    def squared_filter(x):
        return (8 * mpmath.besselj(2, mpmath.sqrt(x)) / x) ** 2

    tail = 64 / np.pi / (2.5 - OMEGA) * 120 ** (2 * OMEGA - 5)
    expected = integral(z, squared_filter, np.linspace(0, 120, 21) ** 2) + tail
    for law in (laws.HeavyBallLaw(5), laws.NesterovLaw(5)):
        assert shape(law, z) == pytest.approx(expected, 2e-4)


@pytest.mark.parametrize(
    ("optimizer", "keys"),
    [
        ("averaged_gd", {}),
        ("averaged_gd", {"optimizer_tail": 0.5}),
        ("gd", {"optimizer_schedule": "wsd", "optimizer_warmup": 0.1}),
        ("heavy_ball", {"optimizer_r": 4}),
        ("nesterov", {"beta": 2}),
        ("nesterov", {"beta": 5}),
        ("sgd", {"beta": 0.5, "optimizer_momentum": 0.5, "optimizer_batch_size": 4}),
    ],
    ids=str,
)
def test_a_law_gives_the_gap_with_its_constant(optimizer, keys):
    result = run("power_law", optimizer, horizon=1e11, checkpoints=30, lambda_k=2, **keys)
    assert result.metrics["bounds/law_ratio"] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "law", [laws.Law(), laws.DescentLaw(), laws.NesterovLaw(4), laws.StochasticLaw(0.2, 0.5)]
)
def test_a_stored_law_comes_back_as_itself(law):
    assert laws.restore(law.stored()) == law


# These are PEPit's worst cases for L = R = 1, after 1, 3, 6 and 10 steps.
@pytest.mark.parametrize(
    ("optimizer", "step_size", "worst"),
    [
        ("gd", 0.5, [0.14814815, 0.05665278, 0.029438209, 0.017947123]),
        ("gd", 1, [0.074074074, 0.028326391, 0.014719108, 0.0089735608]),
        ("nesterov", 1, [0.074074074, 0.026121499, 0.010244887, 0.0045858711]),
    ],
)
def test_the_worst_quadratic(optimizer, step_size, worst):
    result = run("power_law", optimizer, beta=2, lambda_k=0, horizon=10, step_size=step_size)
    bound = values(result, "bounds/worst_quadratic") / (np.pi**2 / 6)
    np.testing.assert_allclose(bound[[0, 2, 5, 9]], worst, rtol=1e-5)


@pytest.mark.parametrize("optimizer", ["averaged_gd", "heavy_ball", "nesterov"])
def test_the_worst_quadratic_is_the_largest_gap_of_one_mode(optimizer):
    result = run("power_law", optimizer, beta=2, lambda_k=0, horizon=150)
    h = np.geomspace(1e-6, 1, 20_000)
    path = [np.ones_like(h)]
    for k in range(150):
        ahead = path[-1] + (optimizer != "averaged_gd") * (k - 1) / (k + 2) * (
            path[-1] - path[max(k - 1, 0)]
        )
        path.append(ahead - h * (ahead if optimizer == "nesterov" else path[-1]))
    output = np.mean(path[:-1], axis=0) if optimizer == "averaged_gd" else path[-1]
    worst = (h * output**2).max() / 2 * np.pi**2 / 6
    assert values(result, "bounds/worst_quadratic")[-1] == pytest.approx(worst, rel=1e-4)
