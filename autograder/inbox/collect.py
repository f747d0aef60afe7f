"""`linlab collect`: work in, from the exchange or from a download."""

import sqlite3
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect, one_run_at_a_time
from autograder.gradebook.receipts import Origin, in_utc, load_histories, save_history
from autograder.gradebook.regroup import regroup
from autograder.gradebook.roster import remove_if_ungraded, store_students
from autograder.gradebook.standing import Student, students
from autograder.gradebook.submission import find_submission
from autograder.gradebook.teams import Teams, load_lists, load_teams, save_lists
from autograder.inbox import exchange
from autograder.inbox.anonymous import match_anonymous
from autograder.inbox.arrival import Arrival
from autograder.inbox.download import open_download
from autograder.inbox.groups import add_table, read_groups
from autograder.inbox.kept import keep_worksheet, record_deadlines
from autograder.inbox.reassign import move_hand_ins, take_back
from autograder.inbox.recognise import examine
from autograder.inbox.signature import read_identity, read_ids, signers
from autograder.inbox.sorting import Sorter
from autograder.inbox.store import HandInStore, Placed
from autograder.inbox.worksheet import Worksheet
from autograder.kinds.open import open_assignment
from autograder.kinds.protocol import Assignment
from autograder.roster.directory import Directory
from autograder.roster.names import is_stand_in
from autograder.roster.stand_ins import hand_over


@dataclass
class Collected:
    placed: list[Placed] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)  # with the cause
    warnings: list[str] = field(default_factory=list)
    teams: Teams = field(default_factory=Teams)


def collect_exchange(course: Course, assignment: str, groups: Path | None = None) -> Collected:
    opened, collected = open_assignment(course, assignment), Collected()
    with one_run_at_a_time(course, assignment), connect(course) as db:
        directory = Directory(students(db).values())
        _list_teams(course, assignment, groups, directory, collected)
        # Teams can be corrected with no download at hand, in a course that has no exchange too.
        if not groups or (course.in_exchange("outbound") / assignment).is_dir():
            for own in exchange.waiting(course, assignment, collected.unplaced):
                collected.placed.append(HandInStore(opened, own[0].student).take(own))
        _form_teams(course, db, assignment, collected)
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
    groups: Path | None = None,
) -> Collected:
    """`by_hand` gives the students of files or folders, named as in `Collected.unplaced`."""
    opened = open_assignment(course, assignment)
    _refuse_own_folders(course, source)
    sheet = Worksheet(worksheet) if worksheet else None
    with one_run_at_a_time(course, assignment), connect(course) as db, open_download(source) as entries:
        if not entries:
            raise LinlabError(f"{source} holds no files. Download the submissions again.")
        known = students(db)
        sorter = Sorter(course, assignment, known, sheet)
        arrivals = sorter.sort(entries, by_hand or {}, groups)
        directory, warnings = sorter.directory, sorter.warnings
        _refuse_other_assignment(opened, arrivals)
        store_students(db, (s for s in directory.students.values() if s != known.get(s.id)))
        save_lists(course, assignment, sorter.lists)
        for holder, (history, member) in sorter.mistaken.items():
            save_history(course, assignment, holder, history)
            if is_stand_in(holder) and member not in ("", holder):
                move_hand_ins(course, db, opened, holder, member)
        for arrival in arrivals:
            warnings += take_back(course, db, assignment, opened, arrival) if arrival.origin.assigned else []
        warnings += match_anonymous(course, db, opened, arrivals)
        folders = set(sorter.lists.folders)
        of_students = [arrival for arrival in arrivals if arrival.student not in folders]
        if not sorter.is_of_teams:
            store_students(db, _with_canvas_ids(of_students, Directory(students(db).values())).values())
        warnings += _settle_stand_ins(course, db, of_students, directory)
        if sheet and sorter.renewal:
            warnings += keep_worksheet(course, assignment, sheet.table, sorter.renewal)
        by_student = groupby(sorted(arrivals, key=attrgetter("student")), attrgetter("student"))
        placed = [HandInStore(opened, student).take(list(own)) for student, own in by_student]
        collected = Collected(placed, sorter.unplaced, warnings)
        _form_teams(course, db, assignment, collected)
    return collected


