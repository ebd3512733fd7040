"""What every source of curves is reduced to, and the choice of one curve from it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pipeline.errors import InputError
from pipeline.numerics import Floats
from pipeline.readers.table import find_column

# From the surest sign of the training loss to the weakest.
TRAINING_LOSS = re.compile(r"(train(ing)? )?loss( train(ing)?)?")
_LOSS_NAMES = (TRAINING_LOSS, re.compile(r".*loss(?! ?(scal|weight|coef)).*"))
_LISTED = 40


@dataclass(frozen=True, eq=False)
class Logged:
    """One metric of one run, in the order in which it was logged."""

    name: str
    steps: Floats
    values: Floats
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Log:
    """Curves by name. Each is read on demand, so a fault in one does not bar the others."""

    curves: Mapping[str, Callable[[], Logged]]
    unlisted: Mapping[str, Callable[[], Logged]] = field(default_factory=dict)  # only by name

    def choose(self, wanted: str | None) -> Logged:
        if wanted is not None:
            return self._named(wanted)
        if not self.curves:
            raise InputError(
                "there is no column of numbers to fit, apart from the steps: "
                "are the losses missing, or does the file need --delimiter or --header?"
            )
        if len(self.curves) == 1:
            return next(iter(self.curves.values()))()
        for pattern in _LOSS_NAMES:
            matches = [name for name in self.curves if pattern.fullmatch(plain(name))]
            if len(matches) == 1:
                return self.curves[matches[0]]()
        raise InputError(f"there are several curves; choose one with --column:{self._listing()}")

    def _named(self, wanted: str) -> Logged:
        for curves in (self.curves, self.unlisted):
            try:
                name = find_column(curves, wanted)
            except InputError:
                continue
            return curves[name]()
        raise InputError(f"--column {wanted!r} matches no one curve; there are:{self._listing()}")

    def _listing(self) -> str:
        names = list(self.curves)
        rest = f"\n  and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
        return "".join(f"\n  {name}" for name in names[:_LISTED]) + rest


def plain(name: str) -> str:
    """A name in lower case, with single spaces for whatever parts its words."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))
