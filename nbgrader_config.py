"""Makes `nbgrader` and formgrader use this course's folders, and grade as `linlab grade` does."""

from pathlib import Path

from autograder.course.frame import configure_nbgrader

c = get_config()  # noqa: F821
configure_nbgrader(c, Path(__file__).parent)
