"""`linlab build`: all that is generated from an assignment's source. Nothing is rewritten needlessly."""

from pathlib import Path

from autograder.course.layout import Course
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import connect
from autograder.kinds.open import open_assignment


def build(course: Course, name: str) -> list[Path]:
    """Return the files that changed. On an error nothing has been written."""
    changed = open_assignment(course, name).build()
    with connect(course) as db:
        record_assignment(course, db, name)
        return changed + [course.gradebook] * bool(db.total_changes)
