"""What a user can state about a text table, where the file alone leaves it open."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TableOptions:
    """`None` leaves the choice to the reader."""

    delimiter: str | None = None  # one character; a space stands for any run of blanks
    decimal: str | None = None  # "." or ","
    header: int | None = None  # the line that holds the names, or 0 if none does
    encoding: str | None = None
