"""Opening gradebook.db.

nbgrader's tables are used as they are, through sqlite3: its own API costs seconds to import and commits
once per cell. Linlab adds its own tables, so that they and the scores change in one transaction.
"""

import logging
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from autograder.core.errors import LinlabError
from autograder.core.files import replacing
from autograder.course.layout import Course

_SCHEMA = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").split(";")
BRIEF_SECONDS, PATIENT_SECONDS = 0.5, 120
_LOG = logging.getLogger(__name__)


class _Connection(sqlite3.Connection):
    """Says so before a long wait for another program's lock."""

    is_patient = False

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        try:
            return super().execute(sql, parameters)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or self.is_patient:
                raise
        _LOG.warning(
            "Waiting up to %s s for gradebook.db, which another program has locked.", PATIENT_SECONDS
        )
        self.is_patient = True
        super().execute(f"PRAGMA busy_timeout = {PATIENT_SECONDS * 1000}")
        return super().execute(sql, parameters)


def row_id(*names: str) -> str:
    """An id in nbgrader's form that depends only on what it names, so that runs are reproducible."""
    return uuid.uuid5(uuid.NAMESPACE_OID, "\0".join(names)).hex


@contextmanager
def connect(course: Course) -> Iterator[sqlite3.Connection]:
    """A connection in autocommit mode; wrap changes in `transaction`."""
    try:
        if not course.gradebook.exists():
            _create(course)
        with closing(
            sqlite3.connect(course.gradebook, BRIEF_SECONDS, isolation_level=None, factory=_Connection)
        ) as db:
            for statement in _SCHEMA:
                db.execute(statement)
            yield db
    except sqlite3.Error as error:
        raise LinlabError(
            f"{course.gradebook.name} could not be used: {error}. "
            "What was stored before is unchanged; mend the cause and run the command again."
        ) from error


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
        db.execute("COMMIT")  # which may have to wait for a reader


@contextmanager
def one_run_at_a_time(course: Course, assignment: str) -> Iterator[None]:
    """A second run waits, and then finds the work done. The system frees the lock of a killed one."""
    lock = _lock(course, assignment)
    try:
        held = lock.acquire(BRIEF_SECONDS)
    except Timeout:
        _LOG.warning("Waiting for another command that is working on %s.", assignment)
        held = lock.acquire()
    with held:
        yield


def back_up(course: Course, db: sqlite3.Connection) -> Path:
    path = course.backups / f"gradebook-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.db"
    with _lock(course, ".backup"):
        _copy(db, path)
    return path


def _copy(db: sqlite3.Connection, path: Path) -> None:
    for leftover in path.parent.glob(".gradebook*.tmp"):  # of a kill
        leftover.unlink()
    with replacing(path) as draft, closing(sqlite3.connect(draft)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        db.backup(copy)


def _create(course: Course) -> None:
    from autograder.gradebook.nbgrader_tables import create_tables  # which takes seconds

    with _lock(course, ".create"), closing(sqlite3.connect(":memory:")) as db:
        if not course.gradebook.exists():  # another run may have been first, and stored grades since
            create_tables(db)
            _copy(db, course.gradebook)


def _lock(course: Course, name: str) -> BaseFileLock:
    course.state.mkdir(mode=0o700, exist_ok=True)
    return FileLock(course.state / f"{name}.lock")
