"""Sets a measured transition beside the one that its points' labels predict."""

import math
from dataclasses import dataclass

import numpy as np

from pipeline.aggregate.collapse import Ratio, Transition, measure
from pipeline.aggregate.groups import Results, Row, law_of, shared_keys
from pipeline.aggregate.tables import ruling
from pipeline.numerics import Floats
from pipeline.records import PointResult, Status, Verdict, names
from pipeline.theory.constants import gap_exponent
from pipeline.theory.special import crossover, log_transition

_MODEL_TOLERANCE = {"exponent": 0.01, "crossover": 0.02, "rate": 0.02, "collapse": 0.02}
# A sample's spectrum falls in steps, which make its curves ripple. Its exponent is held to an
# absolute tolerance, and its crossover and rate only through the collapse.
_SAMPLE_TOLERANCE = {"exponent": 0.04, "collapse": 0.35}
_SHORTEST_RUN = 1000  # Before this many classical steps, the law's 1/k terms show.
_FEWEST_MODES = 15  # With fewer, the curve shows each one's own decay.


@dataclass(frozen=True)
class Group:
    """Points that differ only in λk, with what was found."""

    points: Results  # These are the ones that converged, by increasing λk.
    transition: Transition
    row: Row

    @property
    def follows_law(self) -> bool:
        """Whether the master curve is a prediction for this group."""
        return self.row["rate_predicted"] is not None

    def master_curve_coordinates(self, ratio: Ratio) -> tuple[Floats, Floats, Floats]:
        return _last_decade(ratio, self.points[0])


def examine(members: Results) -> Group:
    points = sorted((r for r in members if r.status is Status.OK), key=_lambda_k)
    keys = shared_keys(members[0], "lambda_k")
    found = (
        measure({_lambda_k(r): r for r in points}) if points else Transition(None, None, None, {})
    )
    predicted = _predict(points[0]) if points else dict.fromkeys(("exponent", "crossover", "rate"))
    row = dict(keys)
    for name, value in predicted.items():
        row |= {name: getattr(found, name), f"{name}_predicted": value}
    errors = _collapse_errors(found, points[0]) if predicted["rate"] else None
    row["collapse_error"] = errors[0] if errors else None
    if not points:
        statuses = " or ".join(sorted({result.status for result in members}))
        verdict, reason = Verdict.INSUFFICIENT, f"every point {statuses}"
    else:
        verdict, reason = _judge(row, points, errors[1] if errors else None)
    return Group(points, found, row | ruling(verdict, reason))


def _lambda_k(result: PointResult) -> float:
    return result.number("lambda_k") if "lambda_k" in result.keys else 0.0


def _is_model(result: PointResult) -> bool:
    return "alpha" in result.keys


def _predict(result: PointResult) -> dict[str, float | None]:
    """The transition is known for constant-step gradient descent on a spectrum, and no further."""
    exponent = result.metrics.get(names.EXPONENT_PREDICTED)
    if not law_of(result).has_transition or names.EIGENVALUE not in result.curves:
        return {"exponent": exponent, "crossover": None, "rate": None}
    if _is_model(result) and exponent:
        exponent = gap_exponent(result.number("alpha"), result.number("beta"))
    rate = 2 * result.number("step_size")
    halving = crossover(exponent) / rate if exponent and exponent > 0 else None
    return {"exponent": exponent, "crossover": halving, "rate": rate}


def _last_decade(ratio: Ratio, result: PointResult) -> tuple[Floats, Floats, Floats]:
    """The steps, z = 2γλk and the log ratio, over the last tenfold of steps."""
    late = ratio.steps >= ratio.steps[-1] / 10
    relative_ridge = ratio.lambda_k[-1] / ratio.steps[-1]
    z = 2 * result.number("step_size") * ratio.lambda_k[late] / (1 + relative_ridge)
    return ratio.steps[late], z, ratio.log_ratio[late]


def _collapse_errors(found: Transition, result: PointResult) -> tuple[float, float] | None:
    """The largest |log(measured/c)|, and the largest beyond the law's own error of z²/(4k)."""
    if not found.ratios or found.exponent is None or found.exponent <= 0:
        return None
    parts = [_last_decade(ratio, result) for ratio in found.ratios.values()]
    steps, z, log_ratio = (np.concatenate(column) for column in zip(*parts, strict=True))
    errors = np.abs(log_ratio - log_transition(found.exponent, z))
    return float(errors.max()), float((errors - z * (z + 4 * found.exponent) / (2 * steps)).max())


def _judge(row: Row, points: Results, collapse_excess: float | None) -> tuple[Verdict, str]:
    least = points[0]
    if obstacle := _obstacle(row, least):
        return Verdict.INSUFFICIENT, obstacle
    if misses := _misses(row, collapse_excess, _is_model(least)):
        if early := _too_early(least):
            return Verdict.INSUFFICIENT, f"{early} for an asymptotic law: {misses}"
        return Verdict.MISMATCH, misses
    lacking = {
        "exponent": least.why_not(names.FIT),
        "crossover": "the grid needs a λk above 0 on each side of the crossover",
        "rate": "the grid needs a λk of 10/step_size or so, and enough checkpoints, for the rate",
    }
    if reasons := [reason for name, reason in lacking.items() if row[name] is None]:
        return Verdict.INSUFFICIENT, "; ".join(reasons)
    if _is_model(least):
        return Verdict.RECOVERED, "all agree with the law, within its own error of z²/(4k)"
    judged = (
        "the collapse" if row["exponent_predicted"] is None else "the exponent and the collapse"
    )
    return Verdict.RECOVERED, f"judged on {judged}; a sample's crossover and rate can stray further"


def _obstacle(row: Row, least: PointResult) -> str | None:
    """Why the law of the transition cannot be held against these points, if it cannot."""
    if row["rate_predicted"] is None:
        reason = "no prediction for the transition, whose law is constant-step gd's on a spectrum"
        if least.notes.get(names.REGIME) == Verdict.BORDER:
            return f"{reason}; the exponent without a ridge is at a border between two regimes"
        return reason
    if least.number("step_size") == 2:
        return "at step_size=2 the top mode never shrinks"
    reached = 2 * least.metrics[names.STEP] * least.number("horizon")
    # The model's last mode begins to bend its curve long before the knee.
    if reached * least.metrics.get(names.EDGE, 0) > (1e-3 if _is_model(least) else 1):
        return "finite size ends the power law near the horizon, and hides the ridge"
    return None


def _too_early(least: PointResult) -> str | None:
    length = least.number("horizon") * min(least.number("step_size"), 1)
    if length < _SHORTEST_RUN:
        return "the horizon is too short"
    if math.log(length) < least.metrics.get(names.ALPHA, 0) * math.log(_FEWEST_MODES):
        return "too few modes move within the horizon"
    return None


def _misses(row: Row, collapse_excess: float | None, is_model: bool) -> str:
    tolerance, misses = _MODEL_TOLERANCE if is_model else _SAMPLE_TOLERANCE, []
    for name in [name for name in ("exponent", "crossover", "rate") if name in tolerance]:
        measured, predicted = row[name], row[f"{name}_predicted"]
        if measured is not None and predicted:
            scale = 1 if name == "exponent" and not is_model else predicted
            if abs(measured - predicted) > tolerance[name] * scale:
                misses.append(f"the {name} is {measured:.4g}, not {predicted:.4g}")
    if collapse_excess is not None and collapse_excess > tolerance["collapse"]:
        misses.append(f"the curves miss c(z) by {row['collapse_error']:.2g} in the logarithm")
    return "; ".join(misses)
