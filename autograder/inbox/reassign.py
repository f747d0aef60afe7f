"""`collect --assign`: taking work away from a student who was given it by mistake."""

import shutil
import sqlite3
from dataclasses import replace

from autograder.course.layout import Course
from autograder.gradebook.database import back_up
from autograder.gradebook.receipts import Receipt, history_folder, load_histories
from autograder.gradebook.results import have_grades
from autograder.gradebook.roster import move_grades, remove_grades, store_students
from autograder.gradebook.standing import students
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
            return receipt.origin.account == arrival.origin.account
        paths = {entry.path for _, entry in arrival.entries}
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


def _pass_on_grades(
    course: Course, db: sqlite3.Connection, assignment: str, old: str, new: str | None
) -> None:
    if old in (graded := have_grades(db, assignment)):
        back_up(course, db)
        move_grades(db, assignment, old, new) if new and new not in graded else remove_grades(
            db, assignment, old
        )


def _drop_canvas_id(course: Course, db: sqlite3.Connection, student: str, account: str) -> None:
    """One that came with the work, and not from Canvas's gradebook, would send grades to the wrong row."""
    known = students(db).get(student)
    if known and account and known.lms_user_id == account and account not in kept_rows(course):
        store_students(db, [replace(known, lms_user_id=None)])
