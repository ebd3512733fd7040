"""The transition on a problem that is sampled, whose exponents must be measured too."""

from pipeline.aggregate import plots
from pipeline.aggregate.analyses import transition
from pipeline.aggregate.common import (
    Analysis,
    Results,
    Row,
    config_keys,
    converged,
    grouped,
    judged,
    keyed_table,
    labeller,
    shared_keys,
    some,
)
from pipeline.charts import Chart
from pipeline.records import PointResult
from pipeline.theory.laws import gap_exponent

_ALPHA_TOLERANCE = 0.08
_COLUMNS = {
    "alpha": "α",
    "alpha_low": "low",
    "alpha_high": "high",
    "alpha_predicted": "law",
    "beta": "β",
    "beta_predicted": "law",
    "spectrum_exponent": "(κ−1)/α",
    "exponent": "ω",
    "exponent_predicted": "law",
    "verdict": "verdict",
    "reason": "reason",
}
_CAPTION = (
    "α, with its interval, and β are measured on the spectrum, and imply the exponent (κ − 1)/α. "
    "ω is measured on the curve. For random features the law has α = 1 + (2s + 1)/(m − 1), and the "
    "verdict is on α."
)


def analyse(results: Results) -> Analysis:
    groups = grouped(converged(results), "lambda_k")
    least = [min(group, key=lambda r: r.metrics["spectrum/ridge"]) for group in groups]
    keys = config_keys(results) - {"alpha", "beta"}
    table = keyed_table("Spectrum", [_row(result) for result in least], _COLUMNS, _CAPTION, keys)
    label = labeller(least, "lambda_k")
    spectra = Chart(
        "spectra",
        "The Hessian's eigenvalues, and the target's weight on each. The fit's window is shaded.",
        [plots.spectrum_panel(result, label(result)) for result in some(least, 6)],
    )
    ridges = transition.analyse(results)
    return Analysis(
        "The scaling law on a sampled problem",
        "Does ridge regression on random features follow the law of the power-law model?",
        {"spectrum": table, **ridges.tables},
        [spectra, *ridges.charts],
    )


def _row(result: PointResult) -> Row:
    row = shared_keys(result, "lambda_k")
    for name, stage in (("alpha", "spectrum"), ("beta", "spectrum"), ("exponent", "fit")):
        for suffix in ("", "_low", "_high"):
            row[name + suffix] = result.metrics.get(f"{stage}/{name}{suffix}")
        row[f"{name}_predicted"] = result.metrics.get(f"bounds/{name}_predicted")
    measured = row["beta"] is not None
    row["spectrum_exponent"] = gap_exponent(row["alpha"], row["beta"]) if measured else None
    objection = result.notes.get("spectrum/power_law", "the problem is not quadratic")
    if objection != "yes":
        return row | {"verdict": "insufficient", "reason": objection}
    if row["alpha_predicted"] is None:
        return row | {"verdict": None, "reason": None}
    verdict = judged(
        row["alpha"], row["alpha_predicted"], _ALPHA_TOLERANCE * row["alpha_predicted"]
    )
    if (
        verdict["verdict"] == "mismatch"
        and row["alpha_low"] <= row["alpha_predicted"] <= row["alpha_high"]
    ):
        verdict = {"verdict": "insufficient", "reason": "the sample is too small to pin α down"}
    return row | {"verdict": verdict["verdict"], "reason": verdict["reason"]}
