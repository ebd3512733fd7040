"""Compiled loops run in short chunks, so that memory stays flat and Ctrl-C is heard."""

from collections.abc import Iterator


def chunks(done: int, until: int, work_per_step: int, budget: int = 10**8) -> Iterator[range]:
    """The step numbers after `done`, up to `until`, in ranges of about `budget` operations."""
    length = max(budget // work_per_step, 1)
    for first in range(done + 1, until + 1, length):
        yield range(first, min(first + length, until + 1))
