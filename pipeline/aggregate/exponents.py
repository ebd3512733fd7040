"""Fitted exponents and constants of any method against its law, and their phase diagram."""

import numpy as np

from pipeline.aggregate.groups import Results, Row, grouped, labeller, law_of, some
from pipeline.aggregate.plots import nested
from pipeline.aggregate.tables import judged, keyed_table
from pipeline.charts import Panel, Series, Table
from pipeline.records import PointResult, Verdict, names
from pipeline.theory.constants import gap_exponent

_CONSTANT_TOLERANCE = 0.02
_SETTLED = 2e4  # Gradient descent follows its law after this many steps.
_COLUMNS = {
    "omega": "ω",
    "exponent": "exponent",
    "exponent_predicted": "law",
    "law_ratio": "gap / law",
    "verdict": "verdict",
    "reason": "reason",
}


def omega(result: PointResult) -> float | None:
    """Gradient descent's exponent on the point's problem."""
    alpha, beta = map(result.metrics.get, (names.ALPHA_PREDICTED, names.BETA_PREDICTED))
    return None if alpha is None or beta is None else gap_exponent(alpha, beta)


def exponent_table(results: Results, tolerance: float) -> Table:
    caption = (
        f"ω is gradient descent's exponent. Exponents are held to ±{tolerance}, and constants to "
        f"{_CONSTANT_TOLERANCE:.0%} where one is known. Near a border between regimes a factor "
        "log k appears, so nothing is judged."
    )
    rows = [_row(result, tolerance) for result in results]
    return keyed_table("Exponents and constants", rows, _COLUMNS, caption, results)


def phase_panel(results: Results) -> Panel:
    """Each method's fitted exponents against ω, with its law drawn between them."""
    known = [r for r in results if omega(r) and names.EXPONENT in r.metrics]
    groups = some(grouped(known, "beta"), 8)
    label, lines = labeller([group[0] for group in groups], "beta"), []
    for colour, group in enumerate(groups):
        for at_border in (False, True):
            members = [r for r in group if _is_border(r) == at_border]
            x, y = [omega(r) or 0 for r in members], [r.metrics[names.EXPONENT] for r in members]
            if members and at_border:
                lines += [
                    Series(x, y, "near a border", "rings", width=2),
                    Series(x, y, "", "dots", colour),
                ]
            elif members:
                lines.append(Series(x, y, label(group[0]), "dots", colour))
        if names.EXPONENT_PREDICTED in group[0].metrics:
            law, alpha = law_of(group[0]), group[0].metrics[names.ALPHA_PREDICTED]
            grid = np.linspace(0, 1.05 * max(omega(r) or 0 for r in group), 201)[1:]
            exponents = [law.asymptote(value, alpha).exponent for value in grid]
            lines.append(Series(grid, exponents, "", "dashed", colour))
            lines.append(Series([], [], "law, in the colour of its method", "dashed"))
    lines = nested(lines)
    return Panel(
        "gradient descent's exponent ω", "fitted exponent", lines, xscale="linear", yscale="linear"
    )


def _is_border(result: PointResult) -> bool:
    return result.notes.get(names.REGIME) == Verdict.BORDER


def _is_transient(result: PointResult) -> bool:
    """The laws set in long after a method has reached its pace."""
    return (
        result.number("horizon") * min(result.number("step_size"), 1)
        < _SETTLED * law_of(result).memory
    )


def _row(result: PointResult, tolerance: float) -> Row:
    metrics = result.metrics
    fitted, predicted = metrics.get(names.EXPONENT), metrics.get(names.EXPONENT_PREDICTED)
    ratio = metrics.get(names.LAW_RATIO)
    lacking = (
        result.why_not(names.FIT) or f"no prediction: {result.why_not(names.REGIME, names.LAW)}"
    )
    outcome = judged(fitted, predicted, tolerance, lacking)
    verdict, reason = outcome["verdict"], outcome["reason"]
    if _is_border(result):
        verdict, reason = Verdict.BORDER, "ω is near a change of regime"
    elif (cause := result.notes[names.ENDED_BY]) != "none" and verdict != Verdict.INSUFFICIENT:
        verdict, reason = Verdict.INSUFFICIENT, f"the {cause} ends the power law"
    elif (
        verdict == Verdict.RECOVERED
        and "alpha" in result.keys
        and ratio
        and abs(ratio - 1) > _CONSTANT_TOLERANCE
    ):
        verdict, reason = Verdict.MISMATCH, f"the constant is off by {ratio - 1:.1%}"
    if verdict == Verdict.MISMATCH and _is_transient(result):
        verdict, reason = Verdict.INSUFFICIENT, f"the horizon is too short for the law: {reason}"
    found = {"exponent": fitted, "exponent_predicted": predicted, "law_ratio": ratio}
    return {**result.keys, "omega": omega(result), **found, "verdict": verdict, "reason": reason}
