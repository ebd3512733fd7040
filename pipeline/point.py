"""One point of a sweep: the four stages, in order."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from pipeline.bounds.laws import measured_laws
from pipeline.bounds.run import Run, first_violation
from pipeline.fit.curve import fit_trajectory
from pipeline.fit.spectrum import fit_spectrum
from pipeline.numerics import LOG_10, checkpoints, exp, log
from pipeline.optimize.base import Method
from pipeline.problems.base import Prepared, Problem
from pipeline.records import (
    Comparison,
    Curve,
    Estimate,
    Inapplicable,
    Instance,
    Key,
    PointResult,
    Spectrum,
    SpectrumFit,
    Status,
)
from pipeline.settings import Coordinates
from pipeline.theory.laws import gap_exponent

_KEPT_MODES = 400  # of the spectrum, for its figure


@dataclass(frozen=True)
class Point:
    keys: Mapping[str, Key]  # its config, as typed on the command line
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
    trajectory = method.run(instance, step, checkpoints(at.horizon, at.checkpoints), at.seed)
    run = Run(instance, trajectory, step)
    _summarize(run, step * resolution.elapsed, record)

    _fit(run, record)

    _predict(point, run, spectrum_fit, record)
    broken = _check_bounds(method, run, record)

    status = Status.FAILED if broken else Status.DIVERGED if trajectory.diverged else Status.OK
    return PointResult(point.keys, status, record.metrics, record.notes, record.curves)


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

    def add(self, stage: str, **values: float | Estimate | None) -> None:
        for name, value in values.items():
            if isinstance(value, Estimate):
                self.add(
                    stage,
                    **{name: value.value, f"{name}_low": value.low, f"{name}_high": value.high},
                )
            elif value is not None and math.isfinite(value):
                self.metrics[f"{stage}/{name}"] = float(value)

    def warn(self, message: str) -> None:
        self.notes["warning"] = "\n".join(filter(None, [self.notes.get("warning"), message]))

    @contextmanager
    def where_it_applies(self, name: str) -> Iterator[None]:
        try:
            yield
        except Inapplicable as reason:
            self.notes[name] = f"does not apply: {reason}"


def _describe(instance: Instance, record: _Record) -> SpectrumFit | None:
    record.add(
        "spectrum",
        ridge=instance.ridge,
        smoothness=instance.smoothness,
        strong_convexity=instance.strong_convexity,
        lipschitz=instance.lipschitz,
        radius=float(exp(instance.log_squared_radius / 2)),
        edge=instance.edge or None,
        **instance.facts,
    )
    for warning in instance.warnings:
        record.warn(warning)
    if not isinstance(instance, Spectrum):
        record.add("spectrum", minimum=instance.minimum, accuracy=instance.accuracy)
        return None
    kept = np.flatnonzero(instance.log_rank <= math.log(1e15))
    if len(kept) > _KEPT_MODES:
        targets = np.linspace(0, instance.log_rank[kept[-1]] - 1e-9, _KEPT_MODES)
        kept = np.unique(np.searchsorted(instance.log_rank, targets))
    ranks, log_targets = exp(instance.log_rank[kept]), instance.log_target[kept]
    record.curves["spectrum/eigenvalue"] = Curve(ranks, instance.log_eigenvalue[kept])
    record.curves["spectrum/target"] = Curve(ranks, log_targets - instance.log_multiplicity[kept])
    with record.where_it_applies("spectrum/power_law"):
        fit = fit_spectrum(instance)
        record.add("spectrum", alpha=fit.alpha, kappa=fit.kappa, beta=_beta(fit))
        record.add("spectrum", log10_top=fit.log_top / LOG_10)
        record.add("spectrum", window_start=fit.window[0], window_end=fit.window[1])
        record.notes["spectrum/power_law"] = fit.objection or "yes"
        return fit
    return None


def _beta(fit: SpectrumFit) -> Estimate | None:
    """β = κ − α. κ's interval already holds α's."""
    return Estimate(*(kappa - fit.alpha.value for kappa in fit.kappa)) if fit.kappa else None


def _summarize(run: Run, elapsed_time: float, record: _Record) -> None:
    instance, trajectory = run.instance, run.trajectory
    record.curves["optimize/gap"] = Curve(trajectory.steps, trajectory.log_gap)
    for name, log_values in trajectory.companions.items():
        if log_values is not trajectory.log_gap:
            record.curves[f"optimize/{name}"] = Curve(trajectory.steps, log_values)
    record.add("optimize", step=run.step, initial_log10_gap=trajectory.log_gap[0] / LOG_10)
    record.add("optimize", **trajectory.facts)
    for warning in trajectory.warnings:
        record.warn(warning)
    if len(trajectory.steps) > 1:
        record.add("optimize", final_log10_gap=trajectory.log_gap[-1] / LOG_10)
    record.notes["ended_by"] = cause = (
        "none" if trajectory.diverged else ending(instance, elapsed_time)
    )
    if cause == "dimension" and isinstance(instance, Spectrum) and instance.sampled_from:
        record.warn(
            "the horizon lies past the range in which this finite sample follows its law, so a "
            "late bend comes from its size: shorten the horizon, or use more samples and features"
        )


def _fit(run: Run, record: _Record) -> None:
    with record.where_it_applies("fit/outcome"):
        fit = fit_trajectory(run.trajectory, run.instance.accuracy)
        record.add("fit", exponent=fit.exponent, knee=fit.knee, residual=fit.residual)
        record.add("fit", log10_amplitude=fit.log_amplitude / LOG_10)
        record.add("fit", window_start=fit.window[0], window_end=fit.window[1])
        record.notes["fit/outcome"] = "knee seen" if fit.knee else "no knee seen"


def _predict(point: Point, run: Run, spectrum_fit: SpectrumFit | None, record: _Record) -> None:
    alpha, beta = point.problem.exponents(point.at)
    record.add("bounds", alpha_predicted=alpha, beta_predicted=beta)
    with record.where_it_applies("bounds/law"):
        if run.trajectory.diverged:
            raise Inapplicable("the method diverged")
        if alpha is not None and beta is not None:
            with record.where_it_applies("bounds/regime"):
                asymptote = point.method.asymptote(gap_exponent(alpha, beta), alpha, run)
                record.add("bounds", exponent_predicted=asymptote.exponent)
                record.notes["bounds/regime"] = "border" if asymptote.border else "power law"
        laws = point.problem.power_laws(point.at)
        if laws is None:
            if spectrum_fit is None or not isinstance(run.instance, Spectrum):
                raise Inapplicable("the problem has no power-law spectrum")
            laws = measured_laws(run.instance, spectrum_fit)
        law = point.method.law(run, laws)
        record.curves["bounds/law"] = Curve(law.steps, law.log_reference)
        record.add("bounds", law_ratio=float(exp(-_final_log_slack(law))) or None)


def _check_bounds(method: Method, run: Run, record: _Record) -> bool:
    """Record how loose each bound is, and return whether one is broken."""
    errors = []
    for name, guarantee in method.guarantees(run.instance).items():
        with record.where_it_applies(f"bounds/{name}"):
            if run.trajectory.diverged:
                raise Inapplicable("the method diverged")
            comparison = guarantee(run)
            slack = _final_log_slack(comparison, run.instance.accuracy)
            record.add("bounds", **{f"{name}_log10_slack": slack / LOG_10})
            if comparison.of_gap:
                record.curves[f"bounds/{name}"] = Curve(comparison.steps, comparison.log_reference)
            step = first_violation(comparison, run.instance.accuracy)
            record.notes[f"bounds/{name}"] = "holds" if step is None else "broken"
            if step is not None:
                errors.append(f"the bound {name} is broken at step {step:.0f}")
    if errors:
        record.notes["error"] = "; ".join(errors)
    return bool(errors)


def _final_log_slack(comparison: Comparison, accuracy: float = 0.0) -> float:
    """log(reference / measured) at the horizon, or where F* was last accurate enough to tell."""
    clear = np.flatnonzero(comparison.log_measured > log(100 * accuracy))
    last = clear[-1] if accuracy and clear.size else -1
    return float(comparison.log_reference[last]) - float(comparison.log_measured[last])
