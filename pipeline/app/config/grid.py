"""Expands axes into the config of every point, composing once for each choice of groups."""

import difflib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from hydra import compose
from omegaconf import OmegaConf

from pipeline.app.config.location import GROUPS, choices
from pipeline.app.config.overrides import MAX_POINTS, Axes
from pipeline.errors import InputError

# Dotted keys and their values; a group's own key holds the name of its choice.
FlatConfig: TypeAlias = dict[str, Any]


def expand(typed: Axes, params: Axes, cases: Sequence[Axes]) -> list[FlatConfig]:
    """Every point of an experiment's `params` and `cases`, under the axes that the user `typed`."""
    grids = [params | case for case in _apply(typed, cases or [{}])]
    size = sum(math.prod(map(len, grid.values())) for grid in grids)
    if size > MAX_POINTS:
        longest = max(
            ((k, v) for grid in grids for k, v in grid.items()), key=lambda kv: len(kv[1])
        )
        raise InputError(
            f"the grid has more than the limit of {MAX_POINTS:,} points: shorten an axis "
            f"({longest[0]} is the longest), or split the sweep"
        )
    bases: dict[tuple[str, ...], FlatConfig] = {}
    configs = []
    for values in itertools.chain.from_iterable(map(_combinations, grids)):
        choice = tuple(f"{group}={values[group]}" for group in GROUPS if group in values)
        if choice not in bases:
            bases[choice] = composed(choice)
        base = bases[choice]
        configs.append(_resolve(base | {k: v for k, v in values.items() if k in base}))
    _require_known(typed, {key for base in bases.values() for key in base})
    return configs


def composed(overrides: Sequence[str]) -> FlatConfig:
    """Hydra's own composition, with interpolations left for each point to resolve."""
    config = compose("config", list(overrides), return_hydra_config=True)
    names = {group: config.hydra.runtime.choices[group] for group in GROUPS}
    tree = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    return names | dict(_flatten(OmegaConf.to_container(tree)))


def _apply(typed: Axes, cases: Sequence[Axes]) -> list[Axes]:
    """A typed axis picks the cases that have its values, or else replaces that axis in all."""
    applied = list(cases)
    for key, values in typed.items():
        offered = [value for case in applied for value in case.get(key, [])]
        picks = all(value in offered for value in values)
        if key in GROUPS and not picks:  # settings for the case's own choice do not carry over
            applied = [
                {k: v for k, v in case.items() if key not in case or not k.startswith(f"{key}.")}
                for case in applied
            ]
        narrowed = (
            [value for value in values if value in case[key]] if picks and key in case else values
            for case in applied
        )
        applied = [case | {key: kept} for case, kept in zip(applied, narrowed, strict=True) if kept]
    return applied


def _combinations(axes: Axes) -> Iterator[FlatConfig]:
    for values in itertools.product(*axes.values()):
        yield dict(zip(axes, values, strict=True))


def _flatten(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _resolve(config: FlatConfig) -> FlatConfig:
    """Resolve interpolations such as `beta=${alpha}`. Paths are taken as they are."""
    pending = [
        key
        for key, value in config.items()
        if isinstance(value, str) and "${" in value and key not in ("output_dir", "problem.path")
    ]
    if not pending:
        return config
    tree = OmegaConf.create()
    for key, value in config.items():
        if key not in GROUPS:
            OmegaConf.update(tree, key, value)
    return config | {key: OmegaConf.select(tree, key) for key in pending}


def _require_known(typed: Axes, known: set[str]) -> None:
    for key in typed:
        if key not in known:
            group = key.rpartition(".")[0]
            siblings = sorted(k for k in known if k.rpartition(".")[0] == group and "._" not in k)
            close = difflib.get_close_matches(key, known, n=1, cutoff=0.7)
            guess = f" (did you mean {close[0]}?)" if close else ""
            if group in GROUPS and (owners := _owners(group, key)):
                guess = f" (it belongs to {group}={' or '.join(owners)})"
            allowed = siblings or sorted(k for k in known if "." not in k)
            raise InputError(f"unknown key {key}{guess}: the keys here are {', '.join(allowed)}")


def _owners(group: str, key: str) -> list[str]:
    return [name for name in choices(group) if key in composed([f"{group}={name}"])]
