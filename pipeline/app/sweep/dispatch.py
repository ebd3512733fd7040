"""Hands points to a launcher, and sees to it that a worker's death costs one point at most."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.app.config.plan import Planned
from pipeline.app.sweep import jobs, provenance
from pipeline.app.sweep.folder import SweepFolder
from pipeline.errors import RunError

_FRUITLESS_ROUNDS = 2  # after these, the fault is the launcher's and no point's


class WorkerLost(Exception):
    """The launcher gave up, as it does when one of its processes dies."""


@dataclass(frozen=True)
class Launcher:
    run: Callable[[Sequence[Path]], None]  # runs job files to their end, or raises WorkerLost
    max_jobs: int
    workers: int
    token: str  # marks the processes of this sweep
    cancel_command: tuple[str, ...] = ()


def compute(folder: SweepFolder, points: Sequence[Planned], launcher: Launcher) -> None:
    """Return once every point has a result file."""
    pending, fruitless = list(points), 0
    while pending:
        loss, suspects = _launch(folder, jobs.pack(pending, launcher.max_jobs), launcher)
        # A launcher stops all its workers when one dies, so each suspect gets a trial alone.
        for suspect in suspects:
            second_loss, convicted = _launch(folder, [[suspect]], launcher)
            if convicted:
                error = f"its worker process died, perhaps out of memory: {second_loss}"
                result = jobs.failure(suspect.point, error)
                jobs.store(folder, suspect.id, result, provenance.environment())
        finished = folder.finished()
        remaining = [entry for entry in pending if entry.id not in finished]
        fruitless = fruitless + 1 if len(remaining) == len(pending) else 0
        if fruitless == _FRUITLESS_ROUNDS:
            raise RunError(f"the launcher could not run the jobs: {loss}")
        pending = remaining


def _launch(
    folder: SweepFolder, packed: list[list[Planned]], launcher: Launcher
) -> tuple[str | None, list[Planned]]:
    """Run jobs. If a worker is lost, return why, and the points that were then under way."""
    files = [jobs.write_job(folder, job) for job in packed]
    try:
        launcher.run(files)
    except WorkerLost as loss:
        under_way = {jobs.interrupted_point(file) for file in files} - folder.finished()
        return str(loss), [entry for job in packed for entry in job if entry.id in under_way]
    return None, []
