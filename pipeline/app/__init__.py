"""Commands, configuration, the sweep and its storage: all that touches Hydra, MLflow or joblib."""

import shlex
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from pipeline import __version__


def program() -> str:
    """The tool's name as the user started it, for the commands that messages suggest."""
    return "scaling-laws" if Path(sys.argv[0]).stem == "scaling-laws" else "python -m pipeline"


def command_line(arguments: Iterable[object]) -> str:
    """The tool with these arguments, quoted for a shell."""
    return f"{program()} {shlex.join(map(str, arguments))}".rstrip()


def made(when: float | None = None, version: str = __version__) -> str:
    """The date and the version that a report states; by default, now and this one."""
    date = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(when))
    return f"Computed on {date}, with version {version}."
