"""Storing students. Nobody who has a grade is ever removed."""

import sqlite3
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import astuple

from autograder.gradebook.database import transaction
from autograder.gradebook.standing import Student


def store_students(db: sqlite3.Connection, students: Iterable[Student]) -> None:
    with transaction(db):
        db.executemany(
            """INSERT INTO student (id, first_name, last_name, email, lms_user_id) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT (id) DO UPDATE
               SET first_name = ?2, last_name = ?3, email = ?4, lms_user_id = ?5""",
            map(astuple, students),
        )


def move_grades(db: sqlite3.Connection, assignment: str, old: str, new: str) -> None:
    """With their marks and comments."""
    with transaction(db):
        db.execute(
            """UPDATE submitted_assignment SET student_id = ? WHERE student_id = ?
               AND assignment_id = (SELECT id FROM assignment WHERE name = ?)""",
            (new, old, assignment),
        )
        db.execute(
            "UPDATE OR REPLACE linlab_result SET student = ? WHERE student = ? AND assignment = ?",
            (new, old, assignment),
        )
        db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (new,))


def remove_if_ungraded(db: sqlite3.Connection, student: str) -> None:
    db.execute(
        """DELETE FROM student WHERE id = ?1
           AND NOT EXISTS (SELECT 1 FROM submitted_assignment WHERE student_id = ?1)""",
        (student,),
    )


def remove_grades(db: sqlite3.Connection, assignment: str, student: str) -> None:
    """With their marks and comments."""
    submission = "(SELECT id FROM submissions WHERE assignment = ?1 AND student_id = ?2)"
    notebooks = f"(SELECT id FROM submitted_notebook WHERE assignment_id IN {submission})"
    with nullcontext() if db.in_transaction else transaction(db):
        for rows in (
            f"linlab_mark WHERE grade_id IN (SELECT id FROM grade WHERE notebook_id IN {notebooks})",
            f"grade WHERE notebook_id IN {notebooks}",
            f"comment WHERE notebook_id IN {notebooks}",
            f"submitted_notebook WHERE id IN {notebooks}",
            f"submitted_assignment WHERE id IN {submission}",
            "linlab_result WHERE assignment = ?1 AND student = ?2",
        ):
            db.execute(f"DELETE FROM {rows}", (assignment, student))
