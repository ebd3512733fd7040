"""A user's own Python code: how it is told from libraries, found, and sent to workers."""

import functools
import importlib
import io
import pkgutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import cloudpickle

from pipeline.app.config.location import PACKAGE
from pipeline.errors import InputError

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


@functools.cache
def is_users_file(file: str) -> bool:
    if not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts):
        return False
    path = Path(file).resolve()
    return path.exists() and not any(map(path.is_relative_to, (_STANDARD_LIBRARY, PACKAGE)))


def is_users_module(name: str) -> bool:
    """Whether this is a notebook, a script, or Python source that is not installed."""
    if name == "__main__" or name not in sys.modules:
        return True
    attributes = getattr(sys.modules[name], "__dict__", {})
    if file := attributes.get("__file__"):
        return file.endswith(".py") and is_users_file(file)
    return any(map(is_users_file, attributes.get("__path__", ())))


@contextmanager
def importable(*folders: Path) -> Iterator[None]:
    """Let a config name the modules in these folders, as they are on disk at this moment.

    The folders come last on the path, so that a `pipeline/` in one does not hide this package.
    """
    added = [str(folder) for folder in folders if str(folder) not in sys.path]
    loaded = set(sys.modules)
    sys.path += added
    importlib.invalidate_caches()
    try:
        yield
    finally:
        # The next sweep of a notebook imports them again, and so sees any edit.
        for name in list(filter(is_users_module, sys.modules.keys() - loaded)):
            file = Path(getattr(sys.modules[name], "__file__", None) or ".").absolute()
            if any(map(file.is_relative_to, folders)):
                del sys.modules[name]
        for folder in added:
            sys.path.remove(folder)


def import_target(target: str) -> object:
    """Write no bytecode, since Python would reuse it after an edit made within the same second."""
    before = sys.dont_write_bytecode
    sys.dont_write_bytecode |= not target.startswith(f"{PACKAGE.name}.")
    try:
        return pkgutil.resolve_name(target)
    finally:
        sys.dont_write_bytecode = before


def pickled(value: object) -> bytes:
    """Pickle the user's code along with the value, so that a worker runs what was hashed."""
    with suppress(Exception), ExitStack() as stack:
        registered = cloudpickle.list_registry_pickle_by_value()
        for name in filter(is_users_module, sys.modules.keys() - registered - {"__main__"}):
            if (module := sys.modules[name]).__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return _dumps(value)
    try:  # A module holds something such as a lock, so the workers must import it themselves.
        return _dumps(value)
    except Exception as error:
        raise InputError(
            f"your method or problem cannot be sent to a worker ({error}): "
            "create that object inside the function that uses it"
        ) from None


def _dumps(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, functools._lru_cache_wrapper) and is_users_module(value.__module__):
            # It would be pickled by its name, which a worker cannot look up in a notebook.
            return _cached, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # Pydantic keeps every local variable of the function that defined a class.
            reduced[2][0].pop("__pydantic_parent_namespace__", None)
        return reduced


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
