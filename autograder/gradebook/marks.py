"""Giving marks by hand. nbgrader's tables hold each mark, and `linlab_mark` says how it came about.

Formgrader writes only nbgrader's tables. So an entry counts only while it agrees with them.
"""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder.core.errors import LinlabError
from autograder.core.files import digest
from autograder.core.result import Result
from autograder.course.rubric import RubricItem
from autograder.gradebook.results import load_result
from autograder.gradebook.shared_marks import sharing_with

MAX_COMMENT = 10_000
_FIELDS = "change, marker, time, items, adjustment, points, comment, pending, answer"
# The entry `m` behind the grade `g`. There is none if formgrader has changed the points since.
CURRENT_ENTRY = """linlab_mark m ON m.id = (SELECT max(id) FROM linlab_mark WHERE grade_id = g.id)
    AND m.points = g.manual_score"""


class Refused(LinlabError):
    """A change that cannot be stored, however often it is tried."""


class Clash(Refused):
    """Someone else changed the same thing first."""


@dataclass(frozen=True)
class Entry:
    """One state of a mark."""

    change: str = ""  # names this state, so that a save can say which one the marker saw
    marker: str = ""  # empty, as the time is, for a mark from formgrader
    time: str = ""
    items: tuple[str, ...] = ()
    adjustment: float | None = None
    points: float | None = None  # None with no item and no adjustment
    comment: str = ""
    pending: bool = True
    answer: str = ""  # its digest


@dataclass(frozen=True)
class Answer:
    """One student's work on one scored cell, with its mark as it is now."""

    id: str  # of nbgrader's grade
    cell: str
    name: str
    student: str
    max_points: float
    auto: float | None
    extra: float | None
    comment_id: str | None  # a plain test cell takes no comment
    result: Result
    mark: Entry


def find_answer(db: sqlite3.Connection, assignment: str, student: str, name: str) -> str:
    query = "SELECT id FROM grades WHERE assignment = ? AND student_id = ? AND name = ?"
    return str(db.execute(query, (assignment, student, name)).fetchone()[0])


def load_answer(db: sqlite3.Connection, answer_id: str) -> Answer:
    row = db.execute(
        """SELECT assignment, g.cell_id, name, student_id, worth, auto_score, extra_credit, w.id,
                manual_score, coalesce(manual_comment, ''), needs_manual_grade
            FROM grades g LEFT JOIN comment w ON w.notebook_id = g.notebook_id
                AND (SELECT name FROM base_cell WHERE id = w.cell_id) IN (label, label || '-answer')
            WHERE g.id = ? ORDER BY (SELECT length(name) FROM base_cell WHERE id = w.cell_id)""",
        (answer_id,),
    ).fetchone()
    result = load_result(db, row[0], row[3]) if row else None
    if result is None:
        raise Refused("This answer is no longer in the gradebook.")
    _, cell, name, student, most, auto, extra, comment_id, points, comment, pending = row
    last = next(iter(history(db, answer_id, 1)), Entry())
    mark = last if last.points == points else Entry(adjustment=points, points=points)
    mark = replace(mark, comment=comment, pending=bool(pending), answer=result.digests.get(name, ""))
    if mark != last or not last.change:
        mark = replace(mark, change=digest([answer_id, last.change, repr(mark)]))
    return Answer(answer_id, cell, name, student, most, auto, extra, comment_id, result, mark)


def history(db: sqlite3.Connection, answer_id: str, limit: int = -1) -> list[Entry]:
    """The latest first."""
    query = f"SELECT {_FIELDS} FROM linlab_mark WHERE grade_id = ? ORDER BY id DESC LIMIT ?"
    return [
        Entry(
            change, marker, time, tuple(json.loads(items)), adjustment, points, comment, bool(waits), answer
        )
        for change, marker, time, items, adjustment, points, comment, waits, answer in db.execute(
            query, (answer_id, limit)
        )
    ]


def total(rubric: Sequence[RubricItem], items: Sequence[str], adjustment: float | None) -> float | None:
    if not items and adjustment is None:
        return None
    return round(sum(item.points for item in rubric if item.id in items) + (adjustment or 0.0), 4) + 0.0


def require_in_range(points: float | None, max_points: float) -> None:
    if points is not None and not 0 <= points <= max_points:
        raise Refused(f"A mark of {points:g} is out of range. It must be from 0 to {max_points:g}.")


def give_mark(
    db: sqlite3.Connection,
    answer: Answer,
    rubric: Sequence[RubricItem],
    wanted: Entry,
    comment_only: bool = False,
) -> None:
    """Store the change, marker, items, adjustment and comment of `wanted`. Call it inside a transaction."""
    if len(wanted.comment) > MAX_COMMENT:
        raise Refused(f"A comment can have {MAX_COMMENT} characters at most.")
    if comment_only:  # which neither confirms the mark nor takes it over
        entry = replace(answer.mark, change=wanted.change, comment=wanted.comment)
    else:
        if set(wanted.items) - {item.id for item in rubric}:
            raise Clash("An item of this mark has been removed from the rubric.")
        points = total(rubric, wanted.items, wanted.adjustment)
        require_in_range(points, answer.max_points)
        entry = replace(
            wanted,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            points=points,
            pending=points is None and answer.auto is None,
            answer=answer.mark.answer,
        )
    if history(db, answer.id, 1) != [answer.mark]:
        _log(db, answer.id, answer.mark)  # for the record, and for an undo
    _log(db, answer.id, entry)
    _apply(db, answer, entry)


def changed_by(db: sqlite3.Connection, change: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT grade_id FROM linlab_mark WHERE change = ?", (change,))]


def undo_mark(db: sqlite3.Connection, answer: Answer, rubric: Sequence[RubricItem], change: str) -> None:
    """Bring back the mark from before `change`, with its marker. Call it inside a transaction."""
    entries = history(db, answer.id, 2)
    if answer.mark.change != change or len(entries) < 2:
        raise Clash("This cannot be undone, as the mark or the answer has changed since.")
    before = entries[1]
    if before.items:  # whose points may have changed
        before = replace(before, points=total(rubric, before.items, before.adjustment))
        require_in_range(before.points, answer.max_points)
    db.execute(
        "DELETE FROM linlab_mark WHERE id IN (SELECT id FROM linlab_mark WHERE grade_id = ? "
        "ORDER BY id DESC LIMIT 2)",
        (answer.id,),
    )
    _log(db, answer.id, before)
    _apply(db, answer, before)


def _log(db: sqlite3.Connection, answer_id: str, entry: Entry) -> None:
    db.execute(
        f"INSERT INTO linlab_mark (grade_id, {_FIELDS}) VALUES (:id, :{_FIELDS.replace(', ', ', :')})",
        vars(entry) | {"id": answer_id, "items": json.dumps(entry.items)},
    )


def replace_history(db: sqlite3.Connection, answer_id: str, entries: Sequence[Entry]) -> None:
    db.execute("DELETE FROM linlab_mark WHERE grade_id = ?", (answer_id,))
    for entry in reversed(entries):
        _log(db, answer_id, entry)


def _apply(db: sqlite3.Connection, answer: Answer, entry: Entry) -> None:
    for partner in sharing_with(db, answer.id):  # the database itself copies the mark and the comment
        replace_history(db, partner, history(db, answer.id))
    db.execute(
        "UPDATE grade SET manual_score = ?, needs_manual_grade = ? WHERE id = ?",
        (entry.points, entry.pending, answer.id),
    )
    db.execute(
        "UPDATE comment SET manual_comment = ? WHERE id = ?", (entry.comment or None, answer.comment_id)
    )
