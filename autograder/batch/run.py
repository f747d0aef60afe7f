"""`linlab grade`: bringing the gradebook up to date with `submitted/`. It can be killed at any point."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.batch.worker import Outcome
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.core.result import Result
from autograder.core.times import as_nbgrader_writes
from autograder.course.layout import Course
from autograder.course.master import Json, dump_notebook
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import back_up, connect, one_run_at_a_time, transaction
from autograder.gradebook.results import Stamp, have_grades, load_result, stamps, store_result, store_times
from autograder.gradebook.shared_marks import unshared
from autograder.gradebook.submission import find_submission
from autograder.gradebook.team_marks import follow_the_work
from autograder.gradebook.teams import authors, load_teams
from autograder.intake.handin import TIMESTAMP
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.annotate import markdown_cell

COMMIT_SECONDS = 1.0
Runner = Callable[[list[str]], Iterable[Outcome]]  # grades these students, in any order


@dataclass(frozen=True)
class ScoreChange:
    """Of automatic points. None stands for a hand-in that is new, or unreadable."""

    student: str  # or the members of a team
    before: float | None
    after: float | None


@dataclass
class RunSummary:
    up_to_date: int = 0
    changes: list[ScoreChange] = field(default_factory=list)  # one for each hand-in that was graded
    faults: dict[str, str] = field(default_factory=dict)
    set_aside: list[str] = field(default_factory=list)  # whose new answers came after the feedback
    backup: Path | None = None
    new_totals: set[tuple[float, float]] = field(default_factory=set)  # of automatic points: before and after


def grade_class(
    course: Course, assignment: str, runner: Runner, student: str | None = None, dry_run: bool = False
) -> RunSummary:
    with one_run_at_a_time(course, course.require(assignment)), connect(course) as db:
        members = _by_first_member(course, assignment, student)
        if not dry_run:
            follow_the_work(course, db, assignment)  # an extension can make another member's hand-in count
        rules, known = open_assignment(course, assignment).fingerprint(), stamps(db, assignment)
        due, times, outcome = [], dict[str, datetime | None](), RunSummary()
        for name, own in members.items():
            try:
                work = find_submission(course, assignment, name)
            except OSError as error:
                outcome.faults[name] = str(error)
                continue
            if not work.sender:
                continue
            times |= dict.fromkeys(own, work.time)
            outcome.set_aside += own * any(not hold.blocks for hold in work.holds)
            now = Stamp(work.hand_in.digest, rules)
            if all(
                s in known and not known[s].staleness(now) and course.autograded(s, assignment).is_dir()
                for s in own
            ):
                outcome.up_to_date += 1
            else:
                due.append(name)
        if not dry_run:
            outcome.backup = back_up(course, db) if have_grades(db, assignment) & set(due) else None
            record_assignment(course, db, assignment)
        for group in _in_groups(runner(due) if due else ()):
            for done in group:
                if done.graded:
                    before = _points(earlier := load_result(db, assignment, done.student))
                    if earlier and earlier.max_points != done.graded.result.max_points:
                        outcome.new_totals.add((earlier.max_points, done.graded.result.max_points))
                    outcome.changes.append(
                        ScoreChange(", ".join(members[done.student]), before, _points(done.graded.result))
                    )
                else:
                    outcome.faults[done.student] = done.fault
            if not dry_run:
                store(course, db, assignment, group, rules)
        if not dry_run:
            with transaction(db):
                store_times(db, assignment, times)
    outcome.changes.sort(key=lambda change: change.student)
    return outcome


def _by_first_member(course: Course, assignment: str, only: str | None) -> dict[str, list[str]]:
    """A team's work is graded once, in the name of its first member. Anyone else is alone in their list."""
    teams, everyone = load_teams(course, assignment), authors(course, assignment)
    if only is not None and teams.of(only).members[0] not in everyone:
        raise LinlabError(f"There is no submitted/{only}/{assignment}/. Check the id, or collect first.")
    return {team.members[0]: [*team.members] for team in map(teams.of, everyone if only is None else [only])}


def store(course: Course, db: sqlite3.Connection, assignment: str, group: list[Outcome], rules: str) -> None:
    """Notebooks go first: a stored result promises that its notebook is there."""
    teams = load_teams(course, assignment)
    graded = [(s, done, done.graded) for done in group if done.graded for s in teams.of(done.student).members]
    for student, _, work in graded:
        folder = course.autograded(student, assignment)
        folder.mkdir(parents=True, exist_ok=True)
        notebooks = work.notebooks or _notices(course, work.result)
        for old in [*folder.glob("*.ipynb"), *folder.glob(".*.tmp")]:  # a kill can leave a draft
            if old.name not in notebooks:
                old.unlink()
        for name, text in notebooks.items():
            write_file(folder / name, text)
        if time_ := find_submission(course, assignment, student).time:
            write_file(folder / TIMESTAMP, as_nbgrader_writes(time_))
    with transaction(db), unshared(db, assignment, (student for student, *_ in graded)):
        for student, done, work in graded:
            store_result(db, student, work.result, Stamp(done.hand_in, rules))


def _notices(course: Course, result: Result) -> dict[str, str]:
    """Formgrader lists no hand-in that lacks a notebook, so an unreadable one gets one that says why."""
    text = f"This hand-in is unreadable, so it has no grade: {result.reason}."
    cell: Json = markdown_cell(text, {}) | {"metadata": {}}
    notice = dump_notebook({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    return {path.name: notice for path in course.released(result.assignment).glob("*.ipynb")}


def _points(result: Result | None) -> float | None:
    return result.points if result and result.status == "graded" else None


def _in_groups(results: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    """A commit waits for the disk, so results share one."""
    group: list[Outcome] = []
    due = time.monotonic() + COMMIT_SECONDS
    try:
        for done in results:
            group.append(done)
            if time.monotonic() > due:
                yield group
                group, due = [], time.monotonic() + COMMIT_SECONDS
    except (Exception, KeyboardInterrupt):
        yield group  # what was graded before the failure is kept
        raise
    if group:
        yield group
