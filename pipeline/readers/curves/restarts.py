"""Steps that go back: a restart, which is never joined unasked, or rows in another order."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.readers.curves.log import Logged

Segment: TypeAlias = int | Literal["join"] | None

_SHUFFLED = 0.2  # no run restarts at this share of its rows
_LISTED = 8


def one_run(logged: Logged, segment: Segment) -> Logged:
    """The curve with steps that never fall. `segment` counts the stretches between restarts."""
    logged = _in_order(logged)
    rows = np.arange(len(logged.steps))
    segments = np.split(rows, np.flatnonzero(logged.steps[1:] < logged.steps[:-1]) + 1)
    if len(segments) == 1 and segment in (None, 1, "join"):
        return logged
    if segment == "join":
        # What was logged after a checkpoint is void once the run has gone back to it.
        resumed = np.minimum.accumulate([np.inf, *(logged.steps[s[0]] for s in segments[:0:-1])])
        kept = [s[logged.steps[s] < end] for s, end in zip(segments, resumed[::-1], strict=True)]
        note = f"joined {len(segments)} segments across restarts; the later one holds in an overlap"
        return _rows(logged, np.concatenate(kept), note)
    if segment is not None and 1 <= segment <= len(segments):
        note = f"used segment {segment} of the {len(segments)} between restarts"
        return _rows(logged, segments[segment - 1], note)
    listing = "".join(
        f"\n  {number}: steps {logged.steps[s[0]]:,.10g} to {logged.steps[s[-1]]:,.10g}, "
        f"{len(s):,} points"
        for number, s in enumerate(segments[:_LISTED], 1)
    ) + (f"\n  and {len(segments) - _LISTED:,} more" if len(segments) > _LISTED else "")
    if segment is not None:
        raise InputError(f"there is no segment {segment}; the curve has:{listing}")
    raise InputError(
        f"the steps of {logged.name!r} go back, as after a restart. Choose a segment with "
        f"--segment N, or give --segment join if one run resumed from a checkpoint:{listing}"
    )


def _in_order(logged: Logged) -> Logged:
    steps = logged.steps
    if len(steps) > 1 and np.all(steps == steps[0]):
        note = f"every step is {steps[0]:g}, so the values are counted from 1"
        return replace(logged, steps=np.arange(1.0, len(steps) + 1), notes=(*logged.notes, note))
    falls, rises = np.sum(steps[1:] < steps[:-1]), np.sum(steps[1:] > steps[:-1])
    shuffled = falls > max(_SHUFFLED * len(steps), 1) and len(np.unique(steps)) == len(steps)
    if shuffled or (falls and not rises):
        return _rows(logged, np.argsort(steps, kind="stable"), "sorted the rows by step")
    return logged


def _rows(logged: Logged, rows: NDArray[np.intp], note: str) -> Logged:
    return Logged(logged.name, logged.steps[rows], logged.values[rows], (*logged.notes, note))
