"""What a result came from, so that it can be traced and is never reused when stale."""

import hashlib
import json
import platform
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pipeline import __version__

_PACKAGE = Path(__file__).resolve().parents[1]
_PRESENTATION = {"aggregate", "app", "report"}  # a change here alters no point's result
_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "hydra-core", "mlflow")


def identity(*inputs: object) -> str:
    """A digest of the inputs and of the code that computes with them."""
    text = json.dumps([code_version(), *inputs], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@cache
def code_version() -> str:
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        if path.relative_to(_PACKAGE).parts[0] not in _PRESENTATION:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


@cache
def environment() -> dict[str, Any]:
    packages = {"pipeline": __version__, "python": platform.python_version()}
    return {
        "code_version": code_version(),
        "git_commit": _git_commit(),
        "packages": packages | {name: version(name) for name in _LIBRARIES},
    }


def _git_commit() -> str | None:
    """The commit of the checkout that this code runs from; an installed copy has none."""
    if not (_PACKAGE.parent / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        found = subprocess.run(command, cwd=_PACKAGE, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.stdout.strip()
