"""Command-line overrides: made safe for Hydra's grammar, and parsed into the axes of a grid."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString, Transformer
from hydra.errors import HydraException

from pipeline.app.config.location import GROUPS
from pipeline.errors import InputError

MAX_POINTS = 20_000

Axes: TypeAlias = dict[str, list[Any]]


def for_hydra(override: str) -> str:
    """Quote a path as it was typed, and leave unknown keys for the grid to name.

    A key may belong to only some of a sweep's problems or methods, so Hydra must not refuse it.
    """
    key, separator, value = override.partition("=")
    if not separator or key.startswith("~"):
        raise InputError(f"{override!r} is neither a command nor a key=value override: see --help")
    if key.lstrip("+").startswith("hydra") or "/" in key:
        return override
    key = key.lstrip("+")
    if key in GROUPS:
        return f"{key}={value}"
    if key in ("output_dir", "problem.path") and not re.fullmatch(r"""(['"]).*\1|null""", value):
        is_one_path = key == "output_dir" or Path(value).exists()
        value = ",".join(map(_quote, [value] if is_one_path else value.split(",")))
    parse([f"{key}={value}"], values=False)
    return f"++{key}={value}"


def parse(overrides: Iterable[str], *, values: bool = True) -> Axes:
    """The values of each key. Where a key comes twice, the later one counts."""
    hydra = GlobalHydra.instance()
    parser = OverridesParser.create(hydra.config_loader() if hydra.is_initialized() else None)
    axes: Axes = {}
    for text in overrides:
        typed = text.lstrip("+")
        try:
            override = parser.parse_override(text)
        except HydraException:
            raise InputError(
                f"cannot read {typed!r}: write key=value, key=a,b,c or key=range(start,stop,step), "
                "and quote a value with other characters, as in \"key='a b'\""
            ) from None
        if not values:
            continue
        if not override.is_sweep_override():
            found = [override.value()]
        elif override.is_discrete_sweep():
            found = list(islice(override.sweep_iterator(Transformer.encode), MAX_POINTS + 1))
        else:
            raise InputError(f"{typed} is no grid: list its values, or use range(start,stop,step)")
        if not found:
            raise InputError(f"{typed} has no values")
        axes[override.key_or_group] = [v.text if isinstance(v, QuotedString) else v for v in found]
    return axes


def _quote(path: str) -> str:
    return QuotedString(path, Quote.single).with_quotes()
