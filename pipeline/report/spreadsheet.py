"""CSV files that keep every digit, and that a spreadsheet cannot mistake for formulas."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.report.files import write_bytes

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    write_bytes(path, as_csv(rows).encode(errors="replace"))


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """Columns come in order of first appearance, and a missing value is an empty cell."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
