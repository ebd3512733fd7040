"""The versions that a result came from, so that it can be traced."""

import platform
import subprocess
from functools import cache
from importlib.metadata import version
from typing import Any

from pipeline import __version__
from pipeline.app.config.identity import code_version
from pipeline.app.config.location import PACKAGE

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "hydra-core", "mlflow")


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
    if not (PACKAGE.parent / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        found = subprocess.run(command, cwd=PACKAGE, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.stdout.strip()
