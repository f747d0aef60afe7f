"""Marking a team once.

Each member has their own rows in nbgrader's tables, and the database copies a mark or a comment to the other
members' rows, whichever program wrote it. A number in the box for extra credit, even 0, stops the
copying from that row, so that one member can be given other points.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_PARTNERS_NOTEBOOKS = """(SELECT theirs.id FROM submitted_notebook n
    CROSS JOIN submitted_assignment s ON s.id = n.assignment_id
    CROSS JOIN assignment a ON a.id = s.assignment_id
    CROSS JOIN linlab_team me ON me.assignment = a.name AND me.student = s.student_id AND me.sharing
    CROSS JOIN linlab_team p ON p.assignment = a.name AND p.team = me.team AND p.student != me.student
    CROSS JOIN submitted_assignment t ON t.assignment_id = a.id AND t.student_id = p.student
    CROSS JOIN submitted_notebook theirs ON theirs.assignment_id = t.id AND theirs.notebook_id = n.notebook_id
    WHERE n.id = NEW.notebook_id)"""
_IS_OWN_COMMENT = """EXISTS (SELECT 1 FROM grade g JOIN base_cell c ON c.id = g.cell_id
    WHERE g.notebook_id = {0}.notebook_id AND g.extra_credit NOT NULL
    AND (SELECT name FROM base_cell WHERE id = NEW.cell_id) IN (c.name, c.name || '-answer'))"""
_TRIGGERS = (
    f"""TRIGGER IF NOT EXISTS linlab_share_mark AFTER UPDATE OF manual_score, needs_manual_grade ON grade
        WHEN NEW.extra_credit IS NULL BEGIN
        UPDATE grade SET manual_score = NEW.manual_score, needs_manual_grade = NEW.needs_manual_grade
        WHERE cell_id = NEW.cell_id AND notebook_id IN {_PARTNERS_NOTEBOOKS}
        AND (extra_credit IS NULL OR manual_score IS OLD.manual_score); END""",
    f"""TRIGGER IF NOT EXISTS linlab_share_comment AFTER UPDATE OF manual_comment ON comment
        WHEN NOT {_IS_OWN_COMMENT.format("NEW")} BEGIN
        UPDATE comment SET manual_comment = NEW.manual_comment
        WHERE cell_id = NEW.cell_id AND notebook_id IN {_PARTNERS_NOTEBOOKS}
        AND (manual_comment IS OLD.manual_comment OR NOT {_IS_OWN_COMMENT.format("comment")}); END""",
)


class Membership(NamedTuple):
    team: str  # the id of its first member
    sender: str  # whose hand-in this student's rows are about; empty if the team has none


def memberships(db: sqlite3.Connection, assignment: str) -> dict[str, Membership]:
    query = "SELECT student, team, sender FROM linlab_team WHERE assignment = ?"
    return {student: Membership(team, sender) for student, team, sender in db.execute(query, (assignment,))}


def store_memberships(db: sqlite3.Connection, assignment: str, members: dict[str, Membership]) -> None:
    """Call it inside a transaction."""
    for trigger in _TRIGGERS:  # a course that has no teams goes without them
        db.execute(f"CREATE {trigger}")
    db.execute("DELETE FROM linlab_team WHERE assignment = ?", (assignment,))
    db.executemany(
        "INSERT INTO linlab_team (assignment, student, team, sender) VALUES (?, ?, ?, ?)",
        [(assignment, student, *own) for student, own in sorted(members.items())],
    )


@contextmanager
def unshared(db: sqlite3.Connection, assignment: str, students: Iterable[str]) -> Iterator[None]:
    """For a writer that sets every member's rows itself. Call it inside a transaction."""
    update = "UPDATE linlab_team SET sharing = {} WHERE assignment = ? AND student = ?"
    rows = [(assignment, student) for student in students]
    db.executemany(update.format(0), rows)
    yield
    db.executemany(update.format(1), rows)


def sharing_with(db: sqlite3.Connection, grade: str) -> list[str]:
    """The other members' grades that a new mark in this one would reach."""
    query = f"""SELECT g.id FROM grade NEW JOIN grade g ON g.cell_id = NEW.cell_id
        AND g.notebook_id IN {_PARTNERS_NOTEBOOKS} WHERE NEW.id = ? AND NEW.extra_credit IS NULL
        AND (g.extra_credit IS NULL OR g.manual_score IS NEW.manual_score)"""
    return [row[0] for row in db.execute(query, (grade,))]
