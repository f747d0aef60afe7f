"""`linlab grade`: bringing the gradebook up to date with `submitted/`. It can be killed at any point."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.batch.worker import Outcome
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.core.result import Result
from autograder.core.times import as_nbgrader_writes
from autograder.course.layout import Course
from autograder.course.master import dump_notebook
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import back_up, connect, one_run_at_a_time, transaction
from autograder.gradebook.results import Stamp, have_grades, load_result, stamps, store_result, store_times
from autograder.gradebook.submission import find_submission
from autograder.intake.handin import TIMESTAMP
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.annotate import markdown_cell

COMMIT_SECONDS = 1.0
Runner = Callable[[list[str]], Iterable[Outcome]]  # grades these students, in any order


@dataclass(frozen=True)
class ScoreChange:
    """Of automatic points. None stands for a hand-in that is new, or unreadable."""

    student: str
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
    students = course.students_who_submitted(course.require(assignment))
    if student is not None and student not in students:
        raise LinlabError(f"There is no submitted/{student}/{assignment}/. Check the id, or collect first.")
    students = students if student is None else [student]
    with one_run_at_a_time(course, assignment), connect(course) as db:
        rules, known = open_assignment(course, assignment).fingerprint(), stamps(db, assignment)
        due, times, outcome = [], {}, RunSummary()
        for name in students:
            try:
                work = find_submission(course, assignment, name)
            except OSError as error:
                outcome.faults[name] = str(error)
                continue
            times[name] = work.time
            outcome.set_aside += [name] * any(not hold.blocks for hold in work.holds)
            is_current = name in known and not known[name].staleness(Stamp(work.hand_in.digest, rules))
            if is_current and course.autograded(name, assignment).is_dir():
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
                    outcome.changes.append(ScoreChange(done.student, before, _points(done.graded.result)))
                else:
                    outcome.faults[done.student] = done.fault
            if not dry_run:
                store(course, db, assignment, group, rules)
        if not dry_run:
            with transaction(db):
                store_times(db, assignment, times)
    outcome.changes.sort(key=lambda change: change.student)
    return outcome


def store(course: Course, db: sqlite3.Connection, assignment: str, group: list[Outcome], rules: str) -> None:
    """Notebooks go first: a stored result promises that its notebook is there."""
    graded = [(done, done.graded) for done in group if done.graded]
    for done, work in graded:
        folder = course.autograded(done.student, assignment)
        folder.mkdir(parents=True, exist_ok=True)
        notebooks = work.notebooks or _notices(course, work.result)
        for old in [*folder.glob("*.ipynb"), *folder.glob(".*.tmp")]:  # a kill can leave a draft
            if old.name not in notebooks:
                old.unlink()
        for name, text in notebooks.items():
            write_file(folder / name, text)
        if time_ := find_submission(course, assignment, done.student).time:
            write_file(folder / TIMESTAMP, as_nbgrader_writes(time_))
    with transaction(db):
        for done, work in graded:
            store_result(db, done.student, work.result, Stamp(done.hand_in, rules))


def _notices(course: Course, result: Result) -> dict[str, str]:
    """Formgrader lists no hand-in that lacks a notebook, so an unreadable one gets one that says why."""
    text = f"This hand-in is unreadable, so it has no grade: {result.reason}."
    cell = {"cell_type": "markdown", "metadata": {}} | markdown_cell(text, {})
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
