"""NumPy and Matrix Market files."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import mminfo, mmread

from pipeline.errors import InputError
from pipeline.readers.files import MAX_SIDE, parsing, require_size

# SciPy reads a number up to the first odd character, so it would take 1,5 for 1.
_ODD_ENTRY = re.compile(r"(?im)^(?![ \t]*%).*?(?:[^-+.0-9e\s]|\.\d*\.).*$")


def parse_numpy(path: Path, data: bytes) -> dict[str, Any]:
    """The arrays of an .npy or .npz file, or the matrix that `scipy.sparse.save_npz` wrote."""
    with parsing(path, "NumPy"):
        try:
            return _load(path, data)
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
    raise InputError(f"{path.name} holds pickled objects, which are never loaded: save numbers")


def _load(path: Path, data: bytes) -> dict[str, Any]:
    if not data.startswith(b"PK"):
        return {path.stem: np.load(io.BytesIO(data), allow_pickle=False)}
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if not members or not all(member.filename.endswith(".npy") for member in members):
        raise InputError(
            f"{path.name} is a zip archive, such as a workbook or a checkpoint, and no .npz file: "
            "save the data as CSV, Parquet or .npy"
        )
    require_size(path, sum(member.file_size for member in members))
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        if not {"format", "shape", "data"} <= set(archive):
            return dict(archive)
        _require_sides(path, *archive["shape"])
    matrix = sparse.load_npz(io.BytesIO(data))
    if hasattr(matrix, "check_format"):  # compiled code trusts the indices
        matrix.check_format(full_check=True)
    return {path.stem: matrix}


def parse_matrix_market(path: Path, text: str) -> Any:
    if odd := _ODD_ENTRY.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(f"{path.name}: line {line} ({odd[0][:40]!r}) is not all finite numbers")
    data = text.strip().encode() + b"\n"
    with parsing(path, "Matrix Market"):
        rows, columns, entries, _, field, symmetry = mminfo(io.BytesIO(data))
        _require_sides(path, rows, columns)
        require_size(path, 8 * entries)
        if field == "integer" and re.search(r"(?m)^[^%\n]*[.eE]", text):
            raise InputError(f"{path.name} is declared as integer, and holds fractions")
        matrix = mmread(io.BytesIO(data))
    if symmetry != "general" and sparse.issparse(matrix) and matrix.tocsr().nnz < matrix.nnz:
        raise InputError(
            f"{path.name} is declared as {symmetry}, and lists an entry twice or in both "
            "triangles: keep one triangle, or declare it as general"
        )
    return matrix


def _require_sides(path: Path, *sides: int) -> None:
    if max(sides) > MAX_SIDE:
        raise InputError(f"{path.name} has more than the limit of {MAX_SIDE:,} rows or columns")
