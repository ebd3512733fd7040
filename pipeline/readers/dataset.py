"""Any file of data, told apart by its contents and not by its name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.errors import InputError
from pipeline.readers.arrays import parse_matrix_market, parse_numpy
from pipeline.readers.files import CUT_OFF_NOTE, decode, read_bytes
from pipeline.readers.libsvm import is_libsvm, parse_libsvm
from pipeline.readers.options import TableOptions
from pipeline.readers.table import FileTable, from_frame, parse_table

_BRACKETED = re.compile(r'\s*(\{\s*"|\[\s*[\[{]|\[[-+.,\deE\s]+\]\s*$)')


@dataclass(frozen=True, eq=False)
class Arrays:
    """Dense or sparse arrays by name."""

    named: Mapping[str, Any]
    notes: tuple[str, ...] = ()


def read_dataset(path: Path, options: TableOptions) -> FileTable | Arrays:
    data = read_bytes(path)
    if data.startswith((b"\x93NUMPY", b"PK\x03\x04", b"PK\x05\x06")):
        named = parse_numpy(path, data)
        first = next(iter(named.values()))
        if len(named) == 1 and first.dtype.names and first.ndim == 1:
            return from_frame(pd.DataFrame(first))
        return Arrays(named)
    if not data.startswith(b"PAR1"):
        text, _ = decode(path, data, options.encoding)
        notes = () if text.endswith("\n") else (CUT_OFF_NOTE,)
        if text[:100].lstrip().lower().startswith("%%matrixmarket"):
            return Arrays({path.stem: parse_matrix_market(path, text)}, notes)
        if _BRACKETED.match(text):
            raise InputError(
                f"{path.name} is JSON or a printed array: save the data as CSV, Parquet or .npy"
            )
        if options.delimiter is None and is_libsvm(text):
            del data
            features, labels = parse_libsvm(path, text)
            return Arrays({"features": features, "labels": labels}, ("read as LIBSVM", *notes))
        del text
    return parse_table(path, data, options)
