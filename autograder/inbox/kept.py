"""The worksheets that are kept for the uploads: one for each section's assignment in Moodle."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from autograder.core.files import digest, write_file
from autograder.course.layout import Course
from autograder.gradebook.receipts import History, load_histories, save_history
from autograder.inbox import moodle
from autograder.roster.directory import Directory
from autograder.roster.names import words
from autograder.roster.tables import Row, Table, read_table

_FIRST = "first"


class Renewal(NamedTuple):
    """How a worksheet stands to the kept ones."""

    key: str
    replaces: list[str]
    others: list[str]
    is_older: bool  # than one that it would replace, so that it may lack an extension or a change of team


class Matched(NamedTuple):
    sheet: Table
    rows: dict[str, Row]
    students: dict[str, str]  # by participant, for the rows whose student is known


def _path(course: Course, assignment: str, key: str) -> Path:
    return course.received / f"{assignment}-worksheet{'' if key == _FIRST else f'-{key}'}.csv"


def kept_worksheets(course: Course, assignment: str) -> dict[str, Table]:
    keys = [_FIRST, *sorted(path.stem[-8:] for path in course.received.glob("*-worksheet-????????.csv"))]
    return {key: read_table(path) for key in keys if (path := _path(course, assignment, key)).exists()}


def compare(course: Course, assignment: str, sheet: Table) -> Renewal:
    kept, new = kept_worksheets(course, assignment), moodle.participants(sheet)
    replaces, is_older = [], False
    for key, table in kept.items():
        old = moodle.participants(table)
        shared = old.keys() & new.keys()
        if 2 * sum(_is_same_person(old[n], new[n]) for n in shared) > len(shared):
            replaces.append(key)
            before, after = (
                max((times[rows[n].number] or datetime.min).replace(tzinfo=None) for n in shared)
                for rows, times in ((old, moodle.hand_in_times(table)), (new, moodle.hand_in_times(sheet)))
            )
            is_older |= after < before
    key = replaces[0] if replaces else digest([sheet.as_csv()])[:8] if kept else _FIRST
    return Renewal(key, replaces, [other for other in kept if other not in replaces], is_older)


def _is_same_person(one: Row, other: Row) -> bool:
    """Sections on two sites can share numbers. Anonymous marking hides both the name and the address."""
    if one["email"] and other["email"]:
        return one["email"].casefold() == other["email"].casefold()
    names = [set(words(row["full name"])) for row in (one, other)]
    return not all(names) or names[0] <= names[1] or names[1] <= names[0]


def keep_worksheet(course: Course, assignment: str, sheet: Table, renewal: Renewal) -> list[str]:
    """Return warnings."""
    if renewal.is_older:
        return [
            f"{sheet.name} is older than a worksheet collected before, whose deadlines and teams still count."
        ]
    write_file(_path(course, assignment, renewal.key), sheet.as_csv())
    for key in renewal.replaces[1:]:
        _path(course, assignment, key).unlink()
    return []


def match_worksheets(
    course: Course, assignment: str, directory: Directory, histories: dict[str, History]
) -> list[Matched]:
    kept, matched = kept_worksheets(course, assignment), []
    for key, sheet in kept.items():
        rows = moodle.participants(sheet)
        students = moodle.match_rows(rows, directory, histories, kept.keys() - {key})
        matched.append(Matched(sheet, rows, {n: students[n] for n in rows if n in students}))
    return matched


def record_deadlines(course: Course, assignment: str, directory: Directory) -> None:
    """Copy the worksheets' deadlines to the students' records. A student who is in two gets the later."""
    if not _path(course, assignment, _FIRST).exists() and not kept_worksheets(course, assignment):
        return
    histories = load_histories(course, assignment)
    granted: dict[str, list[datetime | None]] = {}
    for sheet, rows, students in match_worksheets(course, assignment, directory, histories):
        dates = moodle.deadlines(sheet)
        for number, student in students.items():
            granted.setdefault(student, []).append(dates[rows[number].number])
    for student, own in granted.items():
        history = histories.get(student, History())
        latest = max(filter(None, own), key=lambda date: date.replace(tzinfo=None), default=None)
        if history.granted != latest:
            history.granted = latest
            save_history(course, assignment, student, history)
