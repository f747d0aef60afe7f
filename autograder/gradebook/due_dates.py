"""One deadline, though both course.toml and nbgrader's tables can hold one.

course.toml's date is copied to where formgrader shows it. The table `linlab_shown_due` remembers the copy,
so any other date there was set in nbgrader.
"""

import sqlite3
from dataclasses import replace
from datetime import UTC, datetime

from autograder.core.errors import LinlabError
from autograder.core.times import spell_time
from autograder.course.layout import Course
from autograder.course.settings import read_settings
from autograder.gradebook.database import connect, transaction
from autograder.gradebook.sections import load_sections

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # nbgrader stores an extension as that long after this


def show_due_dates(course: Course, db: sqlite3.Connection) -> None:
    """Bring formgrader's dates up to course.toml's, but for those that someone set there."""
    if _to_show(course, db):  # most calls find nothing to do, and need not wait for a writer
        with transaction(db):
            for name, due in _to_show(course, db).items():
                text = due and f"{due:%Y-%m-%d %H:%M:%S.%f}"
                db.execute("UPDATE assignment SET duedate = ? WHERE name = ?", (text, name))
                db.execute("INSERT OR REPLACE INTO linlab_shown_due VALUES (?, ?)", (name, text))


def with_nbgrader_dates(course: Course) -> Course:
    """The course, with the due dates and extensions from nbgrader wherever course.toml sets none."""
    dues, extensions = dict(course.settings.due), dict(course.settings.extensions)
    with connect(course) as db:
        for name in course.assignments():
            if due := dues.get(name.lower()) or _set_in_nbgrader(db, name):
                dues[name.lower()] = due
            extensions[name.lower()] = _extensions(course, db, name, due) | course.settings.extended(name)
    return replace(
        course, settings=course.settings.model_copy(update={"due": dues, "extensions": extensions})
    )


def clashes(course: Course, db: sqlite3.Connection, assignment: str) -> list[str]:
    """A sentence for each deadline that course.toml and nbgrader set differently."""
    settings = course.settings
    ours, theirs = settings.due.get(assignment.lower()), _set_in_nbgrader(db, assignment)
    if ours is None:
        return []
    found = []
    if theirs and theirs != ours:
        found.append(
            f"{assignment} is due {spell_time(ours, settings.zone)} in course.toml, and "
            f"{spell_time(theirs, settings.zone)} in formgrader. "
            "Put the right date in course.toml, and clear the one in formgrader."
        )
    for student, granted in _extensions(course, db, assignment, ours).items():
        if (typed := settings.extended(assignment).get(student, granted)) != granted:
            found.append(
                f"{assignment} is extended for {student} to {spell_time(typed, settings.zone)} in "
                f"course.toml, and to {spell_time(granted, settings.zone)} in nbgrader's gradebook. "
                "Remove one of the two."
            )
    return found


def refuse_clashes(course: Course, db: sqlite3.Connection, assignments: list[str]) -> None:
    if found := [clash for name in assignments for clash in clashes(course, db, name)]:
        raise LinlabError(" ".join(found))


def _to_show(course: Course, db: sqlite3.Connection) -> dict[str, datetime | None]:
    changes, typed = {}, read_settings(course.root / "course.toml").due  # `course` may hold nbgrader's too
    for name, (stored, shown) in _dates(db).items():
        due = typed.get(name.lower())
        if stored in (None, shown, due) and not stored == shown == due:
            changes[name] = due
    return changes


def _set_in_nbgrader(db: sqlite3.Connection, assignment: str) -> datetime | None:
    stored, shown = _dates(db).get(assignment, (None, None))
    return None if stored == shown else stored


def _dates(db: sqlite3.Connection) -> dict[str, tuple[datetime | None, datetime | None]]:
    """By assignment: the date that formgrader has, and the one last copied there."""
    rows = db.execute(
        "SELECT name, duedate, due FROM assignment LEFT JOIN linlab_shown_due ON assignment = name"
    )
    return {name: (stored and _minute(stored), copy and _minute(copy)) for name, stored, copy in rows}


def _extensions(
    course: Course, db: sqlite3.Connection, assignment: str, due: datetime | None
) -> dict[str, datetime]:
    """nbgrader stores a length of time, which counts from the due date of the student's section."""
    sections = load_sections(course)
    query = "SELECT student_id, extension FROM submissions WHERE assignment = ? AND extension NOT NULL"
    return {
        student.lower(): start + (_minute(extension) - _EPOCH)
        for student, extension in db.execute(query, (assignment,))
        if (start := course.settings.due_for(assignment, sections.get(student, "")) or due)
    }


def _minute(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(second=0, microsecond=0, tzinfo=UTC)
