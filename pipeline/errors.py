"""The two ways in which work stops with a plain message."""


class InputError(ValueError):
    """The request cannot be carried out; the message names the cause and what is allowed."""


class RunError(RuntimeError):
    """Work that had started could not go on; the message says what was kept."""
