"""`linlab collect`: work in, from the exchange or from a download."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect, one_run_at_a_time
from autograder.gradebook.receipts import Origin, in_utc, load_histories
from autograder.gradebook.roster import store_students
from autograder.gradebook.standing import Student, students
from autograder.inbox import exchange, moodle
from autograder.inbox.arrival import Arrival
from autograder.inbox.bundles import Bundle, sort_by_account
from autograder.inbox.download import open_download
from autograder.inbox.identify import Identifier, read_identity
from autograder.inbox.reassign import take_back
from autograder.inbox.recognise import examine
from autograder.inbox.store import HandInStore, Placed
from autograder.inbox.worksheet import Worksheet
from autograder.kinds.open import open_assignment
from autograder.kinds.protocol import Assignment
from autograder.roster.directory import Directory
from autograder.roster.enrol import read_students
from autograder.roster.names import fold, is_stand_in, words
from autograder.roster.stand_ins import hand_over


@dataclass
class Collected:
    placed: list[Placed] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)  # with the cause
    warnings: list[str] = field(default_factory=list)


def collect_exchange(course: Course, assignment: str) -> Collected:
    opened, collected = open_assignment(course, assignment), Collected()
    with one_run_at_a_time(course, assignment):
        waiting = exchange.waiting(course, assignment, collected.unplaced)
        collected.placed = _store_all(opened, waiting)
    with connect(course) as db:
        directory = Directory(students(db).values())
    strangers = [placed.student for placed in collected.placed if placed.student not in directory.students]
    if strangers and not directory.is_empty:
        collected.warnings.append(f"Collected, but not on the roster: {', '.join(strangers)}.")
    return collected


def collect_download(
    course: Course,
    assignment: str,
    source: Path,
    worksheet: Path | None = None,
    by_hand: dict[str, str] | None = None,
) -> Collected:
    """`by_hand` gives the students of files or folders, named as in `Collected.unplaced`."""
    opened = open_assignment(course, assignment)
    _refuse_own_folders(course, source)
    sheet = Worksheet(worksheet) if worksheet else None
    with one_run_at_a_time(course, assignment), connect(course) as db, open_download(source) as entries:
        if not entries:
            raise LinlabError(f"{source} holds no files. Download the submissions again.")
        known, warnings = students(db), list[str]()
        directory = Directory(known.values())
        histories = {s: h for s, h in load_histories(course, assignment).items() if not is_stand_in(s)}
        if sheet and sheet.can_enrol and directory.is_empty:
            warnings.append("There was no roster, so the students were taken from the worksheet.")
            held = moodle.match_rows({}, directory, histories)  # under the ids that they typed
            listed = zip(sheet.participants, read_students(sheet.table, warnings), strict=True)
            directory = Directory([*known.values(), *(replace(s, id=held.get(n, s.id)) for n, s in listed)])
        rows = sheet.participants if sheet else {}
        bundles = sort_by_account(entries, directory)[0]
        _refuse_teams(bundles, {row["group"] for row in rows.values()}, directory)
        participants = moodle.match_rows(rows, directory, histories)
        identifier = Identifier(
            directory, participants, {n: r["full name"] for n, r in rows.items()}, by_hand or {}
        )
        arrivals = identifier.sort(entries)
        warnings += moodle.contradictions(rows, directory, arrivals)
        warnings += _add_times(course, sheet, bundles, arrivals, directory)
        _refuse_other_assignment(opened, arrivals)
        store_students(db, (s for s in directory.students.values() if s != known.get(s.id)))
        for arrival in arrivals:
            warnings += take_back(course, db, assignment, opened, arrival) if arrival.origin.assigned else []
        store_students(db, _with_canvas_ids(arrivals, Directory(students(db).values())).values())
        warnings += _settle_stand_ins(course, db, arrivals, directory)
        if sheet and sheet.is_moodle:
            warnings += moodle.keep_worksheet(course, assignment, sheet.table)
            moodle.record_deadlines(
                course, assignment, directory, {a.origin.participant: a.student for a in arrivals}
            )
        placed = _store_all(opened, ([arrival] for arrival in arrivals))
    return Collected(placed, identifier.unplaced, warnings)


def give_times(course: Course, assignment: str, worksheet: Path) -> Collected:
    """Set the times of hand-ins that are already collected, from a table of ids and times."""
    opened, sheet = open_assignment(course, assignment), Worksheet(worksheet)
    if sheet.is_moodle:
        raise LinlabError("Moodle's worksheet describes a download. Name its zip or folder too.")
    if sheet.has_local_times and not course.settings.time_zone:
        raise LinlabError(f"The times in {worksheet.name} have no zone. Set time_zone in course.toml.")
    with one_run_at_a_time(course, assignment), connect(course) as db:
        arrivals = [
            Arrival(s, Origin(path=worksheet.name)) for s in course.students_who_submitted(assignment)
        ]
        collected = Collected(warnings=sheet.stamp(arrivals, Directory(students(db).values())))
        for arrival in arrivals:
            if time := in_utc(arrival.origin.time, course.settings.time_zone):
                HandInStore(opened, arrival.student).give_time(time)
                collected.placed.append(Placed(arrival.student, worksheet.name, "updated", time, []))
    return collected


def _store_all(opened: Assignment, by_student: Iterable[list[Arrival]]) -> list[Placed]:
    return [HandInStore(opened, own[0].student).take(own) for own in by_student]


def _add_times(
    course: Course,
    sheet: Worksheet | None,
    bundles: list[Bundle],
    arrivals: list[Arrival],
    directory: Directory,
) -> list[str]:
    numbers = {bundle.origin.participant for bundle in bundles} - {""}
    if sheet is None:
        return [
            "Moodle's zip holds no times, and grades go back in its worksheet: add --worksheet CSV."
        ] * bool(numbers)
    warnings = sheet.check_against(numbers) + sheet.stamp(arrivals, directory)
    if sheet.has_local_times and not course.settings.time_zone:
        warnings.append(
            "The worksheet's times have no zone. Set time_zone in course.toml, and collect again."
        )
    return warnings


def _refuse_teams(bundles: list[Bundle], groups: set[str], directory: Directory) -> None:
    """A team's files bear its name, and a number that would give them to one student, or to the wrong one."""
    teams = [bundle for bundle in bundles if fold(bundle.name) in set(map(fold, groups)) - {""}]
    members = [
        (bundle, directory.students[student])
        for bundle in bundles
        for student in directory.by_canvas_id(bundle.origin.canvas_id)
    ]
    strangers = [b for b, s in members if not any(word in fold(b.name) for word in words(s.name) if word[2:])]
    if teams := teams or (strangers if 2 * len(strangers) > len(members) else []):
        raise LinlabError(
            f"This is the download of a group assignment: {teams[0].name} is a team. "
            "Linlab grades students who work alone, and cannot collect it."
        )


