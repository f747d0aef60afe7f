"""`linlab grade`: bringing the gradebook up to date with `submitted/`. It can be killed at any point."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from autograder.batch.worker import Done
from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.files import write_file
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import back_up, connect, transaction
from autograder.gradebook.results import Stamp, have_grades, load_result, stamps, store_result, store_times
from autograder.grader.plan import grading_digest
from autograder.intake.handin import TIMESTAMP, handed_in_at, read_folder
from autograder.result import Result

COMMIT_SECONDS = 1.0
Runner = Callable[[list[str]], Iterable[Done]]  # grades these students, in any order


@dataclass(frozen=True)
class Change:
    """Of automatic points. None stands for a hand-in that is new, or unreadable."""

    student: str
    before: float | None
    after: float | None


@dataclass
class Outcome:
    up_to_date: int = 0
    changes: list[Change] = field(default_factory=list)  # one for each hand-in that was graded
    faults: dict[str, str] = field(default_factory=dict)
    backup: Path | None = None


def grade_class(
    course: Course, assignment: str, runner: Runner, student: str | None = None, dry_run: bool = False
) -> Outcome:
    students = course.students_who_submitted(course.require(assignment))
    if student is not None and student not in students:
        raise LinlabError(f"There is no submitted/{student}/{assignment}/. Check the id, or collect first.")
    students = students if student is None else [student]
    with one_run_at_a_time(course, assignment), connect(course) as db:
        rules, known = grading_digest(course, assignment), stamps(db, assignment)
        due = [s for s in students if not _is_current(course, assignment, s, known.get(s), rules)]
        outcome = Outcome(up_to_date=len(students) - len(due))
        if not dry_run:
            outcome.backup = back_up(course, db) if have_grades(db, assignment) & set(due) else None
            record_assignment(course, db, assignment)
        for group in _in_groups(runner(due) if due else ()):
            for done in group:
                if done.graded:
                    before = _points(load_result(db, assignment, done.student))
                    outcome.changes.append(Change(done.student, before, _points(done.graded.result)))
                else:
                    outcome.faults[done.student] = done.fault
            if not dry_run:
                store(course, db, assignment, group, rules)
        if not dry_run:
            with transaction(db):
                store_times(
                    db, assignment, {s: handed_in_at(course.submitted(s, assignment)) for s in students}
                )
    outcome.changes.sort(key=lambda change: change.student)
    return outcome


@contextmanager
def one_run_at_a_time(course: Course, assignment: str) -> Iterator[None]:
    """A second run waits, and then finds the work done. The system frees the lock of a killed one."""
    course.state.mkdir(mode=0o700, exist_ok=True)
    with FileLock(course.state / f"{assignment}.lock"):
        yield


def store(course: Course, db: sqlite3.Connection, assignment: str, group: list[Done], rules: str) -> None:
    """Notebooks go first: a stored result promises that its notebook is there."""
    graded = [(done, done.graded) for done in group if done.graded]
    for done, work in graded:
        folder = course.autograded(done.student, assignment)
        folder.mkdir(parents=True, exist_ok=True)
        for old in [*folder.glob("*.ipynb"), *folder.glob(".*.tmp")]:  # a kill can leave a draft
            if old.name not in work.notebooks:
                old.unlink()
        for name, text in work.notebooks.items():
            write_file(folder / name, text)
        if time_ := handed_in_at(course.submitted(done.student, assignment)):
            write_file(folder / TIMESTAMP, f"{time_:%Y-%m-%d %H:%M:%S.%f} UTC")
    with transaction(db):
        for done, work in graded:
            store_result(db, done.student, work.result, Stamp(done.hand_in, rules))


def _is_current(course: Course, assignment: str, student: str, stamp: Stamp | None, rules: str) -> bool:
    if not (stamp and stamp.graded_with == rules and course.autograded(student, assignment).is_dir()):
        return False
    try:
        return stamp.hand_in == read_folder(course.submitted(student, assignment)).digest
    except OSError:
        return False


def _points(result: Result | None) -> float | None:
    return result.points if result and result.status == "graded" else None


def _in_groups(results: Iterable[Done]) -> Iterator[list[Done]]:
    """A commit waits for the disk, so results share one."""
    group: list[Done] = []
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
