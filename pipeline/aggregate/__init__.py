"""From saved results to tables, verdicts and charts."""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path

from pipeline.aggregate.common import Analysis
from pipeline.errors import InputError
from pipeline.records import PointResult


def find_analysis(name: str) -> Callable[[Sequence[PointResult]], Analysis]:
    names = sorted(path.stem for path in Path(__file__).with_name("analyses").glob("[a-z]*.py"))
    if name not in names:
        raise InputError(f"analysis={name} is unknown: it must be one of {', '.join(names)}")
    return importlib.import_module(f"{__name__}.analyses.{name}").analyse  # type: ignore[no-any-return]
