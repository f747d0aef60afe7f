"""Building a plain nbgrader assignment, whose tests are in its cells."""

from pathlib import Path

from autograder.course.layout import Course
from autograder.errors import LinlabError


def build_plain(course: Course, name: str) -> list[Path]:
    raise LinlabError(f"source/{name} has no private/notebook.py to build from.")
