"""A simulated student's own folder, and nbgrader's real exchange commands run from it."""

import logging

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeFetchFeedback, ExchangeSubmit
from traitlets.config import Config

from autograder.course.layout import Course

_QUIET = logging.Logger("simulated student", logging.ERROR)


class StudentFolder:
    def __init__(self, course: Course, assignment: str, student: str) -> None:
        home = course.root / "simulated-students" / student
        home.mkdir(parents=True)
        self._folder = home / assignment
        ids = {"course_id": course.settings.course_id, "assignment_id": assignment, "student_id": student}
        paths = {"root": str(course.exchange), "assignment_dir": str(home), "cache": str(home / "cache")}
        self._config = Config(CourseDirectory=ids, Exchange=paths)

    def fetch_solve_and_submit(self, file: str, notebook: str) -> None:
        self._run(ExchangeFetchAssignment)
        (self._folder / f"{self._folder.name}.ipynb").unlink()
        (self._folder / file).write_text(notebook, encoding="utf-8")
        self._run(ExchangeSubmit)

    def fetch_feedback(self) -> None:
        self._run(ExchangeFetchFeedback)

    def _run(self, command: type) -> None:
        settings = {"config": self._config, "log": _QUIET}
        command(CourseDirectory(**settings), Authenticator(**settings), **settings).start()
