"""Taking work away from a student who was given it by mistake, or from an id that only stood in for one."""

import shutil
import sqlite3
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from autograder.course.layout import Course
from autograder.gradebook.database import back_up
from autograder.gradebook.receipts import Receipt, history_folder, load_histories
from autograder.gradebook.results import have_grades
from autograder.gradebook.roster import move_grades, remove_grades, remove_if_ungraded, store_students
from autograder.gradebook.shared_marks import memberships
from autograder.gradebook.standing import students
from autograder.gradebook.team_marks import keep_for_team
from autograder.inbox.arrival import Arrival
from autograder.inbox.store import HandInStore
from autograder.intake.handin import HandIn, read_folder
from autograder.kinds.protocol import Assignment
from autograder.roster.canvas import kept_rows
from autograder.roster.names import is_stand_in


def take_back(
    course: Course, db: sqlite3.Connection, assignment: str, opened: Assignment, arrival: Arrival
) -> list[str]:
    """Move the arrival's work from whoever else has it, so that their own counts again. Return notes."""
    files, owner = arrival.load()[0], arrival.student
    digest, notes = HandIn(files, {}).digest, []

    def is_same(receipt: Receipt) -> bool:
        if arrival.origin.account:
            sheets = {receipt.origin.sheet, arrival.origin.sheet} - {""}
            return receipt.origin.account == arrival.origin.account and len(sheets) < 2
        paths = {arrival.origin.path, *(entry.path for _, entry in arrival.entries)}
        return receipt.received == digest and receipt.origin.path in paths

    def is_mixed_in(student: str, receipt: Receipt) -> bool:
        """An earlier --assign put these files among that student's own."""
        if set(receipt.origin.assigned).isdisjoint(arrival.origin.assigned):
            return False
        theirs = read_folder(history_folder(course, assignment, student) / receipt.folder).files
        return not set(theirs.values()).isdisjoint(files.values())

    for student, history in load_histories(course, assignment).items():
        if student == owner or is_stand_in(student):
            continue
        same = [receipt for receipt in history.receipts if is_same(receipt)]
        mixed = [r for r in history.receipts if r not in same and is_mixed_in(student, r)]
        if not (same or mixed):
            continue
        store, heir = (HandInStore(opened, who) for who in (student, owner))
        for folder in (course.feedback(student, assignment), course.autograded(student, assignment)):
            shutil.rmtree(folder, ignore_errors=True)  # they show the other student's answers
        if mixed:
            store.pass_on(mixed, None)
        if not store.pass_on(same, heir):
            _pass_on_grades(course, db, assignment, student, owner if same else None)
        _drop_canvas_id(course, db, student, arrival.origin.canvas_id)
        notes.append(f"{arrival.origin.path} was moved from {student} to {owner}.")
    return notes


def move_hand_ins(
    course: Course, db: sqlite3.Connection, opened: Assignment, stand_in: str, student: str
) -> None:
    """With their grade and marks, unless the student has a grade already."""
    assignment = opened.name
    for folder in (course.submitted, course.autograded, course.feedback):
        old, new = folder(stand_in, assignment), folder(student, assignment)
        if old.exists() and not new.exists():
            new.parent.mkdir(exist_ok=True)
            old.rename(new)
    _pass_on_grades(course, db, assignment, stand_in, student)
    HandInStore(opened, student).inherit(HandInStore(opened, stand_in))
    withdrawn = history_folder(course, assignment, student) / f"withdrawn-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    history_folder(course, assignment, stand_in).rename(withdrawn)
    for folder in (course.autograded, course.feedback):
        shutil.rmtree(folder(stand_in, assignment), ignore_errors=True)
    for folder in (course.submitted, course.autograded, course.feedback):
        with suppress(OSError):  # unless it holds other work
            folder(stand_in, assignment).parent.rmdir()
    remove_if_ungraded(db, stand_in)


def _pass_on_grades(
    course: Course, db: sqlite3.Connection, assignment: str, old: str, new: str | None
) -> None:
    """From everyone whose grade is for the work that `old` had, which may be a team."""
    members, graded = memberships(db, assignment), have_grades(db, assignment)
    holders = sorted(s for s in graded if (members[s].sender if s in members else s) == old)
    if holders and not is_stand_in(old):
        back_up(course, db)
    if holders and new and new not in graded and new not in members:
        move_grades(db, assignment, holders.pop(0), new)
    elif holders and new:
        keep_for_team(db, assignment, holders[0], new)
    for student in holders:
        remove_grades(db, assignment, student)


def _drop_canvas_id(course: Course, db: sqlite3.Connection, student: str, account: str) -> None:
    """One that came with the work, and not from Canvas's gradebook, would send grades to the wrong row."""
    known = students(db).get(student)
    if known and account and known.lms_user_id == account and account not in kept_rows(course):
        store_students(db, [replace(known, lms_user_id=None)])
