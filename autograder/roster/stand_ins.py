"""Passing what was collected under a stand-in id to its student, once that student is known."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from autograder.course.layout import Course
from autograder.gradebook.receipts import RECORD, history_folder, load_history
from autograder.gradebook.results import have_grades
from autograder.gradebook.roster import move_grades, remove_if_ungraded, store_students
from autograder.gradebook.standing import Student


def hand_over(course: Course, db: sqlite3.Connection, stand_in: str, student: str) -> list[str]:
    """Move its hand-ins, grades and marks, and return a note on each that the student has already."""
    notes = []
    for assignment in sorted(folder.parent.name for folder in course.received.glob(f"*/{stand_in}")):
        old, new = (_folders(course, assignment, who) for who in (stand_in, student))
        if not (own := load_history(course, assignment, student)).receipts and not own.accepted:
            # It held only a deadline, which the worksheet gives again.
            (new[-1] / RECORD).unlink(missing_ok=True)
            with suppress(OSError):
                new[-1].rmdir()
        moves = [(source, target) for source, target in zip(old, new, strict=True) if source.exists()]
        if {stand_in, student} <= have_grades(db, assignment) or any(target.exists() for _, target in moves):
            notes.append(
                f"{stand_in} is also {student}, and both have a hand-in of {assignment}, "
                f"so the marks given to {stand_in} were not moved."
            )
            continue
        move_grades(db, assignment, stand_in, student)
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            with suppress(OSError):  # unless it holds other work
                source.parent.rmdir()
    if notes:
        store_students(db, [Student(stand_in)])  # without the Canvas id, which takes only one grade
    else:
        remove_if_ungraded(db, stand_in)
    return notes


def _folders(course: Course, assignment: str, student: str) -> list[Path]:
    """The receipts come last, so that the next run finishes what a killed one began."""
    work = [folder(student, assignment) for folder in (course.submitted, course.autograded, course.feedback)]
    return [*work, history_folder(course, assignment, student)]
