"""`python -m pipeline fit FILE`: the scaling law of a user's own loss curve."""

import argparse
import json
import math
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.app import program
from pipeline.app.commands.table_options import add_table_options, table_options
from pipeline.errors import InputError, RunError

if TYPE_CHECKING:
    from pipeline.curves.analysis import Fitting
    from pipeline.readers.curves.log import Log, Logged
    from pipeline.readers.curves.restarts import Segment

_RUN_ID = re.compile(r"[0-9a-f]{32}")


def main(argv: list[str]) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.output_dir:
        _require_free(arguments.output_dir)

    from pipeline.readers.curves.restarts import one_run

    logged = one_run(_read(arguments).choose(arguments.column), arguments.segment)
    _note(f"the curve is {logged.name!r}", *logged.notes)

    from pipeline.curves.analysis import analyse

    analysis = analyse(
        logged.steps, logged.values, arguments.start, arguments.stop, arguments.predict
    )
    _note(*analysis.result.notes)
    document = _document(analysis, logged)
    if arguments.json:
        print(document, flush=True)
    else:
        _print(analysis)
    if not arguments.no_report:
        _save(analysis, logged, document, arguments)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"{program()} fit",
        description="Fit floor + A k^−ω c(k/k_c) to a loss curve, and say if it can be trusted.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="A table or a JSON log, as training tools export them, or the id of an MLflow run.",
    )
    add = parser.add_argument_group("the curve").add_argument
    add("--column", metavar="NAME", help="Fit this column or metric (default: the training loss).")
    add(
        "--step-column", metavar="NAME", help="Take the steps from this column (default: detected)."
    )
    add(
        "--segment",
        type=_segment,
        metavar="N",
        help="If the steps go back, fit this stretch, counted from 1. Give join for a resumed run.",
    )
    add = parser.add_argument_group("the question").add_argument
    add(
        "--start", type=float, metavar="STEP", help="Fit from here (default: where the law starts)."
    )
    add("--stop", type=float, metavar="STEP", help="Fit up to here (default: the last step).")
    add("--predict", type=float, metavar="STEP", help="Forecast the loss at this step.")
    add_table_options(parser)
    add = parser.add_argument_group("the output").add_argument
    add("--json", action="store_true", help="Print the fit as JSON.")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--output-dir", type=Path, metavar="DIR", help="Save here (default: a folder in outputs/).")
    add("--no-report", action="store_true", help="Write no files.")
    return parser


def _segment(text: str) -> "Segment":
    if text == "join":
        return "join"
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a number, counted from 1, or join")
    return int(text)


def _require_free(folder: Path) -> None:
    """Only an earlier fit's files are replaced, and `fit.json` marks them."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--output-dir {folder} is a file, and must be a folder")
    taken = [name for name in ("report.html", "fit.png", "fit.pdf") if (folder / name).exists()]
    if taken and not (folder / "fit.json").exists():
        raise InputError(
            f"--output-dir {folder} holds a {taken[0]} that is not from a fit: choose another"
        )


def _read(arguments: argparse.Namespace) -> "Log":
    if _RUN_ID.fullmatch(str(arguments.file)) and not arguments.file.is_file():
        return _read_run(str(arguments.file))

    from pipeline.readers.curves.formats import read_log_table
    from pipeline.readers.curves.tables import curves_in

    table = read_log_table(arguments.file, table_options(arguments))
    return curves_in(table, arguments.step_column)


def _read_run(run_id: str) -> "Log":
    from pipeline.app.tracking.location import require_existing_store

    try:
        require_existing_store()  # before MLflow, which is slow to import
    except (InputError, RunError) as error:
        raise InputError(f"{run_id} is no file, and cannot be a run: {error}") from None

    from pipeline.app.tracking.history import run_log

    return run_log(run_id)


def _note(*lines: str) -> None:
    for line in lines:
        print(f"note: {line}", file=sys.stderr)


def _document(analysis: "Fitting", logged: "Logged") -> str:
    fields = {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in asdict(analysis.result).items()
    }
    fields |= {"notes": logged.notes + analysis.result.notes, "column": logged.name}
    return json.dumps(fields, indent=2, allow_nan=False)


def _print(analysis: "Fitting") -> None:
    from pipeline.curves import presentation
    from pipeline.report.terminal import print_table

    print("\n".join(presentation.findings(analysis)))
    for table in presentation.tables(analysis):
        print_table(table)


def _save(
    analysis: "Fitting", logged: "Logged", document: str, arguments: argparse.Namespace
) -> None:
    from pipeline.app.sweep.folder import new_output_dir
    from pipeline.charts import Table
    from pipeline.curves import presentation
    from pipeline.report.page import write_report

    notes = [{"note": line} for line in logged.notes + analysis.result.notes]
    tables = [*presentation.tables(analysis), Table("Decisions", {"note": "Note"}, notes)]
    title = f"Fit of {logged.name} in {arguments.file.name}"
    summary, chart = " ".join(presentation.findings(analysis)), presentation.chart(analysis)
    try:
        folder = arguments.output_dir or new_output_dir("fit")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "fit.json").write_text(document + "\n", encoding="utf-8")
        page = write_report(folder, title, summary, tables, [chart])
    except (OSError, InputError) as error:
        raise RunError(f"the fit stands, but its report cannot be saved: {error}") from None
    print(f"report: {page}", file=sys.stderr)
