"""One forecast, from the source to the result."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.forecasting import counts, references
from pipeline.forecasting.counts import Count, oscillates, solve
from pipeline.forecasting.references import Reference
from pipeline.forecasting.request import METHODS, Request
from pipeline.forecasting.result import Alternative, Forecast
from pipeline.problems.user.journal import Journal
from pipeline.problems.user.regression import regression
from pipeline.problems.user.samples import Samples
from pipeline.problems.user.sources import Source
from pipeline.records import SpectrumFit
from pipeline.spectra.bracket import Bracket
from pipeline.theory.constants import gap_exponent


@dataclass(frozen=True, eq=False)
class Evidence:
    """A forecast, with what its figures are drawn from."""

    forecast: Forecast
    bracket: Bracket
    fit: SpectrumFit | None
    law: Reference
    bounds: Mapping[str, Reference]


def analyse(source: Source, request: Request, journal: Journal) -> Evidence:
    loaded = source.load(request, journal)
    if isinstance(loaded, Samples):
        problem = regression(loaded, request, request.seed, journal)
        (rows, columns), left_out, dim = loaded.inputs.shape, loaded.left_out, problem.dim
        bracket = solve(problem, request, journal)
        del problem  # The other scaling needs its memory.
        rescaled = _other_scale(loaded, request, bracket)
    else:
        rows = columns = dim = loaded.dim
        left_out, bracket, rescaled = 0, solve(loaded, request, journal), []

    count = counts.count(bracket, request.optimizer, request.epsilon)
    _qualify(bracket, count, request, journal)
    fit, law = references.fitted_law(bracket, min(rows, dim), request.optimizer, request.epsilon)
    bounds = references.bounds(bracket, request.optimizer, request.epsilon)
    alpha, beta, omega = _exponents(fit)
    knee, cause = references.knee(bracket)
    forecast = Forecast(
        iterations=count.value,
        iterations_low=count.low,
        iterations_high=count.high,
        exact=count.exact,
        optimizer=request.optimizer,
        epsilon=request.epsilon,
        ridge=request.ridge,
        method="lanczos" if bracket.products else "exact",
        products=bracket.products,
        rows=int(rows),
        rows_left_out=left_out,
        columns=int(columns),
        dimension=dim,
        top_eigenvalue=bracket.gauss.top,
        alpha=alpha,
        beta=beta,
        omega=omega,
        law_iterations=law.iterations,
        law_objection=law.objection,
        bound_iterations={name: bound.iterations for name, bound in bounds.items()},
        knee=knee,
        knee_cause=cause,
        alternatives=(*_other_optimizers(bracket, request), *rescaled, *_ridges(bracket, request)),
        notes=tuple(journal.notes),
        warnings=tuple(journal.warnings),
    )
    return Evidence(forecast, bracket, fit, law, bounds)


def _exponents(fit: SpectrumFit | None) -> tuple[float | None, float | None, float | None]:
    if fit is None:
        return None, None, None
    alpha = float(fit.alpha.value)
    if fit.kappa is None:
        return alpha, None, None
    beta = float(fit.kappa.value) - alpha
    return alpha, beta, gap_exponent(alpha, beta)


def _qualify(bracket: Bracket, count: Count, request: Request, journal: Journal) -> None:
    """Say how far the count can be trusted, where it is not exact or bracketed."""
    if not bracket.two_sided:
        side = "one side of the bracket only" if count.low else "no upper bound"
        journal.warnings.append(
            f"without a ridge, Lanczos has {side}: slow modes that it has not met would raise "
            "the count; give a ridge to bound them"
        )
    elif not oscillates(request.optimizer) and count.high is None:
        journal.warnings.append(
            "the count rests on curvatures that are within the products' rounding, so it has no "
            "upper bound: raise the ridge, or use double precision"
        )
    if oscillates(request.optimizer) and not count.exact:
        basis = "Lanczos's rule, which brackets gradient descent only"
        if not bracket.products:
            basis = "a scan of its large-k form, which can miss a brief earlier dip"
        journal.notes.append(f"Nesterov's count is an estimate, from {basis}")
    if not bracket.complete and request.ridge:
        journal.notes.append("the knee is the ridge's; a spectrum that runs out first bends sooner")


def _alternative(option: str, bracket: Bracket, request: Request) -> Alternative:
    value, found = (
        getattr(request, option),
        counts.count(bracket, request.optimizer, request.epsilon),
    )
    return Alternative(option=option, value=value, iterations=found.value, exact=found.exact)


def _other_optimizers(bracket: Bracket, request: Request) -> Iterator[Alternative]:
    for other in METHODS:
        if other != request.optimizer:
            yield _alternative(
                "optimizer", bracket, request.model_copy(update={"optimizer": other})
            )


def _other_scale(samples: Samples, request: Request, bracket: Bracket) -> list[Alternative]:
    """This takes a second solve: worth it if scaling might help, or if it costs little."""
    if request.scale == "standard" and (bracket.products or request.features != "linear"):
        return []
    other = request.model_copy(update={"scale": "standard" if request.scale == "none" else "none"})
    aside = Journal()
    try:
        rescaled = solve(regression(samples, other, other.seed, aside), other, aside)
    except InputError:  # An operator cannot be scaled, and raw columns can be past all precision.
        return []
    return [_alternative("scale", rescaled, other)]


def _ridges(bracket: Bracket, request: Request) -> Iterator[Alternative]:
    """The first two powers of ten that are large enough to act before the goal is reached."""
    least = bracket.gauss.smoothness / counts.count(bracket, "gd", request.epsilon).value
    power = math.floor(math.log10(max(least, 2 * request.ridge))) + 1
    for ridge in (float(f"1e{power}"), float(f"1e{power + 1}")):
        changed = request.model_copy(update={"ridge": ridge})
        yield _alternative("ridge", bracket.with_ridge(ridge), changed)
