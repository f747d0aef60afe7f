"""nbgrader's own tables, for a new gradebook."""

import sqlite3

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader.api import Base
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine


def create_tables(db: sqlite3.Connection) -> None:
    """As nbgrader's `Gradebook` does, which would need `alembic` on PATH."""
    with create_engine("sqlite://", creator=lambda: db).begin() as tables:
        Base.metadata.create_all(tables)
        migrations = MigrationContext.configure(tables, opts={"version_table_pk": False})
        migrations.stamp(ScriptDirectory(ALEMBIC_DIR), "head")
