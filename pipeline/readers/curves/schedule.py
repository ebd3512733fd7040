"""A schedule that a user supplies: a table of steps and learning rates, or another run's log."""

from pathlib import Path

from pipeline.errors import InputError
from pipeline.readers.curves.formats import read_log_table
from pipeline.readers.curves.log import Logged
from pipeline.readers.curves.names import is_accuracy, is_rate
from pipeline.readers.curves.tables import curves_in
from pipeline.readers.options import TableOptions


def read_schedule(path: Path) -> Logged:
    log = curves_in(read_log_table(path, TableOptions()), None)
    listed = [entry for entry in log.entries.values() if entry.listed]
    found = [entry for entry in listed if is_rate(entry.metric)] or listed
    if len(found) != 1 or is_accuracy(found[0].metric) is not None:
        raise InputError(f"the schedule {path.name} must have one column of rates, such as `lr`")
    return found[0].read()
