"""From a file to a table, for the formats that only training logs come in."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.errors import InputError
from pipeline.readers.arrays import parse_numpy
from pipeline.readers.files import decode, parsing, read_bytes
from pipeline.readers.options import TableOptions
from pipeline.readers.table import FileTable, from_frame, parse_table

_JSON_START = re.compile(
    r"\s*(\{\s*(\"|\}|$)|\[\s*([\[\]{]|$|[-\d][^\]\n]*(\]\s*)?$))", re.MULTILINE
)
_SUMMARY_KEYS = {"train_runtime", "total_flos"}  # Hugging Face's last entry averages the whole run


def read_log_table(path: Path, options: TableOptions) -> FileTable:
    data = read_bytes(path)
    if b"brain.Event:" in data[:64]:
        raise InputError(
            f"{path.name} is a TensorBoard event file: export the scalar as CSV or JSON"
        )
    if data.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        return _from_arrays(path, parse_numpy(path, data))
    if not data.startswith(b"PAR1"):
        text = decode(path, data, options.encoding)[0]
        if _JSON_START.match(text) or path.suffix.lower() in (".json", ".jsonl"):
            with parsing(path, "JSON"):
                return _from_json(_parse_json(text))
    return parse_table(path, data, options)


def _from_arrays(path: Path, named: dict[str, Any]) -> FileTable:
    first = next(iter(named.values()))
    if len(named) > 1 and {array.shape for array in named.values()} != {(first.size,)}:
        raise InputError(f"the arrays in {path.name} must be lists of one length")
    with parsing(path, "NumPy"):
        if len(named) > 1 or first.dtype.names:
            return from_frame(pd.DataFrame(named if len(named) > 1 else first))
        return _headless(pd.DataFrame(first))


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            entries += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number}: {error.msg}") from None
    return entries


def _from_json(content: Any) -> FileTable:
    if isinstance(content, dict):
        content = content.get("log_history", content.get("history", content))
    if isinstance(content, dict):  # as in Keras's History: a list for each metric
        lists = {name: values for name, values in content.items() if isinstance(values, list)}
        if len({len(values) for values in lists.values()}) > 1:
            raise InputError(
                "the lists in the JSON file differ in length, so their steps are unknown"
            )
        content = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if not isinstance(content, list) or not content:
        raise InputError("the JSON file holds no log: neither `log_history` nor a list of entries")
    if not all(isinstance(entry, dict) for entry in content):
        return _headless(pd.DataFrame(content))
    entries = [entry for entry in content if not _SUMMARY_KEYS & entry.keys()]
    table = from_frame(pd.json_normalize(entries))
    notes = ("left out the summary of the whole run",) if len(entries) < len(content) else ()
    return FileTable(table.frame, table.notes + notes)


def _headless(frame: pd.DataFrame) -> FileTable:
    if len(frame) <= 2 and frame.shape[1] > 3:  # saved as [steps, losses]
        frame = frame.T
    names = [f"column {place}" for place in range(1, frame.shape[1] + 1)]
    return FileTable(from_frame(frame.set_axis(names, axis=1)).frame, has_header=False)
