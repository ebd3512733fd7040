"""What the pipeline asks of a method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from pipeline.bounds import laws as law_comparisons
from pipeline.bounds.run import Guarantee, Run
from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.records import Comparison, Inapplicable, Instance, Resolution, Traits, Trajectory
from pipeline.settings import Settings
from pipeline.theory.laws import Asymptote, PowerLaws


class Method(Settings, ABC):
    """The fields of a subclass are the keys of its file in `conf/optimizer/`."""

    needs_gradient: ClassVar[bool] = True

    @abstractmethod
    def run(self, instance: Instance, step: float, steps: Floats, seed: int) -> Trajectory:
        """Record the gap at `steps`, which start at 0, for the step γ = `step`."""

    def resolution(self, horizon: int) -> Resolution:
        return Resolution(elapsed=horizon)

    def check(self, traits: Traits) -> None:
        """Raise `InputError` if the method makes no sense on such a problem."""
        if self.needs_gradient and not traits.smooth:
            raise InputError(
                "this optimizer needs a gradient, and the problem is not smooth: "
                "use optimizer=subgradient or optimizer=sgd"
            )
        if self.needs_gradient and traits.constrained:
            raise InputError(
                "the problem is confined to a ball, and this optimizer does not project: "
                "use optimizer=subgradient"
            )

    def seconds(self, traits: Traits, horizon: int, checkpoints: int) -> float:
        """A rough estimate of one run's time."""
        return horizon * (5e-8 + traits.work * (5e-10 if traits.spectral else 1e-9))

    def objective(self, instance: Instance) -> Instance:
        """What the method minimizes when it is given `instance`."""
        return instance

    def unit_step(self, instance: Instance, horizon: int) -> float:
        """The γ that `step_size=1` stands for."""
        return 1 / instance.smoothness

    def guarantees(self, instance: Instance) -> Mapping[str, Guarantee]:
        return {}

    def asymptote(self, omega: float, alpha: float, run: Run) -> Asymptote:
        """The method's own power law, where gradient descent's exponent is `omega`."""
        raise Inapplicable("no law is known for this method")

    def law(self, run: Run, laws: PowerLaws) -> Comparison:
        return law_comparisons.power_law(run, laws, self.asymptote(laws.exponent, laws.alpha, run))


def require_plain_power_law(omega: float, run: Run) -> None:
    """Only gradient descent's law is known with a ridge, and no other method borrows it."""
    if run.instance.ridge:
        raise Inapplicable("no law is known for this method with a ridge")
    if omega <= 0:
        raise Inapplicable("the law needs α + β > 1")


def lipschitz_step(instance: Instance, horizon: int, decay: float) -> float:
    """R/B; a constant step is also divided by √horizon, which makes its bound smallest."""
    scale = math.exp(instance.log_squared_radius / 2) / instance.lipschitz
    return scale if decay else scale / math.sqrt(horizon)
