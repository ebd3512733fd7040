"""What momentum and averaging do to the exponent."""

from pipeline.aggregate import plots
from pipeline.aggregate.exponents import exponent_table, omega, phase_panel
from pipeline.aggregate.groups import Results, converged, labeller, some
from pipeline.charts import Chart, Findings

_TOLERANCE = 0.02


def analyse(results: Results) -> Findings:
    points = converged(results)
    label, colours = labeller(points, "alpha", "beta"), dict[str, int]()
    panels = []
    for value in some(sorted({omega(result) or 0 for result in points} - {0}), 3):
        members = [result for result in points if omega(result) == value][:8]
        lines = plots.overlay(members, label, colours)
        lines += [line for result in members for line in plots.law(result)]
        panels.append(plots.gap_panel(lines, f"ω = {value:.3g}", decades=30))
    caption = (
        "The phase diagram, with each method's law dashed. Momentum doubles a small exponent; the "
        "top modes, which keep oscillating or linger in the average, limit a large one."
    )
    return Findings(
        "Acceleration",
        "What becomes of gradient descent's exponent ω under momentum, and under averaging?",
        {"acceleration": exponent_table(points, _TOLERANCE)},
        [
            Chart("phases", caption, [phase_panel(points)]),
            Chart("curves", "The methods side by side, with their laws.", panels),
        ],
    )
