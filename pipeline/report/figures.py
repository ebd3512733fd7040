"""Draws a `Chart`. Text is never parsed as mathematics, so a user's `$` stays a dollar sign."""

import io
import math
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from pipeline.charts import Chart, Panel, Series

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#332288")
_SHADES = ListedColormap(mpl.colormaps["viridis"](np.linspace(0, 0.9, 256)))
_STYLES: dict[str, dict[str, Any]] = {
    "line": {"linewidth": 2.0},
    "dashed": {"linewidth": 0.8, "linestyle": (0, (5, 4)), "zorder": 3},
    "dotted": {"linewidth": 1.5, "linestyle": ":"},
    "dots": {"linestyle": "none", "marker": "o", "markersize": 3.8, "markeredgewidth": 0},
    "squares": {"linestyle": "none", "marker": "s", "markersize": 9, "markeredgewidth": 0},
    "rings": {"linestyle": "none", "marker": "o", "markersize": 6, "markerfacecolor": "none"},
}
_RC: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_RASTER_FROM = 3000  # markers, past which a PDF is slow to open


def render(chart: Chart) -> dict[str, bytes]:
    """The chart as a `png` and as a `pdf` file."""
    with mpl.rc_context(_RC), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure = _draw(chart)
        png, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=150)
        figure.set_layout_engine("none")  # the layout is the slow part, and it is done
        figure.savefig(pdf, format="pdf", dpi=300, metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def _draw(chart: Chart) -> Figure:
    count = len(chart.panels)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    size = (6.0, 4.2) if count == 1 else (3.4 * columns + 0.6, 2.7 * rows + 0.9)
    figure = Figure(figsize=size, layout="constrained")
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    shades = [series.shade for panel in chart.panels for series in panel.series if series.shade]
    norm = LogNorm(min(shades) / 1.001, max(shades) * 1.001) if shades else LogNorm(1, 10)
    colours = ScalarMappable(norm, _SHADES)
    for ax, panel in zip(axes, chart.panels, strict=True):
        _draw_panel(figure, ax, panel, colours)
    if len(set(shades)) > 1:
        bar = figure.colorbar(colours, ax=axes, label=chart.shade_label, aspect=30 * rows**0.5)
        _label_powers(bar.ax.yaxis)
    entries = {line.get_label(): line for ax in reversed(axes) for line in ax.lines}
    labelled = [series for panel in chart.panels for series in panel.series if series.label]
    measurements_first = sorted(labelled, key=lambda series: series.style in ("dashed", "dotted"))
    labels = dict.fromkeys(series.label for series in measurements_first)
    if labels:
        per_row = max(int(size[0] * 13 // (max(map(len, labels)) + 7)), 1)
        handles = [entries[label] for label in labels]
        figure.legend(handles, list(labels), loc="outside lower center", ncols=per_row)
    return figure


def _draw_panel(figure: Figure, ax: Axes, panel: Panel, colours: ScalarMappable) -> None:
    ax.set(xscale=panel.xscale, yscale=panel.yscale, xlabel=panel.xlabel, ylabel=panel.ylabel)
    ax.set_title(panel.title, y=1)
    if field := panel.field:
        levels = np.linspace(0, 1, 11)
        filled = ax.contourf(field.x, field.y, np.clip(field.values, 0, 1), levels, cmap="RdYlBu")
        figure.colorbar(filled, ax=ax, label=field.label, aspect=30)
    for series in panel.series:
        _draw_series(ax, series, colours, panel.yscale == "log")
    if panel.window:
        ax.axvspan(*panel.window, color="0.5", alpha=0.12, linewidth=0)
    if panel.xlim:
        ax.set_xlim(panel.xlim)
    if panel.ylim:
        ax.set_ylim(panel.ylim)
    for axis, scale in ((ax.xaxis, panel.xscale), (ax.yaxis, panel.yscale)):
        if scale == "log":
            _label_powers(axis)


def _draw_series(ax: Axes, series: Series, colours: ScalarMappable, logarithmic: bool) -> None:
    colour: Any = "black" if series.colour is None else _PALETTE[series.colour % len(_PALETTE)]
    if series.shade:
        colour = tuple(colours.to_rgba(np.array([series.shade]))[0])
    x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
    if logarithmic:
        y = np.where((y > 1e-150) & (y < 1e150), y, np.nan)  # the axis overflows beyond
    style = _STYLES[series.style]
    ax.plot(x, y, color=colour, label=series.label, rasterized=x.size > _RASTER_FROM, **style)
    if series.band is None:
        return
    low, high = (np.asarray(side, dtype=float) for side in series.band)
    if "marker" in style:
        ax.vlines(x, low, high, color=colour, linewidth=1)
    else:
        ax.fill_between(x, low, high, color=colour, alpha=0.22, linewidth=0)


def _label_powers(axis: Axis) -> None:
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high) - math.log10(low)
    between = (1, 2, 5) if decades > 0.6 else range(1, 10)
    axis.set_major_locator(LogLocator(subs=(1,) if decades > 2 else tuple(between), numticks=7))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value, plain=decades <= 2)))


def _tick(value: float, plain: bool) -> str:
    if plain and 1e-3 <= value < 1e5:
        return f"{value:g}"
    mantissa, power = f"{value:.3e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}·"
    return f"{factor}10{str(int(power)).translate(_SUPERSCRIPT)}"
