"""What the textbook bounds and a fitted power law say of the same problem, and its knee."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pipeline.bounds import quadratic, smooth
from pipeline.bounds.laws import measured_laws
from pipeline.bounds.run import Guarantee, Run
from pipeline.fit.spectrum import fit_spectrum
from pipeline.forecasting.bracket import Bracket
from pipeline.forecasting.descent import first_step
from pipeline.forecasting.quadratic import FLAT, leading_modes
from pipeline.forecasting.request import Optimizer
from pipeline.numerics import Floats, log_sum
from pipeline.optimize.gradient_descent import GradientDescent
from pipeline.optimize.momentum import Nesterov
from pipeline.point import ending
from pipeline.records import Inapplicable, Spectrum, SpectrumFit, Trajectory

_BOUNDS: dict[Optimizer, dict[str, Guarantee]] = {
    "gd": {"strongly_convex": quadratic.strongly_convex, "one_over_k": quadratic.one_over_k},
    "nesterov": {"nesterov": partial(smooth.nesterov, r=3)},
}
_LEAST_RESOLVED = 12


@dataclass(frozen=True, eq=False)
class Reference:
    """A bound or a law: its count and its curve log(a_k/a₀), and any objection to it."""

    iterations: int | None = None
    curve: Callable[[Floats], Floats] | None = None
    objection: str | None = None


def bounds(bracket: Bracket, optimizer: Optimizer, epsilon: float) -> dict[str, Reference]:
    """Radau's rule has μ = λ and too large an R, so what it gives are still guarantees."""
    if not bracket.two_sided:
        unknown = Reference(objection="without a ridge, Lanczos cannot bound μ or R")
        return dict.fromkeys(_BOUNDS[optimizer], unknown)
    # R² is set against the gap at the start, which the other rule bounds from below.
    scale = {"strongly_convex": bracket.radau}
    return {
        name: _reference(bound, bracket.radau, scale.get(name, bracket.gauss), epsilon)
        for name, bound in _BOUNDS[optimizer].items()
    }


def known_modes(bracket: Bracket) -> Spectrum:
    """The leading modes whose ranks are known: all that are curved, or those Lanczos resolved."""
    spectrum, first = bracket.gauss, 1 if bracket.products else 0
    curved = int(np.sum(spectrum.log_eigenvalue > math.log(10 * FLAT * spectrum.top))) - first
    return leading_modes(spectrum, first, curved if bracket.complete else bracket.resolved)


def fitted_law(
    bracket: Bracket, dim: int, optimizer: Optimizer, epsilon: float
) -> tuple[SpectrumFit | None, Reference]:
    modes, fit = known_modes(bracket), None
    try:
        if bracket.complete:
            fit = fit_spectrum(modes)
        elif modes.dim < _LEAST_RESOLVED:
            raise Inapplicable(f"Lanczos resolved fewer than {_LEAST_RESOLVED} eigenvalues")
        else:  # the fit leaves out the last three quarters of a spectrum, and these are its first
            fit = fit_spectrum(replace(modes, dim=4 * modes.dim))
        # A doubtful law still gives its count, beside the objection.
        whole = modes if bracket.complete else replace(modes, dim=dim)
        laws = measured_laws(whole, replace(fit, objection=None))
    except Inapplicable as reason:
        return fit, Reference(objection=(fit and fit.objection) or str(reason))
    if optimizer == "gd":
        law = partial(GradientDescent(schedule="constant").law, laws=laws)
    else:
        law = partial(Nesterov(momentum="schedule", r=3).law, laws=replace(laws, dim=math.inf))
    reference = _reference(law, bracket.gauss, bracket.gauss, epsilon)
    return fit, replace(reference, objection=reference.objection or fit.objection)


def knee(bracket: Bracket) -> tuple[float | None, str | None]:
    """The step 1/(2γμ) from which the gap falls exponentially, and the larger part of μ.

    Before Lanczos has seen the whole spectrum only the ridge's knee is known, which is the latest.
    """
    spectrum = bracket.gauss
    if bracket.complete:
        return spectrum.smoothness / (2 * spectrum.strong_convexity), ending(spectrum, math.inf)
    return (spectrum.smoothness / (2 * spectrum.ridge), "ridge") if spectrum.ridge else (None, None)


def _reference(
    formula: Guarantee, spectrum: Spectrum, start: Spectrum, epsilon: float
) -> Reference:
    log_start, log_own = float(log_sum(start.log_energy)), float(log_sum(spectrum.log_energy))

    def curve(steps: Floats) -> Floats:
        # A formula reads the steps and the first gap of a run, and nothing else of it.
        trajectory = Trajectory(np.append(0, steps), np.full(len(steps) + 1, log_own))
        return formula(Run(spectrum, trajectory, 1 / spectrum.smoothness)).log_reference - log_start

    try:
        count = first_step(lambda step: bool(curve(np.array([step]))[0] <= math.log(epsilon)))
    except Inapplicable as reason:
        return Reference(objection=str(reason))
    return Reference(count, curve, None if count else "it never reaches ε")
