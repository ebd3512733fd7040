"""What a user can state about a text table, where the file alone leaves it open."""

from dataclasses import dataclass
from typing import Self

from pipeline.errors import InputError

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_DECIMALS = {"point": ".", ".": ".", "comma": ",", ",": ","}


@dataclass(frozen=True)
class TableOptions:
    """`None` leaves the choice to the reader."""

    delimiter: str | None = None  # one character; a space stands for any run of blanks
    decimal: str | None = None  # "." or ","
    header: int | None = None  # the line that holds the names, or 0 if none does
    encoding: str | None = None

    @classmethod
    def from_words(
        cls, delimiter: str | None, decimal: str | None, header: str | None, encoding: str | None
    ) -> Self:
        """From the options as a user types them."""
        return cls(
            None if delimiter is None else _parse_delimiter(delimiter),
            None if decimal is None else _parse_decimal(decimal),
            None if header is None else _parse_header(header),
            encoding,
        )


def _parse_delimiter(text: str) -> str:
    delimiter = _DELIMITERS.get(text.lower(), text)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError("a delimiter is comma, semicolon, tab, space, or one character")
    return delimiter


def _parse_decimal(text: str) -> str:
    if text.lower() not in _DECIMALS:
        raise InputError("the decimal mark is point or comma")
    return _DECIMALS[text.lower()]


def _parse_header(text: str) -> int:
    if text.lower() == "none":
        return 0
    if not text.isdecimal() or int(text) == 0:
        raise InputError("the header is a line number, counted from 1, or none")
    return int(text)
