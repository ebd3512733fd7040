"""Figures and tables as plain data: an analysis says what to show, and `report` decides how."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from pipeline.numerics import Floats

Scale: TypeAlias = Literal["log", "linear"]


@dataclass(frozen=True, eq=False)
class Series:
    """Labels are plain text, never markup. Series that share a label share a legend entry."""

    x: ArrayLike
    y: ArrayLike
    label: str = ""
    style: Literal["line", "dashed", "dotted", "dots", "rings", "squares"] = "line"
    colour: int | None = None  # This is a place in the palette. Without it, a line is black.
    shade: float | None = None  # A positive value picks a colour on the chart's logarithmic bar.
    band: tuple[ArrayLike, ArrayLike] | None = None  # On dots, it is drawn as error bars.


@dataclass(frozen=True, eq=False)
class Field:
    """Values from 0 to 1 behind the series, with a row for each y."""

    x: Floats
    y: Floats
    values: Floats
    label: str


@dataclass(frozen=True, eq=False)
class Panel:
    xlabel: str
    ylabel: str
    series: Sequence[Series]
    title: str = ""
    xscale: Scale = "log"
    yscale: Scale = "log"
    xlim: tuple[float, float] | None = None
    ylim: tuple[float, float] | None = None
    field: Field | None = None
    window: tuple[float, float] | None = None  # This range of x is shaded.


@dataclass(frozen=True, eq=False)
class Chart:
    name: str  # Its files take this name.
    caption: str
    panels: Sequence[Panel]
    shade_label: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of plain values; `columns` maps the keys to show to their headings."""

    title: str
    columns: Mapping[str, str]
    rows: Sequence[Mapping[str, str | float | None]]
    caption: str = ""


@dataclass(frozen=True)
class Findings:
    """What an analysis returns. The keys of `tables` are their names in summary.json."""

    title: str
    question: str
    tables: Mapping[str, Table]
    charts: Sequence[Chart] = ()  # The first one is the figure that shows the answer.
    answer: str = ""  # These are a few plain sentences, made from the results.
