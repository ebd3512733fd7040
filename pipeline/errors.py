"""The two ways in which work stops with a plain message, and how a message names an option."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_group: ContextVar[str] = ContextVar("group", default="")


class InputError(ValueError):
    """The request cannot be carried out; the message names the cause and what is allowed."""


class RunError(RuntimeError):
    """Work that had started could not go on; the message says what was kept."""


def option(name: str, value: object = "") -> str:
    """An option as the user would type it: a command's flag, or a sweep's key."""
    if group := _group.get():
        return f"{group}.{name}={value}".removesuffix("=")
    return f"--{name} {value}".rstrip()


@contextmanager
def options_as_keys(group: str) -> Iterator[None]:
    token = _group.set(group)
    try:
        yield
    finally:
        _group.reset(token)
