"""Where a text table starts, what parts its cells, and whether it has names."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from pipeline.errors import InputError, option
from pipeline.readers.cells import is_number, is_word
from pipeline.readers.options import TableOptions

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 50_000
_ONE_COLUMN = "\x1f"  # a delimiter that no text holds


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        first = self.cells[0].lstrip()
        alone = not any(self.cells[1:]) or first == "#" or first.startswith("# ")
        return first.startswith("#") and alone and is_word(first)

    @property
    def is_units(self) -> bool:
        return all(re.fullmatch(r"[(\[][^\d].*[)\]]|", cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    header: Row | None
    first_line: int  # of the data


def split_rows(
    text: str, delimiter: str, first_line: int, *, strict: bool = False
) -> Iterator[Row]:
    """The rows that are not blank."""
    lines: Iterator[str] = islice(io.StringIO(text), first_line - 1, None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif strict and delimiter != "\t":  # blanks after a closing quote are no fault
        lines = (re.sub(rf'" +(?=[{re.escape(delimiter)}\n]|$)', '"', line) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(
                f"line {line} has a quote that is not closed properly, or the file is cut off "
                f"({error})"
            ) from None


def find_layout(text: str, options: TableOptions) -> Layout:
    end = text.find("\n", 2**22)
    start = text if end < 0 else text[:end]
    delimiter = options.delimiter or _choose_delimiter(start, options)
    rows = _sample(start, delimiter, options.header or 1)
    body = [row for row in rows if not row.is_comment]
    if not body:
        raise InputError("there are no rows of data")
    width = _usual_width(body)
    if options.header:
        if rows[0].line != options.header:
            raise InputError(
                f"line {options.header} is blank, so it cannot be the {option('header')}"
            )
        return Layout(delimiter, max(width, len(rows[0].cells)), rows[0], rows[0].line + 1)
    numeric = _numeric_columns(body, width)
    first = next((row for row in body if _is_data(row, numeric, width)), body[0])
    if options.header == 0:
        first = next(row for row in body if row is first or _is_full(row, width))
        return Layout(delimiter, width, None, first.line)
    if not numeric:
        return Layout(delimiter, width, first, first.line + 1)
    header = _named_header([row for row in rows if row.line < first.line], numeric, width)
    if header is None and _is_numeric_header(first, [r for r in body if r.line > first.line]):
        header = first
    if header is None:
        _refuse_too_few_names([row for row in body if row.line < first.line], delimiter, width)
        return Layout(delimiter, width, None, first.line)
    return Layout(delimiter, max(width, len(header.cells)), header, header.line + 1)


def _sample(text: str, delimiter: str, first_line: int) -> list[Row]:
    rows, cells = [], 0
    for row in islice(split_rows(text, delimiter, first_line), _SAMPLE_ROWS):
        rows.append(Row(row.line, [cell.strip() for cell in row.cells]))
        cells += len(row.cells)
        if cells > _SAMPLE_CELLS and len(rows) >= 20:
            break
    return rows


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _choose_delimiter(text: str, options: TableOptions) -> str:
    """The one that leaves the least text outside of numbers, in rows of equal length."""
    scores: dict[str, float] = {}
    most_even = 0.0
    for delimiter in (*DELIMITERS, _ONE_COLUMN):
        rows = [r for r in _sample(text, delimiter, options.header or 1) if not r.is_comment]
        if not rows or ((width := _usual_width(rows)) == 1 and delimiter != _ONE_COLUMN):
            continue
        if delimiter == "," and width == 2 and _may_be_decimals(rows, options):
            return _ONE_COLUMN
        if delimiter == " " and scores and re.search(r'"[\t;,|]"', text):
            continue  # the blanks are inside quoted cells
        even = [row for row in rows if len(row.cells) == width]
        if (
            delimiter == " "
            and len(even) / len(rows) <= most_even
            and any(map(is_word, even[-1].cells))
        ):
            continue  # the blanks are those of a text
        numbers = sum(len(cell) + 1 for row in even for cell in row.cells if not is_word(cell))
        scores[delimiter] = numbers / sum(len(cell) + 1 for row in rows for cell in row.cells)
        most_even = max(most_even, len(even) / len(rows) if numbers else 0)
    # Blanks and commas also occur inside cells, so the later delimiters must do clearly better.
    best = max(scores.values(), default=0.0)
    return next((d for d, score in scores.items() if score >= 0.8 * best), _ONE_COLUMN)


def _may_be_decimals(rows: list[Row], options: TableOptions) -> bool:
    """Whether lines such as 0,25 are one column; only a pair of names or an option rules it out."""
    pairs = [row for row in rows if len(row.cells) == 2]
    if not all(re.fullmatch(r"(?i)-?\d+,\d+(e[-+]?\d+)?", ",".join(r.cells)) for r in pairs):
        return False
    if options.decimal is None:
        raise InputError(
            f"line {pairs[0].line}: {','.join(pairs[0].cells)!r} may be one number or two: "
            f"give {option('decimal', 'comma')} or {option('delimiter', 'comma')}"
        )
    return options.decimal == ","


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    later = [row.cells for row in rows[len(rows) // 2 :] if len(row.cells) == width]
    return [
        index
        for index, cells in enumerate(zip(*later, strict=True))
        if sum(map(is_number, cells)) > sum(map(is_word, cells))
    ]


def _is_full(row: Row, width: int) -> bool:
    return len(row.cells) == width and sum(map(bool, row.cells)) > width / 2


def _is_data(row: Row, numeric: list[int], width: int) -> bool:
    if not numeric:
        return _is_full(row, width)
    cells = [row.cells[index] for index in numeric if index < len(row.cells)]
    return len(row.cells) >= width and any(map(is_number, cells)) and not any(map(is_word, cells))


def _named_header(rows: list[Row], numeric: list[int], width: int) -> Row | None:
    """Of the rows above the data, the last with the most words where numbers follow."""
    candidates = []
    for row in rows:
        cells = _uncommented(row.cells, width) if row.is_comment else row.cells
        above = [cells[index] for index in numeric if index < len(cells)]
        words = [cell for cell in above if is_word(cell)]
        fits = len(cells) == width if row.is_comment else len(cells) >= width - 1
        filled = sum(map(bool, cells)) >= min(width, 2) - (not cells[0])
        if words and fits and filled and not Row(row.line, cells).is_units:
            plain = any(not re.search(r"\b\d", word) for word in words)  # unlike "about 7"
            rank = (not row.is_comment, len(cells) <= width, len(words), plain, row.line)
            candidates.append((rank, Row(row.line, cells), above))
    if not candidates:
        return None
    _, header, above = max(candidates)
    numbers = [cell for cell in above if is_number(cell)]
    if len(numbers) >= len(above) / 2 and not (len(numbers) > 1 and _rising(numbers)):
        raise _names_or_data(header)  # it may be the first row of data, with a slip in it
    return header


def _refuse_too_few_names(above: list[Row], delimiter: str, width: int) -> None:
    """They would pass for a title, and numbers that their decimal commas split for two columns."""
    if above and delimiter != " ":
        line, names = above[-1]
        if 1 < len(names) < width and all(map(is_word, names)):
            raise InputError(
                f"line {line} has {len(names)} names for {width} columns: do numbers with commas "
                f"lack their quotes? If the line is a title, give {option('header', 'none')}"
            )


def _uncommented(cells: list[str], width: int) -> list[str]:
    """NumPy writes the names as a comment."""
    cells = [cells[0].lstrip("# "), *cells[1:]]
    return cells[1:] if not cells[0] and len(cells) > width else cells


def _names_or_data(row: Row) -> InputError:
    start = ", ".join(row.cells[:4]) + (" …" if len(row.cells) > 4 else "")
    return InputError(
        f"line {row.line} ({start}) may hold names or data: "
        f"give {option('header', row.line)} or {option('header', 'none')}"
    )


def _is_numeric_header(first: Row, rest: list[Row]) -> bool:
    """Names such as 0, 1, 2, years or wavelengths rise along the row, as data seldom does."""
    if not rest:
        return False
    indexed = not first.cells[0] and all(row.cells[0] for row in rest)
    written = first.cells[indexed:]
    names = _rising(written)
    whole = bool(names) and all(map(str.isdecimal, written))
    gaps = {after - before for before, after in pairwise(names)}
    fractional = [
        all(re.search(r"[.,eE]", cell) for cell in cells if cell) and any(cells)
        for cells in zip(*(row.cells[indexed:] for row in rest), strict=False)
    ]
    unusual = sum(bool(_rising(row.cells[indexed:])) for row in rest) <= len(rest) / 2
    numbered = whole and gaps <= {1} and names[0] == 0  # as pandas names them
    counted = whole and len(names) > 2 and len(gaps) == 1 and (unusual or gaps == {1})
    if (numbered and indexed) or ((numbered or counted) and any(fractional)):
        return True
    odd = len(names) >= 8 or (counted and len(names) > 3) or (whole and all(fractional))
    if len(names) > 1 and (numbered or (unusual and odd)):
        raise _names_or_data(first)
    return False


def _rising(cells: list[str]) -> list[float]:
    """The cells as numbers, if each is above the one before."""
    try:
        values = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []
    return values if all(before < after for before, after in pairwise(values)) else []
