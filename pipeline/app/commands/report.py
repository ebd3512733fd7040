"""`python -m pipeline report DIR`."""

import argparse
from pathlib import Path


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m pipeline report",
        description="Aggregate a sweep again from its result files, and bring MLflow up to date.",
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="the sweep's output_dir")
    path = parser.parse_args(argv).folder

    from pipeline.app.sweep.folder import SweepFolder
    from pipeline.app.sweep.publish import publish
    from pipeline.app.sweep.writer import Writer

    folder = SweepFolder(path)
    folder.read_manifest()  # refuse another kind of folder before a lock is put in it
    with folder.locked(), Writer(folder) as writer:
        return publish(folder, folder.read_manifest(), writer)
