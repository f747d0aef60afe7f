import sqlite3
import stat
from contextlib import closing

from support import CHECKOUT, linlab

from autograder.course.layout import Course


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
