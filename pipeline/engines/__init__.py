"""Stage 2: the ways to run a recurrence. `evaluate` picks the cheapest one that is accurate."""

import importlib
from dataclasses import replace

from pipeline.numerics import Floats
from pipeline.records import Instance, Recurrence, Spectrum, Traits, Trajectory


def evaluate(instance: Instance, recurrence: Recurrence, steps: Floats) -> Trajectory:
    """Record the gap at `steps`, which start at 0."""
    name = _choose(recurrence, isinstance(instance, Spectrum))
    # An engine is imported when it is needed, since most of them load Numba.
    engine = importlib.import_module(f"{__name__}.{name}")
    trajectory: Trajectory = engine.run(instance, recurrence, steps)
    return replace(trajectory, engine=name)


def seconds(traits: Traits, recurrence: Recurrence, checkpoints: int) -> float:
    """A rough estimate of the time that `evaluate` will take."""
    name, horizon = _choose(recurrence, traits.spectral), recurrence.horizon
    if name == "closed_form":
        return 0.0
    if name == "sampled" and (sampling := recurrence.sampling):
        per_entry = 2e-8 if sampling.fresh else 1e-9
        per_sample = 5e-8 + per_entry * traits.work / max(traits.rows, 1)
        measuring = min(checkpoints, horizon) * (1.5e-4 + 2e-9 * traits.work)
        return sampling.replicates * (horizon * sampling.batch_size * per_sample + measuring)
    passes = 5 if recurrence.search else 2 if name == "moments" else 1
    return passes * stepping_seconds(traits, horizon)


def stepping_seconds(traits: Traits, horizon: int) -> float:
    return horizon * (5e-8 + traits.work * (5e-10 if traits.spectral else 1e-9))


def _choose(recurrence: Recurrence, spectral: bool) -> str:
    if recurrence.sampling:
        return "moments" if spectral and not recurrence.sampling.fresh else "sampled"
    if not spectral:
        return "objectives"
    summable = recurrence.is_plain_descent and recurrence.output != "best"
    return "closed_form" if summable else "stepping"
