"""From the text of cells to numbers, whichever decimal mark and digit grouping they use."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError, option
from pipeline.numerics import Floats

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "null", "?", "-", "--", "–", "—", ".", "<na>"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "\\n"}
)
_USUAL_MISSING = pa.array(["", "NA", "?"])
_WITH_COMMA = ".*,[0-9].*"
_NONE = "none"  # an empty cell among numbers, but a category among words
_SPACERS = " '’_\u00a0\u202f"
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[decimal]}{_SPACERS}][0-9]{{3}})+"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return rf"(?i:[-+−]?(?:{digits}(?:e[-+−]?[0-9]+)?|inf|infinity|∞))"


_NUMBER = {decimal: _pattern(decimal) for decimal in _OTHER_MARK}
_ANY_NUMBER = re.compile("|".join(_NUMBER.values()))


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and cell.lower() != _NONE and not is_number(cell)


def words_among_numbers(cells: pd.Series) -> pd.Series:
    """The cells that are not numbers, if most of the column's are; otherwise nothing."""
    filled = cells.dropna().astype("string")
    numeric = filled.str.fullmatch(f"(?:{_ANY_NUMBER.pattern})").to_numpy(bool)
    return filled[~numeric] if numeric.sum() > len(filled) / 2 else filled[:0]


def parse_columns(
    columns: Mapping[str, pd.Series], decimal: str | None, delimiter: str
) -> tuple[pd.DataFrame, str]:
    """Columns of numbers as floats and the others as text, and the decimal mark."""
    if decimal != "," and delimiter != ";":
        # Arrow converts plain numbers many times faster than the patterns can match them.
        plain = {name: _plain_floats(cells) for name, cells in columns.items()}
        rest = {name: cells for name, cells in columns.items() if plain[name] is None}
        if not any(cells.str.fullmatch(_WITH_COMMA).any() for cells in rest.values()):
            others, _ = _parse_any(rest, ".", delimiter)
            joined = {name: others[name] if name in rest else plain[name] for name in columns}
            return pd.DataFrame(joined, next(iter(columns.values())).index), "."
    return _parse_any(columns, decimal, delimiter)


def _plain_floats(cells: pd.Series) -> Floats | None:
    text = pa.array(cells)
    try:
        numbers = pc.cast(pc.if_else(pc.is_in(text, _USUAL_MISSING), None, text), pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.asarray(numbers.to_numpy(zero_copy_only=False))


def _parse_any(
    columns: Mapping[str, pd.Series], decimal: str | None, delimiter: str
) -> tuple[pd.DataFrame, str]:
    parsed, numeric = {}, {}
    for name, cells in columns.items():
        lower = cells.str.lower()
        parsed[name] = cells.mask(lower.isin(MISSING))
        filled = cells[~lower.isin(MISSING | {_NONE})]
        if filled.str.fullmatch(f"(?:{_ANY_NUMBER.pattern})").all():
            numeric[name] = filled
        else:
            parsed[name] = parsed[name].str.replace("[\\s\u00a0\u202f]+", " ", regex=True)
    decimal = decimal or _choose_decimal(numeric, delimiter)
    for name, filled in numeric.items():
        parsed[name] = _to_floats(name, filled, decimal).reindex(columns[name].index)
    return pd.DataFrame(parsed), decimal


def _choose_decimal(numeric: Mapping[str, pd.Series], delimiter: str) -> str:
    """A cell such as 0,5 settles the mark; one such as 1,234 does not."""
    for mark, other in _OTHER_MARK.items():
        if any(not cells.str.fullmatch(_NUMBER[other]).all() for cells in numeric.values()):
            return mark
    doubtful = "[.,]" if delimiter == ";" else ","
    for name, cells in numeric.items():
        if len(marked := cells[cells.str.contains(doubtful)]):
            raise InputError(
                f"line {marked.index[0]}: {marked.iloc[0]!r} in column {name!r} may have a decimal "
                f"mark or a thousands separator: give {option('decimal', 'point')} "
                f"or {option('decimal', 'comma')}"
            )
    return "."


def _to_floats(name: str, cells: pd.Series, decimal: str) -> pd.Series:
    if len(odd := cells[~cells.str.fullmatch(_NUMBER[decimal])]):
        raise InputError(
            f"line {odd.index[0]}: {odd.iloc[0]!r} in column {name!r} is no number with the "
            f"decimal mark {decimal!r}: use one mark throughout, and "
            f"name it with {option('decimal')}"
        )
    plain = cells.str.replace(f"[{_OTHER_MARK[decimal]}{_SPACERS}]", "", regex=True)
    for written, meant in ((",", "."), ("−", "-"), ("∞", "inf")):
        plain = plain.str.replace(written, meant, regex=False)
    return plain.astype("float64[pyarrow]").astype(float)
