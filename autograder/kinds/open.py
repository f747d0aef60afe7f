"""The one place that asks which kind an assignment is."""

from collections.abc import Iterator
from pkgutil import resolve_name

from autograder.course.layout import Course
from autograder.kinds.protocol import Assignment

KINDS = ("quiz.assignment:Quiz", "lesson.assignment:Lesson", "plain.assignment:Plain")  # the first that fits


def open_assignment(course: Course, name: str) -> Assignment:
    course.require(name)
    found: Iterator[Assignment] = (resolve_name(f"autograder.kinds.{kind}")(course, name) for kind in KINDS)
    return next(assignment for assignment in found if assignment.is_of_this_kind())
