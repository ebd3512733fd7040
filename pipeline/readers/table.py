"""A table from delimited text or Parquet, with a note of each decision that was taken."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.errors import InputError, option
from pipeline.numerics import Floats
from pipeline.readers import cells
from pipeline.readers.files import CUT_OFF_NOTE, decode, parsing, read_bytes, require_size
from pipeline.readers.layout import DELIMITERS, Layout, Row, find_layout, split_rows
from pipeline.readers.options import TableOptions

__all__ = ["FileTable", "TableOptions", "find_column", "parse_table", "read_table"]

_AUTOMATIC = TableOptions()
_SUMMARY = re.compile(r"(?i)(grand |sub)?(totals?|sum|mean|average):?")
_BLOCK_CELLS = 10**6  # held as Python strings at once


@dataclass(frozen=True, eq=False)
class FileTable:
    """Numbers are floats, empty cells are NaN, and names are distinct.

    The index holds each row's line in a text file. Columns without a name are `column 1` and so on.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    has_header: bool = True

    def place(self, label: object) -> str:
        """Where the row with this index is, for a message."""
        return f"{self.frame.index.name or 'row'} {label}"

    def numbers(self, name: str) -> Floats:
        """A column that has to be numeric, or a refusal that points to the cell which is not."""
        column = self.frame[name]
        if pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(dtype=float, na_value=float("nan"))
        words = cells.words_among_numbers(column)
        words = words if len(words) else column.dropna()
        raise InputError(
            f"{self.place(words.index[0])}: {words.iloc[0]!r} in column {name!r} is not a number"
        )


def read_table(path: Path, options: TableOptions = _AUTOMATIC) -> FileTable:
    return parse_table(path, read_bytes(path), options)


def parse_table(path: Path, data: bytes, options: TableOptions) -> FileTable:
    """`read_table`, for contents that are already in memory."""
    if data.startswith(b"PAR1"):
        with parsing(path, "Parquet"):
            file = pq.ParquetFile(io.BytesIO(data))
            require_size(path, 8 * file.metadata.num_rows * file.metadata.num_columns)
            return from_frame(_with_index(file.read().to_pandas()))
    text, encoding = decode(path, data, options.encoding)
    notes = [] if encoding == "utf-8" else [f"read the text as {encoding}"]
    try:
        return _parse_text(text, options, notes)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def from_frame(frame: pd.DataFrame) -> FileTable:
    """A data frame under the conventions of a `FileTable`, with its rows counted from 1."""
    if frame.empty:
        raise InputError("the table is empty")
    notes: list[str] = []
    names = _distinct([str(name) for name in frame.columns], notes)
    frame = frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    columns = {}
    for name, column in frame.infer_objects().items():
        if pd.api.types.is_complex_dtype(column):
            raise InputError(f"column {name!r} holds complex numbers")
        if pd.api.types.is_object_dtype(column) and column.map(pd.api.types.is_list_like).any():
            raise InputError(f"column {name!r} holds lists: give each entry a column of its own")
        if pd.api.types.is_numeric_dtype(column):
            columns[name] = column.astype(float)
        elif isinstance(column.dtype, pd.CategoricalDtype):
            columns[name] = column
        else:
            text = column.astype("string[pyarrow]").fillna("").str.strip()
            columns[name] = cells.parse_columns({str(name): text}, None, "")[0][name]
    return FileTable(pd.DataFrame(columns), tuple(notes))


