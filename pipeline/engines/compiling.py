"""Numba's compiler, with the settings that every loop shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

REORDERED = {"reassoc", "contract"}  # A sum may vectorize, while ∞ and NaN keep their meaning.


def compiled(**options: object) -> Callable[[F], F]:
    """Numba's `njit`, keeping the function's type. Dividing by zero gives ∞, as in NumPy."""

    def compile_function(function: F) -> F:
        try:
            return cast(F, njit(cache=True, error_model="numpy", **options)(function))
        except RuntimeError:  # No cache folder can be written, so each process compiles anew.
            return cast(F, njit(error_model="numpy", **options)(function))

    return compile_function
