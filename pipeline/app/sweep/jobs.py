"""A job is a list of points in a file. A worker needs nothing but the sweep's folder."""

import heapq
import json
import time
import traceback
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from threadpoolctl import threadpool_limits

from pipeline.app.config.plan import Planned
from pipeline.app.config.schema import to_config, to_point
from pipeline.app.sweep import provenance
from pipeline.app.sweep.folder import SweepFolder
from pipeline.app.sweep.result_file import DAMAGE, write_result
from pipeline.errors import InputError, RunError
from pipeline.point import Point, run_stages
from pipeline.problems.base import Prepared, Problem
from pipeline.records import PointResult, Status
from pipeline.report.files import replacing

_POINT_SECONDS = 0.03  # the fits and the files, whatever the method


def pack(points: Sequence[Planned], max_jobs: int) -> list[list[Planned]]:
    """Deal points into jobs of like cost. Quick points stay with the decomposition they share."""
    groups: dict[object, list[Planned]] = defaultdict(list)
    for entry in points:
        problem = entry.point.problem
        together = problem.shares_work and entry.seconds < 0.5
        groups[(problem, entry.point.at.seed) if together else entry.id].append(entry)

    def cost(group: list[Planned]) -> float:
        return sum(entry.seconds + _POINT_SECONDS for entry in group)

    jobs: list[list[Planned]] = [[] for _ in range(min(max_jobs, len(groups)))]
    loads = [(0.0, index) for index in range(len(jobs))]
    for group in sorted(groups.values(), key=cost, reverse=True):
        load, index = loads[0]
        jobs[index] += group
        heapq.heapreplace(loads, (load + cost(group), index))
    return jobs


def write_job(folder: SweepFolder, points: Sequence[Planned]) -> Path:
    folder.work.mkdir(exist_ok=True)
    path = folder.work.absolute() / f"{uuid.uuid4().hex[:12]}.json"
    configs = {entry.id: to_config(entry.point) for entry in points}
    path.write_text(json.dumps({"provenance": provenance.environment(), "points": configs}))
    return path


def run_job(path: Path) -> None:
    """Run the job's unfinished points. A point that raises is recorded; the others go on."""
    folder, job = SweepFolder(path.parents[1]), json.loads(path.read_text())
    prepare = lru_cache(maxsize=1)(partial(_prepare_once, folder))
    # One thread: workers do not crowd each other, and rounding does not depend on their number.
    with FileLock(path.with_suffix(".lock")), threadpool_limits(1):
        for point_id, config in job["points"].items():
            if folder.result_path(point_id).exists():
                continue
            path.with_suffix(".current").write_text(point_id)
            point, started = to_point(config), time.time()
            try:
                result = run_stages(point, prepare)
            except _CannotStore as error:
                raise error.args[0] from None
            except (InputError, RunError) as error:
                result = failure(point, str(error))
            except Exception as error:
                headline = f"{type(error).__name__}: {error}".partition("\n")[0]
                result = failure(point, headline, traceback.format_exc())
            store(folder, point_id, result, job["provenance"] | {"started": started})


def interrupted_point(path: Path) -> str | None:
    """Wait until nothing runs the job, and return the last point that it began."""
    marker = path.with_suffix(".current")
    with FileLock(path.with_suffix(".lock")):
        return marker.read_text() if marker.exists() else None


def failure(point: Point, error: str, trace: str | None = None) -> PointResult:
    notes = {"error": error} | ({"traceback": trace} if trace else {})
    return PointResult(point.keys, Status.FAILED, notes=notes)


def store(folder: SweepFolder, point_id: str, result: PointResult, origin: dict[str, Any]) -> None:
    now = time.time()
    stamped = replace(result, provenance={"started": now, **origin, "finished": now})
    write_result(folder.result_path(point_id), stamped)


class _CannotStore(Exception):
    """A full disk is no fault of the point's."""


def _prepare_once(folder: SweepFolder, problem: Problem, seed: int) -> Prepared:
    """The first worker to need a decomposition makes it, while any other waits for the file."""
    if not problem.shares_work:
        return {}
    digest = provenance.identity(repr(problem), problem.fingerprint(), seed)
    path = folder.prepared / f"{digest}.npz"
    with FileLock(folder.work / f"{digest}.lock"):
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                return dict(archive)
        except DAMAGE:
            pass  # missing or damaged: the lines below make it
        arrays: dict[str, Any] = dict(problem.prepare(seed))
        try:
            folder.prepared.mkdir(exist_ok=True)
            with replacing(path) as draft, draft.open("wb") as target:
                np.savez(target, **arrays)
        except OSError as error:
            raise _CannotStore(error) from None
        return arrays
