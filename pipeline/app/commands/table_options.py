"""The command-line options that settle how a text table is read."""

import argparse

from pipeline.readers.options import TableOptions

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_DECIMALS = {"point": ".", ".": ".", "comma": ",", ",": ","}


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a text table (each is detected unless it is given)")
    group.add_argument(
        "--delimiter", type=_delimiter, help="comma, semicolon, tab, space, or any one character"
    )
    group.add_argument("--decimal", type=_decimal, metavar="MARK", help="point or comma")
    group.add_argument(
        "--header", type=_header, metavar="LINE", help="the line that holds the names, or none"
    )
    group.add_argument("--encoding", help="such as utf-8, utf-16 or cp1252")


def table_options(arguments: argparse.Namespace) -> TableOptions:
    return TableOptions(
        arguments.delimiter, arguments.decimal, arguments.header, arguments.encoding
    )


def _delimiter(text: str) -> str:
    delimiter = _DELIMITERS.get(text.lower(), text)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise argparse.ArgumentTypeError("give comma, semicolon, tab, space, or one character")
    return delimiter


def _decimal(text: str) -> str:
    if text.lower() not in _DECIMALS:
        raise argparse.ArgumentTypeError("give point or comma")
    return _DECIMALS[text.lower()]


def _header(text: str) -> int:
    if text.lower() == "none":
        return 0
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a line number, counted from 1, or none")
    return int(text)
