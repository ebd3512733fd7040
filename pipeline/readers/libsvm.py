"""LIBSVM files: on each line a label, then pairs such as `3:0.5`."""

import io
import re
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.readers.files import MAX_SIDE

_LINE = re.compile(r"(?m)^[ \t]*[-+.,\deE]+(?:[ \t]+(?:qid|\d+):[^\s:]+)+[ \t]*(?:#.*)?$")


def is_libsvm(text: str) -> bool:
    end = text.find("\n", 2**16)
    start = text if end < 0 else text[:end]
    lines = _LINE.findall(start)
    # Under a row of names, one pair on a line is rather a time of day.
    named = re.match(r"\s*[^-+.#\d\s]", start)
    return any(line.count(":") > 1 for line in lines) if named else bool(lines)


def parse_libsvm(path: Path, text: str) -> tuple[Any, Floats]:
    """The sparse features and the labels. Indices may start at 0 or 1, and come in any order."""
    from sklearn.datasets import load_svmlight_file

    try:
        features, labels = load_svmlight_file(io.BytesIO(text.encode()))
    except (ValueError, OverflowError, IndexError):
        lines = (_tidy(path, at, line) for at, line in enumerate(text.split("\n"), 1))
        features, labels = load_svmlight_file(io.BytesIO("\n".join(lines).encode()))
    if features.shape[1] > MAX_SIDE:
        raise InputError(f"{path.name} has an index above the limit of {MAX_SIDE:,} columns")
    return features, labels


def _tidy(path: Path, number: int, line: str) -> str:
    """The line with its pairs in order, as scikit-learn needs them, or what is wrong with it."""
    tokens = line.partition("#")[0].split()
    if not tokens:
        return ""
    token, pairs = tokens[0], {}
    try:
        label = float(token)
        for token in tokens[1:]:
            index, _, value = token.partition(":")
            if index == "qid":
                continue
            if int(index) in pairs:
                raise InputError(f"{path.name}: line {number} has the index {index} twice")
            if not 0 <= int(index) <= MAX_SIDE:
                raise InputError(
                    f"{path.name}: line {number} has the index {index}, outside the limit of "
                    f"0 to {MAX_SIDE:,}"
                )
            pairs[int(index)] = float(value)
    except InputError:
        raise
    except ValueError:
        raise InputError(
            f"{path.name}: line {number} has {token[:40]!r} where LIBSVM has one label, then "
            "pairs such as 3:0.5; is the file cut off?"
        ) from None
    return " ".join([repr(label), *(f"{index}:{pairs[index]!r}" for index in sorted(pairs))])
