"""The steps that nbgrader_config.py puts into nbgrader's own pages."""

import html
from pathlib import Path
from typing import Any

from nbconvert.exporters.notebook import NotebookExporter

from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.feedback.outline import Outline, load_outline
from autograder.feedback.pages import render_page
from autograder.gradebook.database import connect
from autograder.gradebook.standing import Standing, standings


def escape_names(notebook: Any, resources: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Formgrader puts these into its page as they are, and a student may choose their name in an LMS."""
    for key in ("first_name", "last_name", "student", "notebook_path"):
        if resources.get(key):
            resources[key] = html.escape(resources[key])
    return notebook, resources


class PageExporter(NotebookExporter):
    """Makes `nbgrader generate_feedback` and formgrader's button write the page of `linlab feedback`."""

    _class: tuple[Outline, dict[str, Standing]] | None = None

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: dict[str, Any], **_: Any
    ) -> tuple[str, dict[str, Any]]:
        student, assignment = (resources["nbgrader"][key] for key in ("student", "assignment"))
        if self._class is None or self._class[0].name != assignment:
            course = Course.open(Path(self.config.CourseDirectory.root))
            with connect(course) as db:
                graded = {s.student.id: s for s in standings(course, db, assignment) if s.result}
            self._class = load_outline(course, assignment), graded
        outline, graded = self._class
        if student not in graded:
            raise LinlabError(f"The hand-in of {student} is not graded yet. Run `linlab grade {assignment}`.")
        return render_page(outline, graded[student]).decode(), resources | {"output_extension": ".html"}
