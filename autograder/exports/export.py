"""`linlab export`: grades out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.exports.canvas import fill_gradebook
from autograder.exports.grades import Grades, read_grades
from autograder.exports.moodle import fill_worksheets
from autograder.gradebook.database import connect
from autograder.gradebook.due_dates import refuse_clashes
from autograder.gradebook.standing import Student
from autograder.kinds.open import open_assignment
from autograder.roster.tables import as_number, as_text, write_csv

FormatName = Literal["csv", "moodle", "canvas", "moodle-xml"]
_ENDINGS = {"csv": "grades.csv", "moodle": "moodle.csv", "canvas": "canvas.csv", "moodle-xml": "moodle.xml"}
_WHO = ["id", "first_name", "last_name", "email"]


@dataclass(frozen=True)
class Exported:
    paths: list[Path]
    warnings: list[str]


def export(
    course: Course,
    assignment: str | None = None,
    form: FormatName = "csv",
    to: Path | None = None,
    provisional: bool = False,
) -> Exported:
    """One assignment, or the whole term."""
    if assignment is None and form in ("moodle", "moodle-xml"):
        raise LinlabError(
            f"Moodle takes one assignment at a time. Run `linlab export ASSIGNMENT --format {form}`."
        )
    names = [course.require(assignment)] if assignment else course.assignments()
    warnings: list[str] = []
    if form == "moodle-xml":
        files = {names[0]: open_assignment(course, names[0]).moodle_xml().encode()}
    else:
        with connect(course) as db:
            refuse_clashes(course, db, names)
            term = [read_grades(course, db, name) for name in names]
        warnings += [doubt for grades in term for doubt in grades.doubts()]
        if form != "csv":
            files = _uploads(course, term, form, provisional, warnings)
        elif assignment:
            files = {assignment: _one_assignment(course, term[0])}
        else:
            files = {course.settings.course_id: _whole_term(term)}
    paths = []
    for name, content in files.items():
        if to and not to.is_dir():
            paths.append(to if len(files) == 1 else to.with_stem(f"{to.stem}-{name}"))
        else:
            paths.append((to or course.outbox) / f"{name}-{_ENDINGS[form]}")
        write_file(paths[-1], content, None if paths[-1].resolve().is_relative_to(course.root) else 0o600)
    if form == "moodle" and not to and names[0] not in files:
        (course.outbox / f"{names[0]}-moodle.csv").unlink(missing_ok=True)  # from before there were sections
    return Exported(paths, warnings)


def _uploads(
    course: Course, term: list[Grades], form: FormatName, provisional: bool, warnings: list[str]
) -> dict[str, bytes]:
    """A file for each assignment, or in Moodle for each section, that has a grade to send."""
    files: dict[str, bytes] = {}
    for grades in [grades for grades in term if grades.has_hand_ins] or term[:1]:
        waiting = [s for s, line in grades.lines.items() if line.state != "missing" and not line.is_final]
        if waiting:
            fate = "sent as they stand if they have a score" if provisional else "left out"
            warnings.append(f"{grades.assignment}: not final, and {fate}: {', '.join(waiting)}.")
        if form == "moodle":
            files |= fill_worksheets(course, grades, provisional, warnings)
        elif content := fill_gradebook(course, grades, provisional, warnings):
            files[grades.assignment] = content
    if not files:
        advice = (
            "Collect and grade first."
            if provisional
            else "Collect, grade and mark first, or add --provisional."
        )
        raise LinlabError(" ".join(["There is no final grade to upload.", *warnings, advice]))
    return files


def _who(student: Student) -> list[str]:
    return [as_text(cell) for cell in (student.id, student.first_name, student.last_name, student.email)]


def _one_assignment(course: Course, grades: Grades) -> bytes:
    rows = [[*_WHO, "status", "score", "max_points", "earned", "penalty", "handed_in", "lateness", "held"]]
    for line in grades.lines.values():
        numbers = [line.score, grades.max_points, line.earned, None if line.score is None else line.penalty]
        time = line.handed_in and line.handed_in.astimezone(course.settings.zone).isoformat(" ", "seconds")
        texts = [time or "", line.lateness, as_text(line.concerns.get("held"))]
        rows.append([*_who(line.student), line.state, *map(as_number, numbers), *texts])
    return write_csv(rows)


def _whole_term(term: list[Grades]) -> bytes:
    everyone = {student: line.student for grades in term for student, line in grades.lines.items()}
    rows = [[*_WHO, *(as_text(grades.assignment) for grades in term), "total", "held"]]
    for student in sorted(everyone):
        scores = [grades.lines[student].score if student in grades.lines else None for grades in term]
        given = [score for score in scores if score is not None]
        held = ", ".join(
            g.assignment for g in term if student in g.lines and "held" in g.lines[student].concerns
        )
        numbers = [*scores, sum(given) if given else None]
        rows.append([*_who(everyone[student]), *map(as_number, numbers), as_text(held)])
    return write_csv(rows)
