"""Stores of another MLflow release.

MLflow migrates an older store as it opens it, and the MLflow that made the store then refuses it.
So a store's schema is looked at first, without MLflow's client.
"""

import shlex
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

import mlflow
import sqlalchemy
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from mlflow.store.db.db_types import DATABASE_ENGINES
from mlflow.store.db.utils import _get_alembic_config, _upgrade_db

from pipeline.app.interrupts import at_exit
from pipeline.app.tracking.location import database_path, redact, tracking_uri
from pipeline.errors import RunError


def is_older() -> bool:
    """Whether MLflow would migrate the store. Raises `RunError` if a newer MLflow made it."""
    uri, path = tracking_uri(), database_path()
    if uri.partition(":")[0].partition("+")[0] not in DATABASE_ENGINES:
        return False  # A server looks after its own database.
    source = {"creator": partial(_read_only, path)} if path else {}
    engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool, **source)
    with engine.connect() as connection:
        if not sqlalchemy.inspect(connection).get_table_names():
            return False
        revision = MigrationContext.configure(connection).get_current_revision()
    latest, *earlier = _revisions()
    if revision not in (None, latest, *earlier):
        raise RunError(
            f"MLflow's store at {path or redact(uri)} was made by an MLflow newer than "
            f"{mlflow.__version__}: run pip install --upgrade mlflow"
        )
    return revision != latest


def upgrade_advice() -> str:
    path = database_path()
    uri = f"sqlite:///{quote(str(path.absolute()))}" if path else redact(tracking_uri())
    return (
        f"MLflow's store at {path or uri} was made by an older MLflow, and is left as it is. "
        "Set MLFLOW_TRACKING_URI to another store, or back this one up and upgrade it, after "
        f"which the older MLflow cannot open it:\n  mlflow db upgrade {shlex.quote(uri)}"
    )


@cache
def upgraded_copy(path: Path) -> str:
    """The URI of a migrated copy, which lasts as long as this process."""
    copy = Path(tempfile.mkdtemp(prefix="mlflow-copy-"), "mlflow.db")
    at_exit(partial(shutil.rmtree, copy.parent, ignore_errors=True))
    print(
        f"note: an older MLflow made {path}, so a temporary copy of it is read. "
        "Changes to the copy are not kept.",
        file=sys.stderr,
    )
    with closing(_read_only(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    uri = f"sqlite:///{quote(str(copy))}"
    _upgrade_db(sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool))
    return uri


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=60)


@cache
def _revisions() -> list[str]:
    """The schemas that this MLflow knows, the latest first."""
    scripts = ScriptDirectory.from_config(_get_alembic_config(""))
    return [script.revision for script in scripts.walk_revisions()]
