"""Starting this package's helper processes."""

import subprocess
import sys


def python_module(name: str, *arguments: str) -> "subprocess.Popen[bytes]":
    """Run a module on pipes, out of reach of the terminal's Ctrl-C; it ends when its input does."""
    return subprocess.Popen(
        [sys.executable, "-m", name, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a library's log lines may quote a URI with its password
        start_new_session=True,
    )
