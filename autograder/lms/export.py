"""`linlab export`: grades out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.files import write_file
from autograder.gradebook.database import connect
from autograder.gradebook.standing import Student
from autograder.lms.grades import Grades, read_grades
from autograder.lms.sheets.canvas import fill_gradebook
from autograder.lms.sheets.moodle import fill_worksheet
from autograder.lms.sheets.tables import as_number, as_text, write_csv

Format = Literal["csv", "moodle", "canvas", "moodle-xml"]
_ENDINGS = {"csv": "grades.csv", "moodle": "moodle.csv", "canvas": "canvas.csv", "moodle-xml": "moodle.xml"}
_WHO = ["id", "first_name", "last_name", "email"]


@dataclass(frozen=True)
class Exported:
    path: Path
    warnings: list[str]


def export(
    course: Course, assignment: str | None = None, form: Format = "csv", to: Path | None = None
) -> Exported:
    """One assignment, or the whole term."""
    if assignment is None and form in ("moodle", "moodle-xml"):
        raise LinlabError(
            f"Moodle takes one assignment at a time. Run `linlab export ASSIGNMENT --format {form}`."
        )
    names = [course.require(assignment)] if assignment else course.assignments()
    warnings: list[str] = []
    if form == "moodle-xml":
        from autograder.quiz.moodle_xml import quiz_as_moodle_xml

        content = quiz_as_moodle_xml(course, names[0]).encode()
    else:
        with connect(course) as db:
            term = [read_grades(course, db, name) for name in names]
        warnings += [doubt for grades in term for doubt in grades.doubts()]
        if form == "moodle":
            content = fill_worksheet(course, term[0], warnings)
        elif form == "canvas":
            # A column for work that nobody has handed in would create an assignment there, or blank one.
            content = fill_gradebook(course, [g for g in term if g.has_hand_ins], warnings)
        else:
            content = _one_assignment(course, term[0]) if assignment else _whole_term(term)
    name = f"{assignment or course.settings.course_id}-{_ENDINGS[form]}"
    path = to if to and not to.is_dir() else (to or course.outbox) / name
    write_file(path, content)
    return Exported(path, warnings)


def _who(student: Student) -> list[str]:
    return [as_text(cell) for cell in (student.id, student.first_name, student.last_name, student.email)]


def _one_assignment(course: Course, grades: Grades) -> bytes:
    rows = [[*_WHO, "status", "score", "max_points", "earned", "penalty", "handed_in", "lateness"]]
    for line in grades.lines.values():
        numbers = [line.score, grades.max_points, line.earned, None if line.score is None else line.penalty]
        time = line.handed_in and line.handed_in.astimezone(course.settings.zone).isoformat(" ", "seconds")
        rows.append([*_who(line.student), line.state, *map(as_number, numbers), time or "", line.lateness])
    return write_csv(rows)


def _whole_term(term: list[Grades]) -> bytes:
    everyone = {student: line.student for grades in term for student, line in grades.lines.items()}
    rows = [[*_WHO, *(as_text(grades.assignment) for grades in term), "total"]]
    for student in sorted(everyone):
        scores = [grades.lines[student].score if student in grades.lines else None for grades in term]
        given = [score for score in scores if score is not None]
        rows.append([*_who(everyone[student]), *map(as_number, [*scores, sum(given) if given else None])])
    return write_csv(rows)
