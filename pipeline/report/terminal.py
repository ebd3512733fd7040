"""Tables on standard output; notes and progress on standard error."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from pipeline.charts import Table
from pipeline.records import Verdict
from pipeline.report.cells import cell, is_numeric

_MAX_ROWS = 45
_MAX_REASONS = 5

errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    errors.print(message)


def print_table(table: Table) -> None:
    """A column named `reason` is too long for a terminal, so it follows as footnotes."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200  # A log file does not wrap.
    columns = {key: heading for key, heading in table.columns.items() if key != "reason"}
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for key, heading in columns.items():
        drawn.add_column(
            heading, justify="right" if is_numeric(table, key) else "left", overflow="fold"
        )
    for row in table.rows[:_MAX_ROWS]:
        drawn.add_row(*(cell(row.get(key)) for key in columns))
    console.print(f"\n{table.title}", style="bold")
    console.print(drawn)
    if len(table.rows) > _MAX_ROWS:
        console.print(f"… and {len(table.rows) - _MAX_ROWS:,} more rows in the report")
    if "reason" in table.columns:
        for line in _reasons(table.rows)[:_MAX_REASONS]:
            console.print(line, soft_wrap=True)


def _reasons(rows: Sequence[Mapping[str, object]]) -> list[str]:
    explained = (
        row for row in rows if row.get("verdict") not in (Verdict.RECOVERED, Verdict.HOLDS)
    )
    lines = (
        f"{row.get('verdict') or 'note'}: {row['reason']}" for row in explained if row["reason"]
    )
    return list(dict.fromkeys(lines))
