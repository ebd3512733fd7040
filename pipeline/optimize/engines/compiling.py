"""Compiled loops are cached, and run in chunks so that memory stays flat and Ctrl-C is heard."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

REORDERED = {"reassoc", "contract"}  # lets a sum vectorize, and keeps ∞ and NaN meaningful


def compiled(**options: object) -> Callable[[F], F]:
    """Numba's `njit`, keeping the function's type. Dividing by zero gives ∞, as in NumPy."""
    return cast(Callable[[F], F], njit(cache=True, error_model="numpy", **options))


def chunks(done: int, until: int, work_per_step: int, budget: int = 10**8) -> Iterator[range]:
    """The step numbers after `done`, up to `until`, in ranges of about `budget` operations."""
    length = max(budget // work_per_step, 1)
    for first in range(done + 1, until + 1, length):
        yield range(first, min(first + length, until + 1))
