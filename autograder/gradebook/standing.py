"""Where each student stands on an assignment. The status, the pages and the export all read this."""

import contextlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeVar

from autograder.core.errors import LinlabError
from autograder.core.messages import NOTHING, Message
from autograder.core.result import Result
from autograder.course.deadlines import Deadline
from autograder.course.layout import Course
from autograder.course.rubric import RubricItem
from autograder.gradebook.assignments import cell_order, worths
from autograder.gradebook.holds import Hold, claim_hold, code_hold, mark_hold, two_teams_hold
from autograder.gradebook.marks import CURRENT_ENTRY
from autograder.gradebook.results import Stamp, load_result, stamps
from autograder.gradebook.rubrics import read_items
from autograder.gradebook.submission import find_submission
from autograder.gradebook.teams import Team, authors, load_teams
from autograder.kinds.open import open_assignment

# `ungraded`: there is a hand-in, but no stored result was made from it.
State = Literal["missing", "ungraded", "unreadable", "graded"]
_Value = TypeVar("_Value")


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
    rubric: tuple[RubricItem, ...] = ()
    ticked: tuple[RubricItem, ...] = ()
    adjustment: float | None = None  # to the points of the ticked items

    @property
    def missed(self) -> list[RubricItem]:
        """The items that would have earned the lost points, if the marker went by the rubric alone."""
        if (
            self.manual is None
            or self.pending
            or self.adjustment
            or not (self.ticked or self.adjustment == 0)
        ):
            return []
        lost = round(self.max_points - self.manual, 4)
        return [item for item in self.rubric if item not in self.ticked and 0 < item.points <= lost]

    @property
    def points(self) -> float:
        return round(((self.auto or 0.0) if self.manual is None else self.manual) + (self.extra or 0.0), 4)

    @property
    def is_unmarked(self) -> bool:
        return self.pending and self.auto is None and self.manual is None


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
    out_of_date: bool = False  # graded by other rules than today's
    holds: list[Hold] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on how the hand-in arrived
    team: Team | None = None  # of two or more
    partners: list[Student] = field(default_factory=list)
    is_claimed: bool = False  # the work is a classmate's, who names this student; its page is not theirs yet
    labels: dict[str, str] = field(default_factory=dict)  # what the notebook calls its written questions
    may_resubmit: bool = False  # for points, even after the feedback

    @property
    def is_final(self) -> bool:
        """Whether the score may be sent out. The status, the pages and every export ask this."""
        awaits_a_step = (
            self.state != "graded" or self.out_of_date or any(m.pending for m in self.marks.values())
        )
        return not awaits_a_step and not any(hold.blocks for hold in self.holds)

    @property
    def is_adjusted(self) -> bool:
        """Whether this member of a team has points or comments of their own."""
        return self.team is not None and any(mark.extra is not None for mark in self.marks.values())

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
    def lateness(self) -> Message:
        """One sentence; empty with no deadline or no hand-in."""
        return (
            self.deadline.describe(self.handed_in) if self.deadline and self.state != "missing" else NOTHING
        )

    @property
    def score(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)


def students(db: sqlite3.Connection) -> dict[str, Student]:
    rows = db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student")
    return {row[0]: Student(*row) for row in rows}


