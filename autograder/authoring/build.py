"""`linlab build`: all that is generated from an assignment's source. Nothing is rewritten needlessly."""

from pathlib import Path

from autograder.course.layout import Course
from autograder.course.privacy import publishing
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import connect
from autograder.kinds.open import open_assignment


def build(course: Course, name: str) -> list[Path]:
    """Return the files that changed. On an error nothing has been written."""
    course.state.mkdir(mode=0o700, exist_ok=True)  # what a build keeps there stays private
    with publishing(course.root):
        changed = open_assignment(course, name).build()
    with connect(course) as db:
        record_assignment(course, db, name)
        return changed + [course.gradebook] * bool(db.total_changes)
