"""What `nbgrader autograde` and formgrader's button run in place of nbgrader's own execution."""

import weakref
from pathlib import Path
from typing import Any

from nbconvert.exporters.notebook import NotebookExporter

from autograder.batch.run import store
from autograder.batch.worker import Done, Worker
from autograder.course.layout import Course
from autograder.errors import GraderFault
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import connect, one_run_at_a_time
from autograder.grader.plan import grading_digest, make_plan


class GradingExporter(NotebookExporter):
    """nbgrader exports each notebook twice. The first call grades the hand-in, and the rest repeat it."""

    _worker: Worker | None = None
    _last: tuple[str, Done] | None = None

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: dict[str, Any], **_: Any
    ) -> tuple[str, dict[str, Any]]:
        course = Course.open(Path(self.config.CourseDirectory.root))
        student, assignment, notebook = (
            resources["nbgrader"][k] for k in ("student", "assignment", "notebook")
        )
        if not self._last or (self._last[0], self._last[1].student) != (assignment, student):
            self._last = assignment, self._grade(course, assignment, student)
        done, name = self._last[1], f"{notebook}.ipynb"
        if not done.graded:
            raise GraderFault(f"{student} was left ungraded, through no fault of theirs: {done.fault}")
        if done.graded.result.status == "unreadable":
            self.log.warning("The hand-in of %s is unreadable: %s", student, done.graded.result.reason)
        text = done.graded.notebooks.get(name) or (course.released(assignment) / name).read_text("utf-8")
        return text, resources | {"output_extension": ".ipynb"}

    def _grade(self, course: Course, assignment: str, student: str) -> Done:
        if not self._worker or self._worker.plan.assignment != assignment:
            self._worker = Worker(make_plan(course, assignment, confined=True))
            weakref.finalize(self, self._worker.close)
        with one_run_at_a_time(course, assignment), connect(course) as db:
            rules = grading_digest(course, assignment)
            record_assignment(course, db, assignment)
            done = self._worker.grade_folder(student)
            store(course, db, assignment, [done], rules)
        return done