def standings(
    course: Course, db: sqlite3.Connection, assignment: str, only: Collection[str] | None = None
) -> Iterator[Standing]:
    """Everyone on the roster or with a hand-in, by id, one at a time so that memory stays flat."""
    known, graded = students(db), stamps(db, assignment)
    teams = load_teams(course, assignment)
    everyone = {*known, *authors(course, assignment), *teams.by_id, *teams.claims}.difference(teams.folders)
    most, order = max_points(db, assignment), cell_order(course, assignment)
    rules = open_assignment(course, assignment).fingerprint() if graded else ""
    labels = {}
    with contextlib.suppress(LinlabError):  # the status must still be shown while a master is being edited
        labels = open_assignment(course, assignment).outline().labels
    for student in sorted(everyone if only is None else everyone & set(only)):
        work, claim = find_submission(course, assignment, student), teams.claims.get(student)
        deadline, accepted, source = work.deadline, work.history.accepted, student
        if claim and claim.state == "open" and not work.sender:
            source = claim.senders[0]
            work = find_submission(course, assignment, source)
        stamp, team = graded.get(source), teams.of(student)
        # A grade outlives its folder, and so must its penalty.
        time = work.time if work.sender else _stored_time(db, assignment, source)
        stale = stamp and stamp.staleness(Stamp(work.hand_in.digest if work.sender else stamp.hand_in, rules))
        stamp = None if stale == "hand-in" else stamp
        result = load_result(db, assignment, source) if stamp else None
        comments = _comments(db, assignment, source)
        marks = _in_order(_marks(db, assignment, source, comments), order)
        holds = [*work.holds, *(_holds(result, marks, stamp.hand_in, labels) if stamp and result else ())]
        holds = [hold for hold in holds if hold.key not in work.history.accepted]
        notes = work.notes + (
            work.history.latest(course.settings.time_zone).remarks if work.history.receipts else []
        )
        if claim and claim.state == "overruled":
            notes.append(f"named as a partner by {', '.join(claim.senders)}, but the teams say otherwise")
        elif claim and ((hold := claim_hold(claim)).blocks or hold.key not in accepted):
            holds = [hold, *holds] if source == student else [hold]
        holds += [two_teams_hold(teams.in_two[student])] if student in teams.in_two else []
        partners = [known.get(other, Student(other)) for other in team.members if other != student]
        yield Standing(
            student=known.get(student, Student(student)),
            state=result.status if result else "ungraded" if work.sender else "missing",
            result=result,
            marks=marks,
            max_points=most,
            handed_in=time,
            deadline=deadline,
            remarks=_in_order({name: text for name, text in comments.items() if name not in marks}, order),
            may_resubmit=course.settings.late.after_feedback == "count",
            out_of_date=stale == "rules",
            holds=holds,
            notes=notes,
            team=team if partners else None,
            partners=partners,
            is_claimed=source != student,
            labels=labels,
        )


def once_for_each_team(everyone: Iterable[Standing]) -> Iterator[Standing]:
    """One member stands for a team: if there is one, a member who was given no points of their own."""
    seen: set[Team] = set()
    adjusted: dict[Team, Standing] = {}
    for standing in everyone:
        if (team := standing.team) in seen or standing.is_claimed:
            continue
        if team and standing.is_adjusted:
            adjusted.setdefault(team, standing)
            continue
        seen.update([team] if team else [])
        yield standing
    yield from (standing for team, standing in adjusted.items() if team not in seen)


def _holds(result: Result, marks: dict[str, Mark], hand_in: str, labels: dict[str, str]) -> Iterator[Hold]:
    unsure = result.held
    for name, mark in marks.items():
        if name in unsure and mark.manual is None and mark.max_points:
            yield code_hold(name, unsure[name], hand_in)
        if mark.manual is not None and round(mark.manual - mark.max_points, 4) > 0:
            yield mark_hold(name, labels.get(name, name), mark.manual, mark.max_points)


def _in_order(cells: dict[str, _Value], order: dict[str, int]) -> dict[str, _Value]:
    return {name: cells[name] for name in sorted(cells, key=lambda name: order.get(name, len(order)))}


def max_points(db: sqlite3.Connection, assignment: str) -> float:
    return float(sum(worths(db, assignment).values()))


def _stored_time(db: sqlite3.Connection, assignment: str, student: str) -> datetime | None:
    query = "SELECT timestamp FROM submissions WHERE assignment = ? AND student_id = ?"
    row = db.execute(query, (assignment, student)).fetchone()
    return datetime.fromisoformat(row[0]).replace(tzinfo=UTC) if row and row[0] else None


def _comments(db: sqlite3.Connection, assignment: str, student: str) -> dict[str, str]:
    query = "SELECT name, manual_comment FROM comments WHERE assignment = ? AND student_id = ? ORDER BY place"
    # Formgrader puts an exercise's comment box on its answer cell, and its points on its check cell.
    return {
        name.removesuffix("-answer"): text for name, text in db.execute(query, (assignment, student)) if text
    }


def _marks(
    db: sqlite3.Connection, assignment: str, student: str, comments: dict[str, str]
) -> dict[str, Mark]:
    rows = db.execute(
        f"""SELECT name, worth, auto_score, manual_score, extra_credit, needs_manual_grade, r.items, m.items,
            adjustment FROM grades g LEFT JOIN linlab_rubric r USING (cell_id) LEFT JOIN {CURRENT_ENTRY}
            WHERE assignment = ? AND student_id = ? ORDER BY place""",
        (assignment, student),
    )
    marks = {}
    for name, most, auto, manual, extra, pending, items, chosen, adjustment in rows:
        rubric, comment = tuple(read_items(items)), comments.get(name, "")
        ticked = tuple(item for item in rubric if item.id in json.loads(chosen or "[]"))
        marks[name] = Mark(
            most, auto, manual, extra, bool(pending and most), comment, rubric, ticked, adjustment
        )
    return marks
