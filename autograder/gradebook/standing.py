"""Where each student stands on an assignment. The status, the pages and the export all read this."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeVar

from autograder.course.deadlines import Deadline
from autograder.course.layout import Course
from autograder.gradebook.assignments import cell_order
from autograder.gradebook.results import CELL_NAME, load_result, stamps
from autograder.intake.handin import handed_in_at, read_folder
from autograder.result import Result

# `ungraded`: there is a hand-in, but no stored result was made from it.
State = Literal["missing", "ungraded", "unreadable", "graded"]
_Value = TypeVar("_Value")
_SUBMISSION = """FROM assignment a JOIN submitted_assignment s ON s.assignment_id = a.id
    JOIN submitted_notebook n ON n.assignment_id = s.id"""
_CHOSEN = "WHERE a.name = ? AND s.student_id = ?"


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.last_name])) or self.id


@dataclass(frozen=True)
class Mark:
    """One scored cell, as formgrader has it."""

    max_points: float
    auto: float | None
    manual: float | None
    extra: float | None
    pending: bool  # unmarked, or marked before the answer changed
    comment: str

    @property
    def points(self) -> float:
        return ((self.auto or 0.0) if self.manual is None else self.manual) + (self.extra or 0.0)


@dataclass(frozen=True)
class Standing:
    student: Student
    state: State
    result: Result | None
    marks: dict[str, Mark]
    max_points: float
    handed_in: datetime | None
    deadline: Deadline | None = None
    remarks: dict[str, str] = field(default_factory=dict)  # comments on cells that carry no points

    @property
    def earned(self) -> float | None:
        """Automatic and manual points, before any penalty; None unless the hand-in is graded."""
        return round(sum(mark.points for mark in self.marks.values()), 4) if self.state == "graded" else None

    @property
    def penalty(self) -> float:
        """The points that lateness costs, under the rules as they are now."""
        if not (self.deadline and self.handed_in and self.earned):
            return 0.0
        return round(max(0.0, self.earned) * self.deadline.percent_lost(self.handed_in) / 100, 4)

    @property
    def lateness(self) -> str:
        """One sentence; empty with no deadline or no hand-in."""
        return self.deadline.describe(self.handed_in) if self.deadline and self.state != "missing" else ""

    @property
    def score(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)


def students(db: sqlite3.Connection) -> dict[str, Student]:
    rows = db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student")
    return {row[0]: Student(*row) for row in rows}


def standings(course: Course, db: sqlite3.Connection, assignment: str) -> Iterator[Standing]:
    """Everyone on the roster or with a hand-in, by id, one at a time so that memory stays flat."""
    known, graded = students(db), stamps(db, assignment)
    submitted = set(course.students_who_submitted(assignment))
    most, order = max_points(db, assignment), cell_order(course, assignment)
    for student in sorted(submitted | set(known)):
        folder = course.submitted(student, assignment)
        stamp = graded.get(student)
        current = stamp and (student not in submitted or stamp.hand_in == read_folder(folder).digest)
        result = load_result(db, assignment, student) if current else None
        state: State = result.status if result else "ungraded" if student in submitted else "missing"
        comments = _comments(db, assignment, student)
        marks = _in_order(_marks(db, assignment, student, comments), order)
        remarks = _in_order({name: text for name, text in comments.items() if name not in marks}, order)
        # A grade outlives its folder, and so must its penalty.
        time = handed_in_at(folder) if student in submitted else _stored_time(db, assignment, student)
        deadline = course.settings.deadline(assignment, student)
        yield Standing(
            known.get(student, Student(student)), state, result, marks, most, time, deadline, remarks
        )


def _in_order(cells: dict[str, _Value], order: dict[str, int]) -> dict[str, _Value]:
    return {name: cells[name] for name in sorted(cells, key=lambda name: order.get(name, len(order)))}


def max_points(db: sqlite3.Connection, assignment: str) -> float:
    (total,) = db.execute(
        """SELECT total(coalesce(g.max_score, t.max_score)) FROM base_cell c
           JOIN notebook n ON n.id = c.notebook_id JOIN assignment a ON a.id = n.assignment_id
           LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id WHERE a.name = ?""",
        (assignment,),
    ).fetchone()
    return float(total)


def _stored_time(db: sqlite3.Connection, assignment: str, student: str) -> datetime | None:
    row = db.execute(
        """SELECT s.timestamp FROM submitted_assignment s JOIN assignment a ON a.id = s.assignment_id
           WHERE a.name = ? AND s.student_id = ?""",
        (assignment, student),
    ).fetchone()
    return datetime.fromisoformat(row[0]).replace(tzinfo=UTC) if row and row[0] else None


def _comments(db: sqlite3.Connection, assignment: str, student: str) -> dict[str, str]:
    rows = db.execute(
        f"""SELECT {CELL_NAME}, m.manual_comment {_SUBMISSION} JOIN comment m ON m.notebook_id = n.id
            JOIN base_cell c ON c.id = m.cell_id {_CHOSEN} AND m.manual_comment != '' ORDER BY c.rowid""",
        (assignment, student),
    )
    # Formgrader puts an exercise's comment box on its answer cell, and its points on its check cell.
    return {name.removesuffix("-answer"): text for name, text in rows}


def _marks(
    db: sqlite3.Connection, assignment: str, student: str, comments: dict[str, str]
) -> dict[str, Mark]:
    rows = db.execute(
        f"""SELECT {CELL_NAME}, coalesce(k.max_score, t.max_score), g.auto_score, g.manual_score,
            g.extra_credit, g.needs_manual_grade {_SUBMISSION} JOIN grade g ON g.notebook_id = n.id
            JOIN base_cell c ON c.id = g.cell_id LEFT JOIN grade_cells k ON k.id = c.id
            LEFT JOIN task_cells t ON t.id = c.id {_CHOSEN} ORDER BY c.rowid""",
        (assignment, student),
    )
    return {
        name: Mark(most, auto, manual, extra, bool(pending), comments.get(name, ""))
        for name, most, auto, manual, extra, pending in rows
    }
