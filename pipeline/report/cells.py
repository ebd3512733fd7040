"""How a value reads in a table."""

import math


def cell(value: object) -> str:
    if value is None:
        return "–"
    if not isinstance(value, float):
        return str(value)
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "−∞"}.get(value, "–")
    if 1e5 <= abs(value) < 1e7:
        return f"{value:.0f}"
    digits = 5 if abs(value) >= 0.1 else 4 if abs(value) >= 0.01 else 3
    return f"{value:.{digits}g}"
