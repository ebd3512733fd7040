"""Computing a planned point, so that a fault or a changed data file fails that point alone."""

import traceback
from collections.abc import Callable, Sequence

from threadpoolctl import threadpool_limits

from pipeline.app.config.plan import Planned
from pipeline.errors import InputError, RunError
from pipeline.point import Point, run_stages
from pipeline.problems.base import Prepared
from pipeline.records import PointResult, Status, names


class CannotStore(Exception):
    """Carries an `OSError` out of a point, since a full disk is no fault of the point's."""


def compute_in_memory(points: Sequence[Planned]) -> list[PointResult]:
    kept: dict[str, Prepared] = {}

    def prepared(entry: Planned) -> Prepared:
        if entry.prepared_id not in kept:
            kept[entry.prepared_id] = prepare(entry)
        return kept[entry.prepared_id]

    with threadpool_limits(1):  # A worker has one thread too, so the numbers are the same.
        return [compute_point(entry, prepared) for entry in points]


def compute_point(entry: Planned, prepared: Callable[[Planned], Prepared]) -> PointResult:
    """`prepared` gives the costly part of the problem, which the caller may have cached."""
    try:
        _require_unchanged(entry)
        result = run_stages(entry.point, lambda *_: prepared(entry))
        _require_unchanged(entry)
    except CannotStore as error:
        raise error.args[0] from None
    except (InputError, RunError) as error:
        return failure(entry.point, str(error))
    except Exception as error:
        headline = f"{type(error).__name__}: {error}".partition("\n")[0]
        return failure(entry.point, headline, traceback.format_exc())
    return result


def prepare(entry: Planned) -> Prepared:
    """The costly part of the problem, which is safe to keep under `entry.prepared_id`."""
    arrays = entry.point.problem.prepare(entry.point.at.seed)
    _require_unchanged(entry)
    return arrays


def failure(point: Point, error: str, trace: str | None = None) -> PointResult:
    notes = {names.ERROR: error} | ({names.TRACEBACK: trace} if trace else {})
    return PointResult(point.keys, Status.FAILED, notes=notes)


def _require_unchanged(entry: Planned) -> None:
    if entry.point.problem.fingerprint() != entry.fingerprint:
        raise RunError("its data file changed during the sweep: run the sweep again")