def give_times(course: Course, assignment: str, worksheet: Path, groups: Path | None = None) -> Collected:
    """Set the times of hand-ins that are already collected, from a table of ids and times."""
    opened, sheet, collected = open_assignment(course, assignment), Worksheet(worksheet), Collected()
    if sheet.is_moodle:
        raise LinlabError("Moodle's worksheet describes a download. Name its zip or folder too.")
    if sheet.has_local_times and not course.settings.time_zone:
        raise LinlabError(f"The times in {worksheet.name} have no zone. Set time_zone in course.toml.")
    with one_run_at_a_time(course, assignment), connect(course) as db:
        directory, senders = Directory(students(db).values()), course.students_who_submitted(assignment)
        _list_teams(course, assignment, groups, directory, collected)
        arrivals = [Arrival(sender, Origin(path=worksheet.name)) for sender in senders]
        # The time of a member who sent nothing is that of the team's work.
        teams, have_work = regroup(course, db, assignment).by_id, set(senders)
        others = {s: [m for m in teams[s].members if m not in have_work] for s in senders if s in teams}
        collected.warnings += sheet.stamp(arrivals, directory, others)
        for arrival in arrivals:
            if time := in_utc(arrival.origin.time, course.settings.time_zone):
                HandInStore(opened, arrival.student).give_time(time)
                collected.placed.append(Placed(arrival.student, worksheet.name, "updated", time, []))
        _form_teams(course, db, assignment, collected)
    return collected


def _list_teams(
    course: Course, assignment: str, groups: Path | None, directory: Directory, collected: Collected
) -> None:
    if groups:
        lists = load_lists(course, assignment)
        add_table(lists, read_groups(groups, directory), collected.warnings)
        save_lists(course, assignment, lists)


def _form_teams(course: Course, db: sqlite3.Connection, assignment: str, collected: Collected) -> None:
    """And add to each hand-in's notes what depends on the teams."""
    directory = Directory(students(db).values())
    record_deadlines(course, assignment, directory)
    unknown = _read_partners(course, assignment, directory)
    before = load_teams(course, assignment)
    teams = collected.teams = regroup(course, db, assignment)
    for student in before.by_id.keys() - teams.by_id.keys():
        if is_stand_in(student) and not course.submitted(student, assignment).is_dir():
            remove_if_ungraded(db, student)
    for placed in collected.placed:
        work, team = find_submission(course, assignment, placed.student), teams.by_id.get(placed.student)
        placed.notes[:0] = [f"for {team}"] if team and team.members != (placed.student,) else []
        placed.notes.extend(work.notes + unknown.get(placed.student, []))
        placed.notes.extend(
            f"held: {hold.reason}" for hold in work.holds if hold.key not in work.history.accepted
        )
    if orphans := [folder for folder in teams.folders if folder not in teams.by_id]:
        collected.warnings.append(
            f"No team has a member for this work, so it is not graded: {', '.join(orphans)}."
        )
    waiting = [s for s, claim in teams.claims.items() if claim.state == "open"]
    if waiting:
        collected.warnings.append(
            f"Classmates' notebooks name these as partners, so their grades are held: {', '.join(waiting)}. "
            f"Confirm them with `linlab accept {assignment} ID`, or --all."
        )


def _read_partners(course: Course, assignment: str, directory: Directory) -> dict[str, list[str]]:
    """Look the signatures up in today's roster. Return, by sender, notes on partners who are not in it."""
    notes = {}
    for sender, history in load_histories(course, assignment).items():
        before = [receipt.partners for receipt in history.receipts]
        for receipt in history.receipts if not is_stand_in(sender) else ():
            ids, unknown = read_ids(receipt.signature, directory)
            authors = signers(receipt.signature, directory)
            are_several = len(ids) + len(unknown) > 1
            # With no roster, a login and a number may both be the sender's own.
            is_claim = are_several and (sender in authors or not directory.is_empty) and len(authors) > 1
            receipt.partners = sorted(set(authors) - {sender}) if is_claim else []
            notes[sender] = [
                f"it names {text}, who is not on the roster" for text in unknown[:5] if are_several
            ]
        if before != [receipt.partners for receipt in history.receipts]:
            save_history(course, assignment, sender, history)
    return notes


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
    if directory.is_empty and any(arrival.student == arrival.origin.account for arrival in arrivals):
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
