"""Ctrl-C and SIGTERM: tidy up, then exit with 130.

Only the command line installs the handler, which exits on its own.
A `KeyboardInterrupt` could land inside any library, which may swallow it or print a traceback.
Every file is written atomically, so there is nothing to unwind.
"""

import atexit
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_actions: list[Callable[[], object]] = []


def install() -> None:
    for number in _SIGNALS:
        signal.signal(number, _exit)


def at_exit(action: Callable[[], object]) -> None:
    """Run `action` when the process ends, also if it is interrupted."""
    atexit.register(action)
    _actions.append(action)


@contextmanager
def on_interrupt(action: Callable[[], object]) -> Iterator[None]:
    """Run `action` if the block is interrupted; the innermost runs first."""
    _actions.append(action)
    try:
        yield
    finally:
        _actions.remove(action)


def _exit(*_: object) -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for action in (*reversed(_actions), sys.stdout.flush, sys.stderr.flush):
        with suppress(Exception):
            action()
    os._exit(130)
