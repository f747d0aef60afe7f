import sqlite3
import stat
from contextlib import closing

import pytest
from support import BIN, CHECKOUT, linlab

from autograder.course.layout import Course

pytestmark = pytest.mark.slow


def test_each_course_is_whole_private_and_has_its_own_seed(tmp_path):
    for name in ("spring", "autumn"):
        linlab(tmp_path, "init", name)
    spring, autumn = Course.open(tmp_path / "spring"), Course.open(tmp_path / "autumn")
    assert len({spring.settings.seed, autumn.settings.seed, CHECKOUT.settings.seed}) == 3
    assert spring.assignments() == CHECKOUT.assignments()
    with closing(sqlite3.connect(spring.gradebook)) as db:
        assert sorted(name for (name,) in db.execute("SELECT name FROM assignment")) == sorted(
            spring.assignments()
        )
        assert db.execute("SELECT * FROM student").fetchall() == []
    for secret in ("source", "solutions", "course.toml", "gradebook.db"):
        assert not (spring.root / secret).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_new_gradebook_has_nbgraders_own_schema(pristine, tmp_path, monkeypatch):
    from nbgrader.api import Gradebook

    def schema(path):
        with closing(sqlite3.connect(path)) as db:
            rows = db.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'linlab%'")
            return {"".join(sql.split()) for (sql,) in rows}, db.execute(
                "SELECT * FROM alembic_version"
            ).fetchall()

    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    Gradebook(f"sqlite:///{tmp_path / 'stock.db'}").close()
    assert schema(pristine.gradebook) == schema(tmp_path / "stock.db")
