"""The command line: picks the command, and turns what stops it into a message and an exit code."""

import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from pipeline import __version__
from pipeline.app import interrupts
from pipeline.errors import InputError, RunError

COMMANDS = ("ui", "report", "compare", "forecast", "fit")


def main() -> int:
    """The entry point of both `scaling-laws` and `python -m pipeline`."""
    interrupts.install()
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):  # A narrow locale must not cost a run its last lines.
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.path.append(str(Path.cwd()))  # Only `python -m` would find the user's modules by itself.
    return run(sys.argv[1:])


def run(argv: list[str]) -> int:
    try:
        return _dispatch(argv)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # The reader left early, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (RunError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


def _dispatch(argv: list[str]) -> int:
    """Modules are imported on demand, so that help and refusals come at once."""
    if argv and argv[0] in COMMANDS:
        command = importlib.import_module(f"pipeline.app.commands.{argv[0]}")
        return int(command.main(argv[1:]))
    if {"-h", "--help"} & set(argv) or argv == ["help"]:
        from pipeline.app.commands.help import overview

        print(overview())
        return 0
    if argv == ["--version"]:
        print(__version__)
        return 0
    from pipeline.app.commands import sweep

    return sweep.main(argv)
