"""The command-line options that settle how a text table is read."""

import argparse

from pipeline.readers.options import TableOptions


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a text table (each is detected unless it is given)")
    group.add_argument("--delimiter", help="comma, semicolon, tab, space, or any one character")
    group.add_argument("--decimal", metavar="MARK", help="point or comma")
    group.add_argument("--header", metavar="LINE", help="the line that holds the names, or none")
    group.add_argument("--encoding", help="such as utf-8, utf-16 or cp1252")


def table_options(arguments: argparse.Namespace) -> TableOptions:
    return TableOptions.from_words(
        arguments.delimiter, arguments.decimal, arguments.header, arguments.encoding
    )
