"""One point of a sweep: the four stages, in order."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pipeline.errors import RunError
from pipeline.fit.curve import fit_trajectory
from pipeline.fit.risk import best_stop, fit_risk
from pipeline.fit.spectrum import fit_spectrum
from pipeline.methods.base import LinearMethod, Method
from pipeline.numerics import LOG_10, Floats, checkpoints, exp, log, log_mean_and_error
from pipeline.problems.base import Prepared, Problem
from pipeline.records import (
    Curve,
    Estimate,
    Floor,
    Inapplicable,
    Instance,
    Key,
    PointResult,
    Spectrum,
    SpectrumFit,
    Status,
    Trajectory,
    Verdict,
    names,
)
from pipeline.settings import Coordinates
from pipeline.theory.bounds import Bound, first_violation
from pipeline.theory.constants import Constants, PowerLaws, gap_exponent
from pipeline.theory.laws import Law
from pipeline.theory.regimes import regime
from pipeline.theory.risks import log_variance

_KEPT_MODES = 400  # The spectrum's figure needs no more.
_STRETCHED = "the schedule is stretched to the horizon, so only its final gap follows a law"


@dataclass(frozen=True)
class Point:
    keys: Mapping[str, Key]  # This is its config, as typed on the command line.
    at: Coordinates
    problem: Problem
    method: Method


def run_stages(point: Point, prepare: Callable[[Problem, int], Prepared]) -> PointResult:
    """Run a point. `prepare` gives the problem's costly part, which the caller may have cached."""
    at, problem, method, record = point.at, point.problem, point.method, _Record()
    resolution = method.resolution(at.horizon)

    instance = method.objective(problem.build(at, resolution, prepare(problem, at.seed)))
    spectrum_fit = _describe(instance, record)

    step = at.step_size * method.unit_step(instance, at.horizon)
    run = method.run(instance, step, checkpoints(at.horizon, at.checkpoints), at.seed)
    run = _with_draws(run, point)
    _summarize(instance, run, step, resolution.elapsed, record)

    if stretched := method.depends_on_horizon(at.horizon):
        record.note(names.STRETCHED, "yes")
        record.inapplicable[names.FIT] = _STRETCHED
    else:
        _fit(run, instance.accuracy, record)
    if names.RISK in run.curves and not run.diverged:
        _fit_risk(record.curves[names.RISK], stretched, record)
        _compare_risk(instance, step, run.steps[1:], record)

    alpha, beta = problem.exponents(at)
    record.add({names.ALPHA_PREDICTED: alpha, names.BETA_PREDICTED: beta})
    if isinstance(method, LinearMethod):
        constants = Constants(instance, method.recurrence(at.horizon, step, instance))
        _check_law(method.law(constants), constants, run, point, spectrum_fit, record)
        if run.diverged:
            limit = method.step_size_limit(instance, at.horizon, at.step_size)
            record.add({names.STEP_LIMIT: limit})
        for bound in method.guarantees(constants):
            _check_bound(bound, constants, run, record)

    failed = names.ERROR in record.notes
    status = Status.FAILED if failed else Status.DIVERGED if run.diverged else Status.OK
    return PointResult(point.keys, status, **vars(record))


def ending(instance: Instance, elapsed_time: float) -> str:
    """What ends the power law by the time Σγ: `ridge`, `dimension` or `none`.

    The curvature that is left when the spectrum runs out sets the knee, so the larger of the two
    is its cause. A curve alone could mistake one for the other.
    """
    if 2 * elapsed_time * (instance.ridge + instance.edge) < 1 - 1e-3:
        return "none"
    return "ridge" if instance.ridge > instance.edge else "dimension"


@dataclass
class _Record:
    """What the stages have found so far. A value that is not finite is left out."""

    metrics: dict[str, float] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    inapplicable: dict[str, str] = field(default_factory=dict)
    law: dict[str, Any] = field(default_factory=dict)

    def add(self, values: Mapping[str, float | Estimate | None]) -> None:
        for name, value in values.items():
            if isinstance(value, Estimate):
                self.add(dict(zip((name, *names.interval(name)), value, strict=True)))
            elif value is not None and math.isfinite(value):
                self.metrics[name] = float(value)

    def note(self, name: str, *lines: str) -> None:
        for line in lines:
            self.notes[name] = f"{self.notes[name]}\n{line}" if name in self.notes else line

    @contextmanager
    def where_it_applies(self, name: str) -> Iterator[None]:
        try:
            yield
        except Inapplicable as reason:
            self.inapplicable[name] = str(reason)