def find_column(names: Iterable[str], wanted: str) -> str:
    """The name that `wanted` stands for, whatever its letter case and spacing."""
    names = list(names)
    if wanted in names:
        return wanted
    matches = [name for name in names if _folded(name) == _folded(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{wanted!r} could be {list_names(matches)}: spell it exactly")
    close = get_close_matches(wanted, names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise InputError(f"there is no column {wanted!r}{hint}; the columns are {list_names(names)}")


def list_names(names: Sequence[str], limit: int = 30) -> str:
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(repr, names[:limit])) + rest


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A stored index may hold steps or data, so it becomes a column, as it would in a CSV file."""
    names = ["" if name is None else name for name in frame.index.names]
    if frame.index.nlevels > 1 or names[0] in frame.columns:
        levels = [name for name in names if name != "" and name not in frame.columns]
        return frame.reset_index(levels)
    if names == [""] and frame.index.equals(pd.RangeIndex(len(frame))):
        return frame
    return frame.reset_index(names=names)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _parse_text(text: str, options: TableOptions, notes: list[str]) -> FileTable:
    layout = find_layout(text, options)
    parted = DELIMITERS.get(layout.delimiter, repr(layout.delimiter))
    shape = f"cells are parted by {parted}" if layout.width > 1 else "there is one column"
    header = f"the names are on line {layout.header.line}" if layout.header else "no line has names"
    notes.append(f"{shape}, and {header}")
    lines, columns = _collect(_data_rows(text, layout, notes), layout.width)
    if not lines:
        raise InputError("there are no rows of data")
    names = list(layout.header.cells) if layout.header else []
    if len(names) == layout.width - 1 > 0 and pc.any(pc.not_equal(columns[-1], "")).as_py():
        if len(pc.unique(columns[0])) < len(lines):
            raise InputError(f"there are {len(names)} names for {layout.width} columns")
        names.insert(0, "")  # R writes no name above the names of the rows
    names += [""] * (layout.width - len(names))
    index = pd.Index(lines, name="line")
    texts = {
        name: pd.Series(pd.arrays.ArrowStringArray(column), index)
        for name, given, column in zip(_distinct(names, notes), names, columns, strict=True)
        if given or pc.any(pc.not_equal(column, "")).as_py()
    }
    frame, decimal = cells.parse_columns(texts, options.decimal, layout.delimiter)
    if decimal == ",":
        notes.append("the decimal mark is a comma")
    if not text.endswith("\n"):
        notes.append(CUT_OFF_NOTE)
    return FileTable(frame, tuple(notes), layout.header is not None)


def _data_rows(text: str, layout: Layout, notes: list[str]) -> Iterator[Row]:
    """Rows of exactly the table's width, without titles, comments, footers and repeated names."""
    width, names = layout.width, layout.header.cells if layout.header else None
    top = layout.header.line if layout.header else layout.first_line
    skipped = list(range(1, top))
    footer: list[Row] = []  # lines that are no data if none follows
    labels: set[str] = set()  # those that looked like a footer's, and were data
    unended, previous = text.count("\n") + 1, Row(0, [""])
    for row in split_rows(text, layout.delimiter, layout.first_line, strict=True):
        first = row.cells[0].strip()
        repeated = names and first == names[0] and [c.strip() for c in row.cells] == names
        units = names and row.line == layout.first_line and row.is_units
        if row.is_comment or repeated or units:
            skipped.append(row.line)
            continue
        remark = width > 1 and not any(row.cells[1:]) and cells.is_word(first)
        if remark and row.line == unended == previous.line + 1:  # it may be a row, cut off
            remark = not cells.is_word(previous.cells[0].strip())
        total = _SUMMARY.fullmatch(first) and first not in labels
        if remark or (total and all(first != other.cells[0].strip() for other in footer)):
            footer.append(row)
            continue
        for earlier in footer:
            labels.add(earlier.cells[0].strip())
            yield _fitted(earlier, width)
        footer.clear()
        yield (previous := _fitted(row, width))
    if skipped := skipped + [row.line for row in footer]:
        listed = ", ".join(map(str, skipped[:8])) + (" …" if len(skipped) > 8 else "")
        notes.append(f"skipped line {listed}: titles, comments, units, totals or repeated names")


def _fitted(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    if len(row.cells) > width and not any(map(str.strip, row.cells[width:])):
        return Row(row.line, row.cells[:width])
    cause = "is the file cut off" if len(row.cells) < width else "does a cell lack its quotes"
    raise InputError(
        f"line {row.line} has {len(row.cells)} of the table's {width} cells: {cause}, "
        f"or does it need {option('delimiter')} or {option('header')}?"
    )


def _collect(rows: Iterator[Row], width: int) -> tuple[list[int], list[pa.ChunkedArray]]:
    lines: list[int] = []
    blocks: list[list[pa.Array]] = [[] for _ in range(width)]
    while block := list(islice(rows, _BLOCK_CELLS // width + 1)):
        lines += [row.line for row in block]
        for parts, column in zip(blocks, zip(*(r.cells for r in block), strict=True), strict=True):
            parts.append(pc.utf8_trim_whitespace(pa.array(column, pa.large_string())))
    return lines, [pa.chunked_array(parts, pa.large_string()) for parts in blocks]


def _distinct(given: list[str], notes: list[str]) -> list[str]:
    names = [" ".join(name.split()) or f"column {at}" for at, name in enumerate(given, 1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        notes.append(f"added each column's number to the repeated names {list_names(repeated)}")
    return [f"{name} ({at})" if name in repeated else name for at, name in enumerate(names, 1)]
