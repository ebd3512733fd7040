"""A report's files. A kill or a full disk during a write leaves the old file whole."""

import html
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFTS = ".*.draft"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path, and move the draft over `path` once it is written."""
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def attachments(folder: Path) -> list[Path]:
    """The figures and tables that lie beside the report in a folder. The page itself lists them."""
    page = folder / "report.html"
    text = page.read_text(encoding="utf-8", errors="replace") if page.is_file() else ""
    kinds = {'<figure id="': ("png", "pdf"), '<section data-file="': ("csv", "tex")}
    return [
        folder / f"{file_stem(html.unescape(name))}.{extension}"
        for opening, extensions in kinds.items()
        for name in re.findall(f'{opening}([^"]+)"', text)
        for extension in extensions
    ]


def file_stem(name: str) -> str:
    """A figure's or a table's name, less what a file's name cannot hold."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)
