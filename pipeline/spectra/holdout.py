"""Choosing the rows that training does not see."""

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError


def held_rows(rows: int, count: int, seed: int) -> NDArray[np.bool]:
    """A mask of the first `count` rows of NumPy's permutation with this seed."""
    held = np.zeros(rows, dtype=bool)
    held[np.random.default_rng(seed).permutation(rows)[:count]] = True
    return held


def count_held(rows: int, share: float) -> int:
    """The number of rows that `problem.holdout` = `share` holds out."""
    count = round(share * rows)
    if share and not 1 <= count <= rows - 2:
        raise InputError(
            f"problem.holdout={share:g} holds out {count:,} of {rows:,} rows, and it must hold out "
            "at least one and leave at least two"
        )
    return count
