"""The zip that Canvas's "Re-upload Submissions" takes. Canvas turns each file into a comment."""

from pathlib import Path

from autograder.core.files import write_zip
from autograder.course.layout import Course
from autograder.exports.grades import GradeRow, Grades
from autograder.exports.uploads import with_the_others
from autograder.feedback.notebook import as_notebook
from autograder.gradebook.receipts import Origin, load_histories
from autograder.gradebook.submission import find_submission
from autograder.gradebook.teams import label
from autograder.inbox.bundles import is_named_after


def write_feedback_zip(
    course: Course, grades: Grades, pages: dict[str, Path], for_some: bool
) -> tuple[Path | None, list[str]]:
    """The zip, unless it would reach nobody, and the students whom it reaches."""
    histories = load_histories(course, grades.assignment).items()
    latest = {
        s: history.latest(course.settings.time_zone).origin for s, history in histories if history.receipts
    }
    # A comment is shown under the name of the student's own file, so that must be a notebook's.
    origins = {s: origin for s, origin in latest.items() if origin.canvas_id and origin.notebook_serial}
    files, reached = dict[str, Path](), []
    for student in pages if origins else ():
        line, origin = grades.lines[student], origins.get(student)
        if line.team and (origin is None or _is_teams(origin, line)):
            # Canvas shows it to the whole group, so nobody's own points or comments can be in it.
            sender = find_submission(course, grades.assignment, student).sender
            origin = origins.get(sender)
            is_shared = origin and _is_teams(origin, grades.lines.get(sender, line))
            if not is_shared or line.is_adjusted or not all(member in pages for member in line.team.members):
                continue
        if origin:
            files.setdefault(
                f"student_{origin.canvas_id}_{origin.notebook_serial}_feedback.ipynb", pages[student]
            )
            reached.append(student)
    if not files:
        return None, []
    path = course.outbox / f"{grades.assignment}-feedback-canvas.zip"
    notebooks = ((name, as_notebook(page.read_bytes())) for name, page in sorted(files.items()))
    write_zip(path, with_the_others(notebooks, path) if for_some else notebooks)
    return path, reached


def _is_teams(origin: Origin, sender: GradeRow) -> bool:
    """Whether the file was handed in for a group that Canvas knows, and not by a student alone."""
    has_teams_name = sender.team and origin.group == label(sender.team.name)
    return bool(origin.group and (has_teams_name or not is_named_after(origin.group, sender.student)))
