"""`linlab feedback`: the pages go back by the way that the work came, once nobody can profit from them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.times import MINUTE, spell_time
from autograder.course.layout import Course
from autograder.exports.canvas_feedback import write_feedback_zip
from autograder.exports.exchange import deliver
from autograder.exports.grades import read_grades
from autograder.exports.moodle import write_feedback_zips
from autograder.feedback.pages import write_pages
from autograder.gradebook.database import connect, one_run_at_a_time
from autograder.gradebook.due_dates import refuse_clashes
from autograder.gradebook.receipts import in_utc, load_histories
from autograder.gradebook.submission import close_assignment
from autograder.inbox.kept import kept_worksheets
from autograder.inbox.moodle import deadlines


@dataclass(frozen=True)
class HandedBack:
    pages: dict[str, Path]
    in_exchange: list[str]
    moodle_zips: list[Path]
    canvas_zip: Path | None
    by_hand: list[str]  # whom none of those reaches
    warnings: list[str]


def hand_back(
    course: Course,
    assignment: str,
    force: bool = False,
    preview: bool = False,
    students: Collection[str] | None = None,
) -> HandedBack:
    """A preview only writes the pages. A release, even to some `students` alone, closes the assignment."""
    with one_run_at_a_time(course, course.require(assignment)):
        with connect(course) as db:
            refuse_clashes(course, db, [assignment])
            grades = read_grades(course, db, assignment)
        written = write_pages(course, assignment)
        pages = {s: page for s, page in written.items() if students is None or s in students}
        if not pages:
            raise LinlabError(f"Nothing of {assignment} is graded yet. Run `linlab grade {assignment}`.")
        warnings = grades.doubts()
        if preview:
            return HandedBack(pages, [], [], None, [], warnings)
        last, now = _last_deadline(course, assignment), datetime.now(UTC)
        if last and now < last + MINUTE and not force:
            raise LinlabError(
                "The pages are in feedback/ for you to read, but were not released: they give answers away, "
                f"and the last deadline is {spell_time(last, course.settings.zone)}. "
                "Run this again after it, or add --force."
            )
        if course.settings.late.after_feedback == "hold" and (missing := grades.having("missing")):
            warnings.append(
                f"These have not handed in, and what they send now is held: {', '.join(missing)}."
            )
        close_assignment(course, assignment)
        fetching = deliver(course, assignment, pages)
        everyone = {student: line.student for student, line in grades.lines.items()}
        zips = write_feedback_zips(course, assignment, pages, everyone, students is not None)
        canvas_zip, in_canvas = write_feedback_zip(course, grades, pages, students is not None)
    reached = {*fetching, *in_canvas}.union(*zips.values())
    return HandedBack(pages, fetching, list(zips), canvas_zip, sorted(pages.keys() - reached), warnings)


def _last_deadline(course: Course, assignment: str) -> datetime | None:
    """From the worksheet too, as a row with an extension may be of a student who is not known yet."""
    dates = [
        date for sheet in kept_worksheets(course, assignment).values() for date in deadlines(sheet).values()
    ]
    dates += [history.granted for history in load_histories(course, assignment).values()]
    granted = (in_utc(date, course.settings.time_zone or "UTC") for date in dates)
    return course.settings.last_deadline(assignment, filter(None, granted))
