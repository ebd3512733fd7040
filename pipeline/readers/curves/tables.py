"""The curves in a table: a column each, or stacked and told apart by columns of labels."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.readers.cells import words_among_numbers
from pipeline.readers.curves import axes
from pipeline.readers.curves.log import TRAINING_LOSS, Log, Logged, plain
from pipeline.readers.table import FileTable

_METRIC_LABEL = re.compile(r"key|metric( name| key)?|tag|variable")
_RUN_LABEL = re.compile(r"run( id| name| uuid)?|seed|fold|version|trial|split|subset")
_SIDE_COLUMN = re.compile(r".*__(MIN|MAX)", re.IGNORECASE)  # Weights & Biases adds these to each


def curves_in(table: FileTable, step_column: str | None) -> Log:
    table = axes.with_known_names(table)
    step_name = axes.find_steps(table, step_column)
    source = _Source(table, step_name, axes.logging_times(table))
    columns = [
        name for name in table.frame.columns if name != step_name and _holds_numbers(table, name)
    ]
    listed = [name for name in columns if not _is_incidental(table, name)]
    groups = _groups(table, step_name, [name for name in table.frame.columns if name not in listed])
    curves: dict[str, Callable[[], Logged]] = {}
    unlisted: dict[str, Callable[[], Logged]] = {}
    for label, rows in groups.items():
        for column in columns:
            alone = label and listed == [column] and plain(column) in ("value", "val")
            name = label if alone else " - ".join(filter(None, (label, column)))
            read = partial(source.read, name, column, rows)
            filled = table.frame[column].notna()
            lost = TRAINING_LOSS.fullmatch(plain(column)) and not filled.any()  # refused if read
            if column in listed and (lost or filled.iloc[rows].any()):
                curves[name] = read
            unlisted[column if len(groups) == 1 else name] = read
    return Log(curves, unlisted)


@dataclass(frozen=True, eq=False)
class _Source:
    table: FileTable
    step_name: str | None
    times: Floats | None

    def read(self, name: str, column: str, rows: NDArray[np.intp]) -> Logged:
        notes = list(self.table.notes)
        rows = self._as_logged(rows)
        values, steps = self.table.numbers(column)[rows], self._steps(rows, notes)
        empty, stepless = np.isnan(values), np.isnan(steps) & ~np.isnan(values)
        if stepless.any():
            place = self.table.place(self.table.frame.index[rows[stepless][0]])
            notes.append(f"left out {stepless.sum():,} values without a step, the first on {place}")
        kept = ~(empty | stepless)
        if not kept.any():
            raise InputError(f"column {name!r} has no values with a step: see --column")
        if empty.any():
            notes.append(f"{empty.sum():,} of {len(rows):,} rows are empty or NaN for this curve")
        if (last := steps[kept].max()) < np.nanmax(steps):
            notes.append(f"it ends at step {last:,.10g}, and the file at {np.nanmax(steps):,.10g}")
        return Logged(name, steps[kept], values[kept], tuple(notes))

    def _as_logged(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """An export that is sorted by step hides a restart, which its clock reveals."""
        if self.times is None or self.step_name is None:
            return rows
        steps = self.table.numbers(self.step_name)[rows]
        if (steps[1:] < steps[:-1]).any() and (steps[1:] > steps[:-1]).any():
            return rows  # the clock would mingle runs that went on side by side
        return rows[np.argsort(self.times[rows], kind="stable")]

    def _steps(self, rows: NDArray[np.intp], notes: list[str]) -> Floats:
        if self.step_name is None:
            notes.append(
                "no column holds steps, so the rows are counted from 1 (see --step-column)"
            )
            return np.arange(1.0, len(rows) + 1)
        steps = self.table.numbers(self.step_name)[rows]
        notes.append(f"the steps are in column {self.step_name!r}")
        distinct = np.unique(steps[~np.isnan(steps)])
        if plain(self.step_name) == "epoch" and np.array_equal(distinct, np.arange(len(distinct))):
            notes.append("added 1 to the epochs, since epoch 0 is logged after one pass")
            return steps + 1
        return steps


def _holds_numbers(table: FileTable, name: str) -> bool:
    """A stray word does not disqualify a column: another curve would be fitted in its place."""
    column = table.frame[name]
    if pd.api.types.is_numeric_dtype(column) or len(words_among_numbers(column)):
        return True
    # Nor does a wrapping, as in tensor(0.5).
    return "loss" in plain(name) and bool(column.astype(str).str.contains(r"\d\.\d").any())


def _is_incidental(table: FileTable, name: str) -> bool:
    by_name = _SIDE_COLUMN.fullmatch(name) or _RUN_LABEL.fullmatch(plain(name))
    return bool(by_name) or axes.is_axis(name) or axes.is_row_number(table, name)


def _groups(
    table: FileTable, step_name: str | None, others: list[str]
) -> dict[str, NDArray[np.intp]]:
    """The rows of each stacked curve, by its labels; one nameless group if nothing is stacked."""
    frame = table.frame
    # Other text, such as the phase of a schedule, only parts curves whose steps overlap.
    overlapping = step_name is not None and frame[step_name].dropna().duplicated().any()
    labels, count = pd.Series("", frame.index), 1
    for name in others:
        is_metric = _METRIC_LABEL.fullmatch(plain(name))
        is_text = not _holds_numbers(table, name) and not axes.is_axis(name)
        is_repetitive = frame[name].notna().all() and frame[name].nunique() <= len(frame) / 3
        known = is_metric or _RUN_LABEL.fullmatch(plain(name))
        if name == step_name or not (known or (is_text and is_repetitive and overlapping)):
            continue
        own = frame[name].astype(object).map(partial(_label, name))
        finer = own.where(labels == "", labels + " - " + own)
        if finer.nunique() > count or is_metric:
            labels, count = finer, finer.nunique()
    return {
        str(label): np.asarray(rows)
        for label, rows in labels.groupby(labels, sort=False).indices.items()
    }


def _label(column: str, cell: object) -> str:
    return f"{column} {cell:.15g}" if isinstance(cell, float) else str(cell)