def _with_canvas_ids(arrivals: list[Arrival], directory: Directory) -> dict[str, Student]:
    """Work that came from a classmate's account must not send the grade to that account."""
    found = {}
    for arrival in arrivals:
        student = directory.students.get(arrival.student, Student(arrival.student))
        account = arrival.origin.canvas_id
        if account and not student.lms_user_id and not directory.by_canvas_id(account):
            found[student.id] = replace(student, lms_user_id=account)
    return found


def _settle_stand_ins(
    course: Course, db: sqlite3.Connection, arrivals: list[Arrival], directory: Directory
) -> list[str]:
    warnings = []
    for arrival in arrivals:
        if arrival.origin.account and not is_stand_in(arrival.student):
            warnings += hand_over(course, db, arrival.origin.account, arrival.student)
    if directory.is_empty and any(is_stand_in(arrival.student) for arrival in arrivals):
        warnings.append(
            "There is no roster, so some work is under the number of its account. "
            "Run `linlab roster`, and collect again."
        )
    return warnings


def _refuse_own_folders(course: Course, source: Path) -> None:
    path = source.resolve()
    if course.root.is_relative_to(path) or path.is_relative_to(course.root / "submitted"):
        raise LinlabError(
            f"{source} holds the course's own files. Name the download, or a folder of its own."
        )


def _refuse_other_assignment(opened: Assignment, arrivals: list[Arrival]) -> None:
    """The wrong zip would replace the whole class's work with unreadable hand-ins."""
    causes = []
    for arrival in arrivals:
        if any(read_identity(entry) is not None for _, entry in arrival.entries):
            causes.append(examine(opened, arrival.load()[0]).unreadable)
            if not causes[-1]:
                return
    if len(causes) > 1:
        raise LinlabError(
            f"No notebook in the download is of {opened.name} ({causes[0]}). "
            "Check the assignment and the download."
        )
