"""From a path to bytes or text, with a plain refusal for what cannot be read."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from pipeline.errors import InputError, option

MAX_BYTES = 2 * 10**9  # of a file, and of what it unpacks to
MAX_SIDE = 50_000_000  # rows or columns of a sparse matrix
CUT_OFF_NOTE = "the last line has no line end: if the file was cut off, that row is wrong"

_UNPACKERS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_REFUSED = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a pickle, which is never loaded",
    (b"PK\x03\x04",): "a zip archive, such as a workbook or a checkpoint",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook",
    (b"\x89HDF", b"MATLAB "): "an HDF5 or MATLAB file",
    (b"ARROW1", b"FEA1"): "a Feather file",
    (b"version https://git-lfs",): "a Git LFS pointer, without the data",
    (b"<!DOCTYPE", b"<!doctype", b"<html"): "a web page",
}


def require_size(path: Path, size: float) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path.name} holds more than the limit of {MAX_BYTES / 1e9:g} GB: use fewer rows"
        )


def read_bytes(path: Path) -> bytes:
    """The contents of a file, unpacked if it is compressed with gzip, bzip2 or xz."""
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    require_size(path, path.stat().st_size)
    try:
        with path.open("rb") as stream:
            start = stream.read(8)
        opener = next((o for magic, o in _UNPACKERS.items() if start.startswith(magic)), open)
        blocks: list[bytes] = []
        with opener(path, "rb") as stream:  # type: ignore[operator]
            while block := stream.read(2**24):
                blocks.append(block)
                require_size(path, sum(map(len, blocks)))
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(f"{path.name} is cut off or damaged: {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}") from None
    if not blocks:
        raise InputError(f"{path.name} is empty")
    return b"".join(blocks)


def decode(path: Path, data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, with plain line ends and no byte-order mark, and the name of its encoding."""
    for magic, kind in _REFUSED.items():
        if data.startswith(magic):
            raise InputError(f"{path.name} is {kind}: save the data as CSV, Parquet or .npy")
    encoding = encoding or _guess_encoding(data)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(
            f"{option('encoding', encoding)} is unknown: try utf-8 or cp1252"
        ) from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{path.name} is not {encoding} text: it is binary or cut off, or it "
            f"needs {option('encoding')}"
        )
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\r\r\n", "\n")
    if not text or text.isspace():
        raise InputError(f"{path.name} is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def _guess_encoding(data: bytes) -> str:
    wide = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
    if b"\0" not in data[:4096]:
        try:
            data.decode()
        except UnicodeError:
            # Only names depend on this choice. Windows writes cp1252, which lacks five bytes.
            return "latin-1" if re.search(rb"[\x81\x8d\x8f\x90\x9d]", data) else "cp1252"
        return "utf-8"
    match = from_bytes(data[: 2**16], cp_isolation=wide).best()
    return match.encoding.replace("_", "-") if match else "utf-8"


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Turn a library's complaint about a file, which can be of any type, into a refusal."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path.name} is cut off, or is no valid {kind} file: {error}") from None
