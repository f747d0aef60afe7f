"""Storing students. Nobody is ever removed, so no grade is either."""

import sqlite3
from collections.abc import Iterable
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
