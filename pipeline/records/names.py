"""The names of a point's metrics, curves and notes, as MLflow and points.csv show them.

Each starts with its stage. docs/outputs.md says what they mean.
"""

ENDED_BY, ERROR, WARNING, TRACEBACK = "ended_by", "error", "warning", "traceback"

# Stage 1 describes the problem.
EIGENVALUE, TARGET = "spectrum/eigenvalue", "spectrum/target"
ALPHA, BETA, KAPPA = "spectrum/alpha", "spectrum/beta", "spectrum/kappa"
POWER_LAW, LOG10_TOP = "spectrum/power_law", "spectrum/log10_top"
FIRST_RANK, LAST_RANK = "spectrum/window_start", "spectrum/window_end"
RIDGE, RADIUS, EDGE = "spectrum/ridge", "spectrum/radius", "spectrum/edge"
SMOOTHNESS, STRONG_CONVEXITY = "spectrum/smoothness", "spectrum/strong_convexity"
LIPSCHITZ, MINIMUM, ACCURACY = "spectrum/lipschitz", "spectrum/minimum", "spectrum/accuracy"
UNLEARNABLE_SHARE, WORST_CASE = "spectrum/unlearnable_share", "spectrum/worst_case"
EXCESS_RISK, RADEMACHER = "spectrum/excess_risk", "spectrum/rademacher"
ESTIMATION_ERROR, FLOOR = "spectrum/estimation_error", "spectrum/floor"
SAMPLES = "spectrum/samples"

# Stage 2 runs the method.
GAP, TREND, DISTANCE = "optimize/gap", "optimize/trend", "optimize/distance"
GRADIENT, NEXT_GAP = "optimize/gradient", "optimize/next_gap"
LAST, AVERAGE, BEST = "optimize/last", "optimize/average", "optimize/best"
POPULATION, STANDARD_ERROR = "optimize/population", "optimize/standard_error"
STEP, FEEDBACK, ENGINE = "optimize/step", "optimize/feedback", "optimize/engine"
INITIAL_GAP, FINAL_GAP = "optimize/initial_log10_gap", "optimize/final_log10_gap"
TREND_FROM, STRETCHED = "optimize/trend_from", "optimize/stretched"
RISK, FINAL_RISK = "optimize/risk", "optimize/final_log10_risk"
EXPECTED_RISK = "optimize/expected_risk"  # It is absent where the risk is a mean over draws.
DRAWN_GAP, DRAWN_RISK = "optimize/drawn_gap", "optimize/drawn_risk"
OUTPUTS = {"last": LAST, "average": AVERAGE, "best": BEST}
LAST_DISTANCE, STEP_TAKEN = "optimize/last_distance", "optimize/step_taken"
STEP_LIMIT = "optimize/step_size_limit"

# Stage 3 fits the curve.
FIT, EXPONENT, KNEE = "fit/outcome", "fit/exponent", "fit/knee"
AMPLITUDE, RESIDUAL = "fit/log10_amplitude", "fit/residual"
FIRST_STEP, LAST_STEP = "fit/window_start", "fit/window_end"
RISK_EXPONENT, BEST_STEP, BEST_RISK = "fit/risk_exponent", "fit/best_step", "fit/best_log10_risk"

# Stage 4 sets the theory beside it.
LAW, LAW_RATIO, REGIME = "bounds/law", "bounds/law_ratio", "bounds/regime"
ALPHA_PREDICTED, BETA_PREDICTED = "bounds/alpha_predicted", "bounds/beta_predicted"
EXPONENT_PREDICTED, CROSSOVER_PREDICTED = "bounds/exponent_predicted", "bounds/crossover_predicted"
RIDGE_RISK, VARIANCE = "bounds/ridge_risk", "bounds/variance"


def bound(name: str) -> str:
    return f"bounds/{name}"


def slack(bound_key: str) -> str:
    return f"{bound_key}_log10_slack"


def interval(metric: str) -> tuple[str, str]:
    return f"{metric}_low", f"{metric}_high"


def standard_error(metric: str) -> str:
    return f"{metric}_standard_error"
