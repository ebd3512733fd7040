"""`python -m pipeline forecast FILE`: the iterations that a user's own problem will need."""

import argparse
import json
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.app import program
from pipeline.app.commands.table_options import add_table_options, table_options
from pipeline.errors import InputError, RunError

if TYPE_CHECKING:
    from pipeline.forecasting.analysis import Evidence
    from pipeline.forecasting.request import Request

_WRITTEN = {"forecast.json", "forecast.png", "forecast.pdf", "curve.csv", "report.html"}


def main(argv: list[str]) -> int:
    arguments = _parser().parse_args(argv)
    options = table_options(arguments)
    if arguments.output_dir:
        _require_free(arguments.output_dir)

    from pipeline.forecasting.analysis import analyse
    from pipeline.forecasting.request import Request
    from pipeline.problems.user.journal import Journal
    from pipeline.problems.user.sources import Source
    from pipeline.settings import ARGUMENT, validate

    request = validate(
        Request, {name: getattr(arguments, name) for name in Request.model_fields}, wording=ARGUMENT
    )
    source, journal = (
        Source(arguments.file, arguments.target, arguments.gradient, options),
        Journal(),
    )
    try:
        analysis = analyse(source, request, journal)
    finally:  # The decisions so far often explain a refusal.
        for kind, lines in (("note", journal.notes), ("warning", journal.warnings)):
            for line in lines:
                print(f"{kind}: {line}", file=sys.stderr)

    document = json.dumps(asdict(analysis.forecast), indent=2, allow_nan=False)
    if arguments.json:
        print(document, flush=True)
    else:
        _print(analysis)
    folder = _save(analysis, document, arguments.file, arguments.output_dir)
    if not arguments.no_mlflow:
        try:
            _log(analysis, request, arguments, folder)
        except RunError as error:
            print(f"warning: the forecast is saved, but not in MLflow: {error}", file=sys.stderr)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"{program()} forecast",
        description="Forecast the iterations for least squares on a data set, or for a Hessian.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="A CSV, TSV, Parquet, LIBSVM, .npy, .npz or .mtx file.",
    )
    add = parser.add_argument_group("the question").add_argument
    add("--ridge", type=float, default=0.0, help="Add this λ to every eigenvalue (default: 0).")
    add(
        "--epsilon",
        type=float,
        default=1e-3,
        help="Cut the gap to this share of the first gap (default: 1e-3).",
    )
    add(
        "--optimizer",
        choices=["gd", "nesterov"],
        default="gd",
        help="Count this method's iterations (default: gd).",
    )
    add(
        "--kind",
        choices=["data", "hessian", "eigenvalues"],
        default="data",
        help="Say what FILE holds (default: data).",
    )
    add(
        "--gradient",
        type=Path,
        metavar="FILE",
        help="Read the gradient at the start from this file, for a Hessian or eigenvalues.",
    )

    add = parser.add_argument_group("a data set").add_argument
    add(
        "--target",
        help="Predict this column, given by its name or its number from 1, or the values in "
        "this file (default: the last column).",
    )
    add(
        "--scale",
        choices=["standard", "none"],
        default="standard",
        help="Give each column mean 0 and deviation 1, or leave it as it is (default: standard).",
    )
    add(
        "--features",
        choices=["linear", "relu", "rbf"],
        default="linear",
        help="Use the columns themselves, or map them to random features (default: linear).",
    )
    add("--width", type=float, metavar="N", help="Draw this many random features (default: 1000).")
    add("--bandwidth", type=float, help="Set the length scale of rbf (default: the rows' spread).")
    add(
        "--missing",
        choices=["drop", "fill"],
        default="drop",
        help="Leave out the rows with empty cells, or fill the cells with means (default: drop).",
    )
    add("--drop", action="append", metavar="COLUMN", help="Leave this column out. Can be repeated.")
    add(
        "--categorical",
        action="append",
        metavar="COLUMN",
        help="One-hot encode this column, although it holds numbers. Can be repeated.",
    )
    add_table_options(parser)

    add = parser.add_argument_group("the work and the output").add_argument
    add(
        "--method",
        choices=["auto", "exact", "lanczos"],
        default="auto",
        help="Decompose the problem, or use only products with it (default: auto, by its size).",
    )
    add(
        "--max-steps",
        type=float,
        default=1000,
        metavar="N",
        help="Stop Lanczos's recurrence after this many products (default: 1000).",
    )
    add("--seed", type=int, default=0, help="Seed the random features and vectors (default: 0).")
    add("--json", action="store_true", help="Print the forecast as JSON.")
    add("--output-dir", type=Path, metavar="DIR", help="Save here (default: a folder in outputs/).")
    add("--no-mlflow", action="store_true", help="Do not log the forecast to MLflow.")
    return parser


def _require_free(folder: Path) -> None:
    """Every file in the folder goes to MLflow, so it must hold none of the user's."""
    held = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if folder.is_file() or held - _WRITTEN or (held and "forecast.json" not in held):
        raise InputError(f"--output-dir {folder} must be a new folder, or an earlier forecast's")


def _print(analysis: "Evidence") -> None:
    from pipeline.forecasting import presentation
    from pipeline.report.terminal import print_table

    print(presentation.headline(analysis.forecast))
    for table in presentation.tables(analysis):
        print_table(table)
        if table.caption:
            print(textwrap.fill(table.caption, 90))


def _save(analysis: "Evidence", document: str, file: Path, folder: Path | None) -> Path:
    from pipeline.app.sweep.folder import make_output_dir, new_output_dir
    from pipeline.charts import Table
    from pipeline.forecasting import presentation
    from pipeline.numerics import exp
    from pipeline.report.files import write_bytes
    from pipeline.report.page import write_report
    from pipeline.report.spreadsheet import write_csv

    result, curve = analysis.forecast, presentation.gap_curve(analysis)
    lines = [*(f"Warning: {warning}" for warning in result.warnings), *result.notes]
    tables = presentation.tables(analysis)
    if lines:
        tables.append(Table("Decisions", {"note": "Note"}, [{"note": line} for line in lines]))
    points = zip(map(int, curve.steps), exp(curve.log_values).tolist(), strict=True)
    folder = make_output_dir(folder) if folder else new_output_dir("forecast")
    write_bytes(folder / "forecast.json", f"{document}\n".encode())
    write_csv(folder / "curve.csv", [{"step": k, "relative_gap": gap} for k, gap in points])
    summary, chart = presentation.headline(result), presentation.chart(analysis)
    page = write_report(folder, f"Forecast for {file.name}", summary, tables, [chart])
    print(f"report: {page}", file=sys.stderr)
    return folder


def _log(
    analysis: "Evidence", request: "Request", arguments: argparse.Namespace, folder: Path
) -> None:
    from pipeline.app.tracking.single import log_single_run
    from pipeline.forecasting import presentation

    result = analysis.forecast
    given = {"file": arguments.file, "target": arguments.target, "gradient": arguments.gradient}
    params = {k: str(v) for k, v in (given | request.model_dump()).items() if v not in (None, ())}
    bounds = {f"{name}_iterations": count for name, count in result.bound_iterations.items()}
    metrics = {
        f"forecast/{name}": float(value)
        for name, value in (asdict(result) | bounds).items()
        if isinstance(value, int | float)
    }
    curves = {"forecast/relative_gap": presentation.gap_curve(analysis)}
    log_single_run("forecast", arguments.file.name, params, metrics, curves, folder)
