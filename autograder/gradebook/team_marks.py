"""When a team changes, grades and marks follow the work that they were given to.

What a student's rows held before is set aside in the gradebook, and comes back if that work counts again.
"""

import shutil
import sqlite3
from collections import defaultdict
from typing import NamedTuple

from pydantic import BaseModel

from autograder.course.layout import Course
from autograder.gradebook.database import back_up, transaction
from autograder.gradebook.marks import Entry, history, replace_history
from autograder.gradebook.results import add_submission, have_grades, load_result
from autograder.gradebook.roster import remove_grades
from autograder.gradebook.rubrics import flag_if_repriced
from autograder.gradebook.shared_marks import Membership, memberships, store_memberships, unshared
from autograder.gradebook.submission import find_submission
from autograder.gradebook.teams import Team, load_teams

_KEEP = "INSERT OR REPLACE INTO linlab_earlier_marks VALUES (?, ?, ?, ?)"
_KEPT = "SELECT student, marks FROM linlab_earlier_marks WHERE assignment = ? AND sender = ? ORDER BY rowid"


class _Grade(NamedTuple):
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool


class _Comment(NamedTuple):
    auto_comment: str | None
    manual_comment: str | None


class _Marks(BaseModel):
    """One student's rows, by the name of the cell."""

    result: tuple[str, str, str] | None  # none if nbgrader alone has graded it
    digests: dict[str, str]
    grades: dict[str, _Grade]
    comments: dict[str, _Comment]
    histories: dict[str, list[Entry]] = {}

    def take(self, other: "_Marks", name: str) -> None:
        self.grades[name] = other.grades[name]
        self.histories[name] = other.histories.get(name, [])
        self.comments |= {n: other.comments[n] for n in (name, f"{name}-answer") if n in other.comments}


def follow_the_work(course: Course, db: sqlite3.Connection, assignment: str) -> None:
    """Bring the gradebook up to the stored teams, and to the hand-in that counts for each."""
    before, after, changed = memberships(db, assignment), dict[str, Membership](), []
    for team in load_teams(course, assignment).teams:
        now = Membership(team.members[0], _sender(course, assignment, team, before))
        after |= dict.fromkeys(team.members, now)
        changed += [(team, now.sender)] * any(before.get(member) != now for member in team.members)
    for student in sorted(before.keys() - after.keys()):
        has_work = before[student].sender == student or course.submitted(student, assignment).is_dir()
        changed.append((Team(members=(student,)), student if has_work else ""))
    if not changed:
        return
    was = {s: before[s].sender if s in before else s for team, _ in changed for s in team.members}
    moved = [s for team, sender in changed for s in team.members if was[s] != sender]
    if have_grades(db, assignment).intersection(moved):
        back_up(course, db)
    for student in moved:
        for folder in (course.autograded(student, assignment), course.feedback(student, assignment)):
            shutil.rmtree(folder, ignore_errors=True)  # they show work that is no longer this student's
    with transaction(db):
        store_memberships(db, assignment, after)
        with unshared(db, assignment, was):
            _move_marks(db, assignment, changed, was)
    for team, sender in changed:
        folders = {member: course.autograded(member, assignment) for member in team.members}
        if source := next((f for s, f in folders.items() if was[s] == sender and f.is_dir()), None):
            for folder in (folder for folder in folders.values() if not folder.exists()):
                shutil.copytree(source, folder)


def keep_for_team(db: sqlite3.Connection, assignment: str, student: str, sender: str) -> None:
    """Keep the student's marks for when the sender's work comes to count for a team."""
    if marks := _read(db, assignment, student):
        db.execute(_KEEP, (assignment, sender, sender, marks.model_dump_json()))


def _sender(course: Course, assignment: str, team: Team, before: dict[str, Membership]) -> str:
    if any(course.submitted(sender, assignment).is_dir() for sender in team.senders):
        return find_submission(course, assignment, team.members[0]).sender
    earlier = {before[member].sender for member in team.members if member in before}
    return min(earlier.intersection(team.senders), default="")  # a grade outlives its folder