def _describe(instance: Instance, record: _Record) -> SpectrumFit | None:
    record.add({names.RIDGE: instance.ridge, names.SMOOTHNESS: instance.smoothness})
    record.add({names.STRONG_CONVEXITY: instance.strong_convexity})
    record.add({names.LIPSCHITZ: instance.lipschitz})
    record.add({names.RADIUS: float(exp(instance.log_squared_radius / 2))})
    record.add({names.EDGE: instance.edge or None, **instance.metrics})
    record.note(names.WARNING, *instance.warnings)
    if not isinstance(instance, Spectrum):
        record.add({names.MINIMUM: instance.minimum, names.ACCURACY: instance.accuracy})
        return None
    kept = np.flatnonzero(instance.log_rank <= math.log(1e15))
    if len(kept) > _KEPT_MODES:
        targets = np.linspace(0, instance.log_rank[kept[-1]] - 1e-9, _KEPT_MODES)
        kept = np.unique(np.searchsorted(instance.log_rank, targets))
    ranks, log_targets = exp(instance.log_rank[kept]), instance.log_target[kept]
    record.curves[names.EIGENVALUE] = Curve(ranks, instance.log_eigenvalue[kept])
    record.curves[names.TARGET] = Curve(ranks, log_targets - instance.log_multiplicity[kept])
    with record.where_it_applies(names.POWER_LAW):
        fit = fit_spectrum(instance)
        # The interval of κ already holds that of α, so β = κ − α takes it over.
        beta = Estimate(*(kappa - fit.alpha.value for kappa in fit.kappa)) if fit.kappa else None
        record.add({names.ALPHA: fit.alpha, names.KAPPA: fit.kappa, names.BETA: beta})
        record.add({names.LOG10_TOP: fit.log_top / LOG_10})
        record.add({names.FIRST_RANK: fit.window[0], names.LAST_RANK: fit.window[1]})
        record.note(names.POWER_LAW, fit.objection or "yes")
        return fit
    return None


def _with_draws(run: Trajectory, point: Point) -> Trajectory:
    """Add the mean gap and risk over the problem's draws, each with its standard error."""
    at, method, draws = point.at, point.method, []
    for index, instance in enumerate(() if run.diverged else point.problem.drawn(at)):
        step = at.step_size * method.unit_step(instance, at.horizon)
        draws.append(method.run(instance, step, run.steps, (at.seed + index) % 2**32))
    if not draws:
        return run
    if diverged := sum(draw.diverged for draw in draws):
        warning = f"the method diverged on {diverged} of {len(draws)} draws: lower step_size"
        return replace(run, warnings=(*run.warnings, warning))
    curves, inapplicable = dict(run.curves), dict(run.inapplicable)
    measured = {names.DRAWN_GAP: [draw.log_gap for draw in draws]}
    if names.RISK in draws[0].curves:
        measured[names.DRAWN_RISK] = [draw.curves[names.RISK] for draw in draws]
    for name, logs in measured.items():
        curves[name], log_error = log_mean_and_error(np.array(logs))
        if len(draws) > 1:
            curves[names.standard_error(name)] = log_error
    if names.RISK not in curves and names.DRAWN_RISK in curves:
        curves[names.RISK] = curves[names.DRAWN_RISK]
        inapplicable[names.EXPECTED_RISK] = inapplicable.pop(names.RISK, "")
    return replace(run, curves=curves, inapplicable=inapplicable)


def _summarize(
    instance: Instance, run: Trajectory, step: float, elapsed: float, record: _Record
) -> None:
    if not run.diverged and (undefined := np.isnan(run.log_gap)).any():
        raise RunError(f"the method's gap is NaN at step {run.steps[undefined][0]:.0f}")
    for name, log_values in {names.GAP: run.log_gap, **run.curves}.items():
        record.curves[name] = Curve(run.steps, log_values)
    record.add({names.STEP: step, names.INITIAL_GAP: run.log_gap[0] / LOG_10, **run.metrics})
    record.add({names.FINAL_GAP: run.log_gap[-1] / LOG_10 if len(run.steps) > 1 else None})
    if names.RISK in run.curves and len(run.steps) > 1:
        record.add({names.FINAL_RISK: run.curves[names.RISK][-1] / LOG_10})
    record.inapplicable |= run.inapplicable
    record.note(names.WARNING, *run.warnings)
    record.note(names.ENGINE, run.engine or "the method's own")
    record.note(
        names.ENDED_BY, cause := "none" if run.diverged else ending(instance, step * elapsed)
    )
    # Where there is a test risk, the bend that comes from the size is what is being studied.
    sampled = isinstance(instance, Spectrum) and instance.sampled_from and instance.risk is None
    if cause == "dimension" and sampled:
        record.note(
            names.WARNING,
            "the horizon lies past the range in which this finite sample follows its law, so a "
            "late bend comes from its size: shorten the horizon, or use more samples and features",
        )


