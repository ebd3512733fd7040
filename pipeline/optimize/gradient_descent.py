"""Gradient descent, and the average of its iterates."""

from collections.abc import Mapping
from typing import Literal

from pipeline.bounds import laws as law_comparisons
from pipeline.bounds import quadratic, smooth
from pipeline.bounds.run import Guarantee, Run
from pipeline.numerics import Floats, power_sums
from pipeline.optimize.base import Method, require_plain_power_law
from pipeline.optimize.engines import closed_form
from pipeline.optimize.update import DECAY, Search, Update, iterate
from pipeline.records import (
    Comparison,
    Inapplicable,
    Instance,
    Resolution,
    Spectrum,
    Traits,
    Trajectory,
)
from pipeline.settings import Schedule
from pipeline.theory import laws

_SEARCH = {"exact": Search.EXACT, "backtracking": Search.BACKTRACKING}


class GradientDescent(Method):
    """θ_t = θ_{t−1} − γ_t F′(θ_{t−1}), with γ_t from a schedule or from a line search."""

    schedule: Literal[Schedule, "exact", "backtracking"]

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        if self.schedule == "constant" and isinstance(instance, Spectrum):
            return closed_form.last_iterate(instance, _step_size(instance, step), steps)
        update = Update(
            step, DECAY.get(self.schedule, 0.0), _SEARCH.get(self.schedule, Search.NONE)
        )
        return iterate(instance, update, steps, "last")

    def resolution(self, horizon: int) -> Resolution:
        if self.schedule in _SEARCH:
            return Resolution(elapsed=2 * horizon)  # searched steps zigzag around 2/h₁
        return Resolution(elapsed=float(power_sums(DECAY[self.schedule], horizon)))

    def seconds(self, traits: Traits, horizon: int, checkpoints: int) -> float:
        if self.schedule == "constant" and traits.spectral:
            return 0.0
        return super().seconds(traits, horizon, checkpoints) * (
            5 if self.schedule in _SEARCH else 1
        )

    def guarantees(self, instance: Instance) -> Mapping[str, Guarantee]:
        if self.schedule == "exact":
            return {"exact_line_search": smooth.exact_line_search}
        if self.schedule != "constant":
            return {}
        any_smooth = {"smooth_one_over_k": smooth.one_over_k, "tight": smooth.tight}
        if isinstance(instance, Spectrum):
            return {
                "strongly_convex": quadratic.strongly_convex,
                "exponential": quadratic.exponential,
                "distance": quadratic.distance,
                "one_over_k": quadratic.one_over_k,
                "one_over_k_simple": quadratic.one_over_k_simple,
                **any_smooth,
            }
        return {
            "descent_lemma": smooth.descent_lemma,
            "lojasiewicz": smooth.lojasiewicz,
            "smooth_strongly_convex": smooth.strongly_convex,
            **any_smooth,
        }

    def asymptote(self, omega: float, alpha: float, run: Run) -> laws.Asymptote:
        self._require_constant_step()
        if run.step * run.instance.smoothness >= 2 - 1e-12:
            raise Inapplicable("it needs step_size < 2")
        if omega <= 0:
            raise Inapplicable("there is no power law unless α + β > 1")
        return laws.gradient_descent(omega)

    def law(self, run: Run, laws: laws.PowerLaws) -> Comparison:
        self._require_constant_step()
        return law_comparisons.gradient_descent(run, laws)

    def _require_constant_step(self) -> None:
        if self.schedule != "constant":
            raise Inapplicable("no law is known for this schedule")


class AveragedGradientDescent(Method):
    """The mean of θ₀ … θ_{k−1}, the iterates of gradient descent with a constant step."""

    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        if isinstance(instance, Spectrum):
            return closed_form.average_iterate(instance, _step_size(instance, step), steps)
        return iterate(instance, Update(step), steps, "average")

    def seconds(self, traits: Traits, horizon: int, checkpoints: int) -> float:
        return 0.0 if traits.spectral else super().seconds(traits, horizon, checkpoints)

    def asymptote(self, omega: float, alpha: float, run: Run) -> laws.Asymptote:
        require_plain_power_law(omega, run)
        return laws.averaging(omega)

    def law(self, run: Run, laws: laws.PowerLaws) -> Comparison:
        asymptote = self.asymptote(laws.exponent, laws.alpha, run)
        if laws.exponent > 2 and not asymptote.border and isinstance(run.instance, Spectrum):
            return law_comparisons.saturated_average(run, run.instance)
        return super().law(run, laws)


def _step_size(spectrum: Spectrum, step: float) -> float:
    """γh₁ as it was typed: at 1 and at 2, the last bit decides between two behaviours."""
    return float(f"{step * spectrum.smoothness:.15g}")
