"""A self-contained HTML report, with its figures beside it as PNG and PDF."""

import base64
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from pipeline.charts import Chart, Table
from pipeline.report.cells import cell
from pipeline.report.figures import render
from pipeline.report.files import write_bytes

_MAX_ROWS = 300


def write_report(
    folder: Path, title: str, summary: str, tables: Sequence[Table], charts: Sequence[Chart]
) -> Path:
    """Write `report.html`: the first table, then the figures, then the other tables."""
    path = folder / "report.html"
    write_bytes(
        path, render_report(title, summary, tables, charts, folder).encode(errors="replace")
    )
    return path


def render_report(
    title: str,
    summary: str,
    tables: Sequence[Table],
    charts: Sequence[Chart],
    folder: Path | None = None,
) -> str:
    """A whole page, whose figures are saved in `folder`, or without one a notebook's output."""
    figures = []
    for chart in charts:
        if not any(panel.series for panel in chart.panels):
            continue
        files = render(chart)
        if folder:
            for extension, content in files.items():
                write_bytes(folder / f"{chart.name}.{extension}", content)
        figures.append((chart, base64.b64encode(files["png"]).decode()))
    loader = PackageLoader("pipeline.report", "")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["cell"] = cell
    return environment.get_template("page.html").render(
        title=title,
        summary=summary,
        tables=[table for table in tables if table.rows],
        figures=figures,
        max_rows=_MAX_ROWS,
        whole_page=folder is not None,
    )