def _fit(run: Trajectory, accuracy: float, record: _Record) -> None:
    with record.where_it_applies(names.FIT):
        fit = fit_trajectory(run, accuracy)
        record.add({names.EXPONENT: fit.exponent, names.KNEE: fit.knee})
        record.add({names.RESIDUAL: fit.residual, names.AMPLITUDE: fit.log_amplitude / LOG_10})
        record.add({names.FIRST_STEP: fit.window[0], names.LAST_STEP: fit.window[1]})
        record.note(names.FIT, "knee seen" if fit.knee else "no knee seen")


def _fit_risk(risk: Curve, stretched: bool, record: _Record) -> None:
    with record.where_it_applies(names.BEST_STEP):
        step, log_risk = best_stop(risk)
        record.add({names.BEST_STEP: step, names.BEST_RISK: log_risk / LOG_10})
    with record.where_it_applies(names.RISK_EXPONENT):
        if stretched:
            raise Inapplicable(_STRETCHED)
        record.add({names.RISK_EXPONENT: fit_risk(risk).exponent})


def _compare_risk(instance: Instance, step: float, steps: Floats, record: _Record) -> None:
    """Stopping at step k regularizes about as much as a ridge of 1/(γk)."""
    if not isinstance(instance, Spectrum) or isinstance(instance.risk, Floor | None):
        return
    ridges = instance.ridge + 1 / (step * steps)
    record.curves[names.RIDGE_RISK] = Curve(steps, log(instance.risk.of_ridges(ridges)))
    if instance.noise:
        record.curves[names.VARIANCE] = Curve(steps, log_variance(instance, ridges))


def _check_law(
    law: Law,
    constants: Constants,
    run: Trajectory,
    point: Point,
    spectrum_fit: SpectrumFit | None,
    record: _Record,
) -> None:
    record.law, (alpha, beta) = law.stored(), point.problem.exponents(point.at)
    with record.where_it_applies(names.LAW):
        if run.diverged:
            raise Inapplicable("the method diverged")
        if alpha is not None and beta is not None:
            with record.where_it_applies(names.REGIME):
                law.require(constants, gap_exponent(alpha, beta))
                asymptote = law.asymptote(gap_exponent(alpha, beta), alpha)
                record.add({names.EXPONENT_PREDICTED: asymptote.exponent})
                ended = record.notes[names.ENDED_BY]
                record.note(names.REGIME, regime(law, asymptote, constants, ended))
        laws = point.problem.power_laws(point.at)
        if laws is None:
            record.add({names.CROSSOVER_PREDICTED: law.finite_crossover(constants)})
            if spectrum_fit is None or not isinstance(constants.problem, Spectrum):
                raise Inapplicable("the problem has no power-law spectrum")
            laws = PowerLaws.measured(spectrum_fit, constants.problem.dim)
        log_law = law.log_value(constants, laws, run.steps[1:])
        record.curves[names.LAW] = Curve(run.steps[1:], log_law)
        record.add({names.LAW_RATIO: float(exp(-_final_log_slack(run.log_gap, log_law))) or None})


def _check_bound(bound: Bound, constants: Constants, run: Trajectory, record: _Record) -> None:
    """Record how loose the bound is. One that is broken fails the point."""
    key, accuracy = names.bound(bound.name), constants.problem.accuracy
    with record.where_it_applies(key):
        if run.diverged:
            raise Inapplicable("the method diverged")
        log_bound = bound.along(constants, run)
        on_gap = bound.measured in (names.GAP, names.OUTPUTS[constants.recurrence.output])
        if not on_gap and bound.measured not in run.curves:
            raise Inapplicable(f"{bound.measured} was not recorded")
        log_measured = (run.log_gap if on_gap else run.curves[bound.measured])[1:]
        record.add({names.slack(key): _final_log_slack(log_measured, log_bound, accuracy) / LOG_10})
        if on_gap:
            record.curves[key] = Curve(run.steps[1:], log_bound)
        index = first_violation(log_measured, log_bound, accuracy)
        record.note(key, Verdict.HOLDS if index is None else Verdict.BROKEN)
        if index is not None:
            step = run.steps[1 + index]
            record.note(names.ERROR, f"the bound {bound.name} is broken at step {step:.0f}")


def _final_log_slack(log_measured: Floats, log_reference: Floats, accuracy: float = 0.0) -> float:
    """log(reference / measured) at the horizon, or where F* was last accurate enough to tell."""
    clear = np.flatnonzero(log_measured > log(100 * accuracy))
    last = clear[-1] if accuracy and clear.size else -1
    return float(log_reference[last]) - float(log_measured[last])
