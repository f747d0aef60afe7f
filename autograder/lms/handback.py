"""`linlab feedback`: the pages go back by the way that the work came, once nobody can profit from them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.course.deadlines import DAY, MINUTE, spell_time
from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.feedback.pages import write_pages
from autograder.gradebook.database import connect
from autograder.lms.exchange import deliver
from autograder.lms.grades import read_grades
from autograder.lms.sheets.moodle import write_feedback_zip


@dataclass(frozen=True)
class HandedBack:
    pages: dict[str, Path]
    in_exchange: list[str]
    moodle_zip: Path | None
    by_hand: list[str]  # whom neither of those reaches
    warnings: list[str]


def hand_back(course: Course, assignment: str, force: bool = False) -> HandedBack:
    pages = write_pages(course, course.require(assignment))
    if not pages:
        raise LinlabError(f"Nothing of {assignment} is graded yet. Run `linlab grade {assignment}`.")
    last, now = course.settings.last_deadline(assignment), datetime.now(UTC)
    if last and now < last + MINUTE and not force:
        raise LinlabError(
            "The pages are in feedback/ for you to read, but were not released: they give answers away, "
            f"and the last deadline is {spell_time(last, course.settings.zone)}. "
            "Run this again after it, or add --force."
        )
    with connect(course) as db:
        grades = read_grades(course, db, assignment)
    warnings = grades.doubts()
    cutoff = course.settings.late.cutoff_days
    if last and cutoff and (now - last) / DAY < cutoff and (missing := grades.having("missing")):
        warnings.append(f"The cut-off has not passed, and these may still hand in: {', '.join(missing)}.")
    fetching = deliver(course, assignment, pages)
    students = {student: line.student for student, line in grades.lines.items()}
    path, in_moodle = write_feedback_zip(course, assignment, pages, students)
    return HandedBack(pages, fetching, path, sorted(pages.keys() - {*fetching, *in_moodle}), warnings)