def _move_marks(
    db: sqlite3.Connection, assignment: str, changed: list[tuple[Team, str]], was: dict[str, str]
) -> None:
    current = {student: marks for student in was if (marks := _read(db, assignment, student))}
    by_sender = defaultdict(list)
    for student, marks in current.items():
        by_sender[was[student]].append(marks)
        db.execute(_KEEP, (assignment, was[student], student, marks.model_dump_json()))
    for team, sender in changed:
        aside = {s: _Marks.model_validate_json(text) for s, text in db.execute(_KEPT, (assignment, sender))}
        # Of another member's hand-in, which this one replaces as a student's second replaces their first.
        earlier = {s: current[s] for s in team.members if s in current and was[s] in team.senders and sender}
        same_work = by_sender[sender] or [*aside.values()][-1:] or [*earlier.values()]
        shared = _shared(same_work, [*earlier.values()]) if same_work else None
        for member in team.members:
            own = earlier.get(member) or aside.get(member)
            if shared:
                _write(db, assignment, member, _with_own(shared, own))
            elif member in current:
                remove_grades(db, assignment, member)


def _shared(same_work: list[_Marks], earlier: list[_Marks]) -> _Marks:
    """The marks that are no member's own. One that was given to the same answer elsewhere counts too."""
    shared = same_work[0].model_copy(deep=True)
    for name in shared.grades:
        for other in [*same_work, *earlier]:
            ours, theirs = shared.grades[name], other.grades.get(name)
            if theirs and theirs.extra_credit is None and other.digests.get(name) == shared.digests.get(name):
                is_same_work = any(other is marks for marks in same_work)
                is_lacking = ours.manual_score is None and theirs.manual_score is not None
                if is_lacking or (is_same_work and ours.extra_credit is not None):
                    shared.take(other, name)
        shared.grades[name] = shared.grades[name]._replace(extra_credit=None)
    return shared


def _with_own(shared: _Marks, own: _Marks | None) -> _Marks:
    marks = shared.model_copy(deep=True)
    for name, grade in own.grades.items() if own else ():
        if own and grade.extra_credit is not None and name in shared.grades:
            marks.take(own, name)
            has_changed = own.digests.get(name) != shared.digests.get(name)
            marks.grades[name] = grade._replace(
                auto_score=shared.grades[name].auto_score,
                needs_manual_grade=grade.needs_manual_grade or has_changed,
            )
    return marks


def _rows(db: sqlite3.Connection, assignment: str, student: str, table: str) -> sqlite3.Cursor:
    columns = ", ".join((_Grade if table == "grade" else _Comment)._fields)
    query = f"SELECT id, name, {columns} FROM {table}s WHERE assignment = ? AND student_id = ?"
    return db.execute(query, (assignment, student))


def _read(db: sqlite3.Connection, assignment: str, student: str) -> _Marks | None:
    result = load_result(db, assignment, student)
    query = "SELECT hand_in, graded_with, result FROM linlab_result WHERE assignment = ? AND student = ?"
    marks = _Marks(
        result=db.execute(query, (assignment, student)).fetchone(),
        digests=result.digests if result else {},
        grades={name: _Grade(*row) for _, name, *row in _rows(db, assignment, student, "grade")},
        comments={name: _Comment(*row) for _, name, *row in _rows(db, assignment, student, "comment")},
        histories={name: history(db, row) for row, name, *_ in _rows(db, assignment, student, "grade")},
    )
    return marks if marks.grades else None


def _write(db: sqlite3.Connection, assignment: str, student: str, marks: _Marks) -> None:
    add_submission(db, assignment, student)
    db.execute("DELETE FROM linlab_result WHERE assignment = ? AND student = ?", (assignment, student))
    if marks.result:
        db.execute("INSERT INTO linlab_result VALUES (?, ?, ?, ?, ?)", (assignment, student, *marks.result))
    for table, values, blank in (
        ("grade", marks.grades, _Grade(None, None, None, True)),
        ("comment", marks.comments, _Comment(None, None)),
    ):
        db.executemany(
            f"UPDATE {table} SET {', '.join(f'{column} = ?' for column in blank._fields)} WHERE id = ?",
            [(*values.get(name, blank), row) for row, name, *_ in _rows(db, assignment, student, table)],
        )
    for row, name, *_ in _rows(db, assignment, student, "grade").fetchall():
        replace_history(db, row, marks.histories.get(name, []))
        flag_if_repriced(db, row)
