"""Fitted exponents and constants of any method against its law, and their phase diagram."""

from collections.abc import Callable

from pipeline.aggregate.common import (
    Results,
    Row,
    config_keys,
    grouped,
    judged,
    keyed_table,
    labeller,
    some,
    why_not,
)
from pipeline.charts import Panel, Series, Table
from pipeline.records import PointResult
from pipeline.theory.laws import gap_exponent

_CONSTANT_TOLERANCE = 0.02
_SETTLED = 2e4  # steps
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
    alpha, beta = (result.metrics.get(f"bounds/{name}_predicted") for name in ("alpha", "beta"))
    return None if alpha is None or beta is None else gap_exponent(alpha, beta)


def exponent_table(results: Results, tolerance: float) -> Table:
    caption = (
        f"ω is gradient descent's exponent. Exponents are held to ±{tolerance}, and constants to "
        f"{_CONSTANT_TOLERANCE:.0%} where one is known. Near a border between regimes a factor "
        "log k appears, so nothing is judged."
    )
    rows = [_row(result, tolerance) for result in results]
    return keyed_table("Exponents and constants", rows, _COLUMNS, caption, config_keys(results))


def phase_panel(results: Results, law: Callable[[PointResult, float], float | None]) -> Panel:
    """`law` gives a method's exponent at any ω, to draw between the points."""
    known = [r for r in results if omega(r) and "fit/exponent" in r.metrics]
    groups = some(grouped(known, "beta"), 8)
    label, lines = labeller([group[0] for group in groups], "beta"), []
    for colour, group in enumerate(groups):
        for at_border in (False, True):
            members = [r for r in group if _is_border(r) == at_border]
            x, y = [omega(r) or 0 for r in members], [r.metrics["fit/exponent"] for r in members]
            if members and at_border:
                lines += [Series(x, y, "near a border", "rings"), Series(x, y, "", "dots", colour)]
            elif members:
                lines.append(Series(x, y, label(group[0]), "dots", colour))
        grid = [1.05 * max(omega(r) or 0 for r in group) * step / 200 for step in range(1, 201)]
        if "bounds/exponent_predicted" in group[0].metrics and law(group[0], grid[0]):
            lines.append(
                Series(grid, [law(group[0], value) or 0 for value in grid], "", "dashed", colour)
            )
    return Panel(
        "gradient descent's exponent ω", "fitted exponent", lines, xscale="linear", yscale="linear"
    )


def _is_border(result: PointResult) -> bool:
    return result.notes.get("bounds/regime") == "border"


def _is_transient(result: PointResult) -> bool:
    """Momentum m has a memory of 1/(1 − m) steps, and the laws set in long after that."""
    momentum = result.keys.get("optimizer.momentum")
    memory = 1 / (1 - momentum) if isinstance(momentum, float) else 1
    return result.number("horizon") * min(result.number("step_size"), 1) < _SETTLED * memory


def _row(result: PointResult, tolerance: float) -> Row:
    metrics = result.metrics
    fitted, predicted = metrics.get("fit/exponent"), metrics.get("bounds/exponent_predicted")
    ratio = metrics.get("bounds/law_ratio")
    lacking = (
        why_not(result, "fit/outcome")
        or f"no prediction: {why_not(result, 'bounds/regime', 'bounds/law')}"
    )
    outcome = judged(fitted, predicted, tolerance, lacking)
    verdict, reason = outcome["verdict"], outcome["reason"]
    if _is_border(result):
        verdict, reason = "border", "ω is near a change of regime"
    elif result.notes["ended_by"] != "none" and verdict != "insufficient":
        verdict, reason = "insufficient", f"the {result.notes['ended_by']} ends the power law"
    elif (
        verdict == "recovered"
        and ratio
        and "alpha" in result.keys
        and abs(ratio - 1) > _CONSTANT_TOLERANCE
    ):
        verdict, reason = "mismatch", f"the constant is off by {ratio - 1:.1%}"
    if verdict == "mismatch" and _is_transient(result):
        verdict, reason = "insufficient", f"the horizon is too short for the law: {reason}"
    found = {"exponent": fitted, "exponent_predicted": predicted, "law_ratio": ratio}
    return {**result.keys, "omega": omega(result), **found, "verdict": verdict, "reason": reason}
