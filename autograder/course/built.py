"""What holds for both kinds of assignment: those with a master, and plain nbgrader ones."""

from autograder.course.layout import Course
from autograder.course.master import has_master, load_master
from autograder.course.plain import load_plain


def require_built(course: Course, assignment: str) -> None:
    """Refuse notebooks that are missing, or older than their source."""
    load = load_master if has_master(course, course.require(assignment)) else load_plain
    load(course, assignment)
