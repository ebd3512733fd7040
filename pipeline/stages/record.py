"""What the stages of one point have found so far."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pipeline.records import (
    Curve,
    Estimate,
    Inapplicable,
    names,
)


@dataclass
class Record:
    """A value that is not finite is left out."""

    metrics: dict[str, float] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    inapplicable: dict[str, str] = field(default_factory=dict)
    law: dict[str, Any] = field(default_factory=dict)

    def add(self, values: Mapping[str, float | Estimate | None]) -> None:
        for name, value in values.items():
            if isinstance(value, Estimate):
                self.add(dict(zip((name, *names.interval(name)), value, strict=True)))
            elif value is not None and math.isfinite(value):
                self.metrics[name] = float(value)

    def note(self, name: str, *lines: str) -> None:
        for line in lines:
            self.notes[name] = f"{self.notes[name]}\n{line}" if name in self.notes else line

    @contextmanager
    def where_it_applies(self, name: str) -> Iterator[None]:
        try:
            yield
        except Inapplicable as reason:
            self.inapplicable[name] = str(reason)
