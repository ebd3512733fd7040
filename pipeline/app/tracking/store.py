"""Opening the MLflow store safely: beside other sweeps, after a kill, or after a move."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Experiment
from mlflow.exceptions import MlflowException

from pipeline.app.tracking.location import (
    database_path,
    redact,
    require_existing_store,
    tracking_uri,
)
from pipeline.errors import InputError, RunError

_ARTIFACTS = "artifacts"


@contextmanager
def tracking_errors() -> Iterator[None]:
    """Whatever MLflow or a driver beneath it raises becomes a plain message, with no password."""
    try:
        yield
    except (InputError, RunError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        if "Max retries exceeded" in str(error):
            cause = "the server does not answer"
        store = database_path() or tracking_uri()
        raise RunError(redact(f"MLflow's store at {store} cannot be used: {cause}")) from None


def open_client(create: bool = False) -> MlflowClient:
    if not create:
        require_existing_store()
    with tracking_errors():
        path = database_path()
        if path and not path.exists():
            _create_database(path)
        client = MlflowClient(tracking_uri())
        if path:
            _follow_move(path)
        return client


def get_or_create_experiment(client: MlflowClient, name: str, tags: dict[str, str]) -> Experiment:
    """A deleted experiment keeps its name for good, so its successor gets a number."""
    candidate, number = name, 1
    while True:
        found = client.get_experiment_by_name(candidate)
        if found is None:
            try:
                client.create_experiment(candidate, _artifact_location(), tags)
            except MlflowException:
                if client.get_experiment_by_name(candidate) is None:  # not lost to a race
                    raise
        elif found.lifecycle_stage == "active":
            return found
        else:
            number += 1
            candidate = f"{name} ({number})"


def _artifact_location() -> str | None:
    """Beside a SQLite store, so that the two move together. A server chooses for itself."""
    path = database_path()
    return (path.resolve().parent / _ARTIFACTS).as_uri() if path else None


def _create_database(path: Path) -> None:
    """Build the schema aside: a kill would leave a half-made one that never opens again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if path.exists():
            return
        for leftover in (f"{path.name}.draft*", f"{path.name}-wal", f"{path.name}-shm"):
            for file in path.parent.glob(leftover):
                file.unlink()
        draft = path.with_name(f"{path.name}.draft")
        MlflowClient(f"sqlite:///{quote(str(draft))}").get_experiment("0")
        # The client keeps its connection open, so the finished store is a copy.
        ready = path.with_name(f"{path.name}.draft-ready")
        with closing(sqlite3.connect(draft)) as source, closing(sqlite3.connect(ready)) as copy:
            source.backup(copy)
            copy.execute(
                "PRAGMA journal_mode=WAL"
            )  # readers and the writer do not block each other
        ready.replace(path)
        draft.unlink()


def _follow_move(path: Path) -> None:
    """MLflow stores absolute artifact locations, and has no call to change them."""
    current = _artifact_location()
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        stale = database.execute(
            "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags "
            "USING (experiment_id) WHERE key = 'pipeline.kind' AND artifact_location != ? "
            "AND artifact_location LIKE ?",
            (current, f"file:%/{_ARTIFACTS}"),
        ).fetchall()
        for experiment_id, old in stale:
            database.execute(
                "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                (current, experiment_id),
            )
            database.execute(
                "UPDATE runs SET artifact_uri = ? || substr(artifact_uri, ?) "
                "WHERE experiment_id = ?",
                (current, len(old) + 1, experiment_id),
            )
