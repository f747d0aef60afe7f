"""Storing results and their scores. Manual marks and comments are never overwritten."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import ValidationError

from autograder.core.errors import LinlabError
from autograder.core.messages import Message
from autograder.core.result import Result
from autograder.gradebook.assignments import add_missing_rows
from autograder.gradebook.database import row_id


@dataclass(frozen=True)
class Stamp:
    """What a result was made from."""

    hand_in: str
    graded_with: str

    def staleness(self, now: "Stamp") -> Literal["hand-in", "rules"] | None:
        """What has changed since, if anything. Grading and every report of a grade ask this."""
        return "hand-in" if self.hand_in != now.hand_in else "rules" if self != now else None


def stamps(db: sqlite3.Connection, assignment: str) -> dict[str, Stamp]:
    rows = db.execute(
        """SELECT student, hand_in, graded_with FROM linlab_result JOIN submissions USING (assignment)
           WHERE assignment = ? AND student_id = student""",
        (assignment,),
    )
    return {student: Stamp(hand_in, graded_with) for student, hand_in, graded_with in rows}


def have_grades(db: sqlite3.Connection, assignment: str) -> set[str]:
    """The students with a submission in the gradebook, whichever program graded it."""
    rows = db.execute("SELECT student_id FROM submissions WHERE assignment = ?", (assignment,))
    return {student for (student,) in rows}


def load_result(db: sqlite3.Connection, assignment: str, student: str) -> Result | None:
    query = "SELECT result FROM linlab_result WHERE assignment = ? AND student = ?"
    row = db.execute(query, (assignment, student)).fetchone()
    try:
        stored = json.loads(row[0]) if row else None
        return stored and Result.model_validate(_from_version_1(stored) if stored["version"] == 1 else stored)
    except ValidationError:
        raise LinlabError(f"The result of {student} was stored by a newer Linlab. Upgrade Linlab.") from None


def _from_version_1(result: dict[str, Any]) -> dict[str, Any]:
    """Its texts were finished English. Each becomes a key with no fields, which is worded as it is."""
    for exercise in result["exercises"]:
        hint, line = exercise["hint"], exercise["line"]
        exercise["headline"] = exercise["message"].replace(hint, "").replace(f" ({line})", "").strip()
        place, _, code = line.partition(": ")
        exercise["line"] = {"place": Message(place), "code": code} if line else None
        exercise |= {key: Message(exercise.get(key, "")) for key in ("headline", "hint", "held")}
        for check in exercise["checks"]:
            check["raised"] = check["message"].startswith("It raised")
            check |= {key: Message(check[key]) for key in ("title", "message", "got", "expected")}
    notes = {key: [*map(Message, result[key])] for key in ("repairs", "stopped")}
    return result | notes | {"version": 2, "reason": Message(result["reason"])}


def add_submission(db: sqlite3.Connection, name: str, student: str) -> None:
    """Give the student their rows, unless they have them."""
    (assignment,) = db.execute("SELECT id FROM assignment WHERE name = ?", (name,)).fetchone()
    db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (student,))
    # The usual id is taken if an earlier grade of this student was moved to another.
    db.execute(
        """INSERT OR IGNORE INTO submitted_assignment (id, assignment_id, student_id) VALUES (
           coalesce((SELECT lower(hex(randomblob(16))) FROM submitted_assignment WHERE id = ?1), ?1),
           ?2, ?3)""",
        (row_id(assignment, student), assignment, student),
    )
    add_missing_rows(db, assignment, student)


def store_result(db: sqlite3.Connection, student: str, result: Result, stamp: Stamp) -> None:
    """Store one result. Call it inside a transaction."""
    previous = load_result(db, result.assignment, student)
    seen = previous.digests if previous else {}
    if result.status == "unreadable":
        # Remember which answers the marks were given to, for when a readable copy arrives.
        result = result.model_copy(update={"digests": seen})
    add_submission(db, result.assignment, student)
    if previous and previous.status == "unreadable":
        seen = dict.fromkeys(result.digests, "") | seen  # a mark may have been given to no answer at all
    marked = _store_scores(db, student, result, seen, previous.marked if previous else {})
    result = result.model_copy(update={"marked": marked})
    db.execute(
        "INSERT OR REPLACE INTO linlab_result VALUES (?, ?, ?, ?, ?)",
        (result.assignment, student, stamp.hand_in, stamp.graded_with, result.model_dump_json()),
    )


def _store_scores(
    db: sqlite3.Connection, student: str, result: Result, seen: dict[str, str], marked_for: dict[str, str]
) -> dict[str, str]:
    """Return the digests of the answers that marks were given to, where those are no longer the answers."""
    left_behind = {}
    scores = {name: 0.0 for name, text in result.written.items() if not text}
    scores |= {exercise.name: exercise.points for exercise in result.exercises}
    rows = db.execute(
        """SELECT id, notebook_id, label, name, manual_score, extra_credit, needs_manual_grade FROM grades
           WHERE assignment = ? AND student_id = ?""",
        (result.assignment, student),
    ).fetchall()
    for grade, notebook, grade_id, name, manual, extra, pending in rows:
        marked = manual is not None or bool(extra)
        changed = marked and name in seen and seen[name] != result.digests.get(name)
        given_to = (marked_for if pending else seen).get(name)
        is_in_doubt = (
            marked and (pending or changed) and (given_to is None or given_to != result.digests.get(name))
        )
        if is_in_doubt and given_to is not None:
            left_behind[name] = given_to
        needs_marker = bool(is_in_doubt) or (manual is None and name not in scores)
        db.execute(
            "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?",
            (scores.get(name), needs_marker, grade),
        )
        if changed or result.status == "unreadable" or name in result.held:
            db.execute("UPDATE submitted_notebook SET flagged = 1 WHERE id = ?", (notebook,))
        if name in result.written:
            db.execute(
                """UPDATE comment SET auto_comment = ? WHERE notebook_id = ?
                   AND (SELECT name FROM base_cell WHERE id = cell_id) = ?""",
                (None if result.written[name] else "No response.", notebook, grade_id),
            )
    return left_behind


def store_times(db: sqlite3.Connection, assignment: str, times: dict[str, datetime | None]) -> None:
    """Record hand-in times as nbgrader keeps them: in UTC, with no zone."""
    db.executemany(
        """UPDATE submitted_assignment SET timestamp = ?1 WHERE student_id = ?2 AND timestamp IS NOT ?1
           AND assignment_id = (SELECT id FROM assignment WHERE name = ?3)""",
        [(time and f"{time:%Y-%m-%d %H:%M:%S.%f}", student, assignment) for student, time in times.items()],
    )
