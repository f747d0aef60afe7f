"""grade, accept and score."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.console import (
    Jobs,
    OneAssignment,
    here,
    say,
    show_table,
    this_term,
    warn,
    warn_if_public,
    with_progress,
)
from autograder.core.errors import LinlabError

if TYPE_CHECKING:
    from autograder.batch.run import RunSummary, ScoreChange
    from autograder.batch.worker import Outcome
    from autograder.core.result import Result

NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run students' code unconfined.")]


def grade(
    assignment: OneAssignment,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this dask.distributed cluster.")
    ] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Only this student.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change; store nothing.")
    ] = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Grade the hand-ins that are new or out of date."""
    from autograder.batch.run import grade_class

    course = this_term()
    if scheduler is not None and jobs:
        raise LinlabError("A cluster's workers decide how many jobs run. Leave out --jobs or --scheduler.")

    def runner(students: list[str]) -> Iterator["Outcome"]:
        from autograder.batch.cluster import grade_on_cluster
        from autograder.batch.local import grade_here
        from autograder.batch.plan import make_plan
        from autograder.core.processes import usable_cores

        if not dry_run:
            warn_if_public(course)
        plan = make_plan(course, assignment, confined=not no_sandbox)
        if scheduler is None:
            results = grade_here(plan, students, jobs or usable_cores())
        else:
            results = grade_on_cluster(plan, students, scheduler)
        return with_progress(results, len(students), "Grading")

    _show_outcome(assignment, grade_class(course, assignment, runner, student, dry_run), dry_run)


def accept(
    assignment: OneAssignment,
    students: Annotated[list[str] | None, typer.Argument(metavar="ID...", show_default=False)] = None,
    everyone: Annotated[bool, typer.Option("--all", help="All the held work of this assignment.")] = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Let held work count as it stands, and grade any new answers among it."""
    from autograder.gradebook.accept import accept

    if bool(students) == everyone:
        raise LinlabError("Name the students whose work to accept, or pass --all.")
    accepted = accept(this_term(), assignment, students or None)
    for verdict, holds in (("Accepted", accepted.ended), ("Still held", accepted.left)):
        for student, own in holds.items():
            say(f"{verdict}: {student}: {' '.join(str(hold.reason) for hold in own)}")
    if not (accepted.ended or accepted.left):
        say("None of that work is held.")
    if any(not hold.blocks for own in accepted.ended.values() for hold in own):
        grade(assignment, no_sandbox=no_sandbox)
    if accepted.left:
        raise LinlabError(
            "Correct a mark that is too high, or give the points above the maximum as extra credit. "
            "Settle a team with `linlab collect --groups CSV`."
        )


def _show_outcome(assignment: str, outcome: "RunSummary", dry_run: bool) -> None:
    moved = [c for c in outcome.changes if c.before != c.after and (dry_run or c.before is not None)]
    if moved:
        show_table(["Student", "Before", "After", "Change"], map(_row, moved))
    for before, after in sorted(outcome.new_totals):
        say(f"The automatic points are now out of {after:g}. They were out of {before:g}.")
    if outcome.backup:
        say(f"The gradebook was backed up to {outcome.backup}.")
    unreadable = sum(change.after is None for change in outcome.changes)
    if dry_run:
        say(f"{len(moved)} of {len(outcome.changes)} out-of-date scores would change. Nothing was stored.")
    elif outcome.changes or outcome.up_to_date:
        say(
            f"{assignment}: {len(outcome.changes) - unreadable} graded, {unreadable} unreadable, "
            f"{outcome.up_to_date} already up to date. See `linlab status {assignment}`."
        )
    elif not outcome.faults:
        say(f"Nobody has handed in {assignment} yet. See `linlab collect --help`.")
    if outcome.set_aside:
        say(f"Held, as they came after the feedback: the new answers of {', '.join(outcome.set_aside)}.")
    by_fault: dict[str, list[str]] = {}
    for student, fault in sorted(outcome.faults.items()):
        by_fault.setdefault(fault, []).append(student)
    for fault, students in by_fault.items():
        more = f" and {len(students) - 10} more" if len(students) > 10 else ""
        warn(f"{', '.join(students[:10])}{more}: {fault}")
    if outcome.faults:
        raise LinlabError(
            f"{len(outcome.faults)} left ungraded by a fault of the grader, not of the students. "
            "Mend the cause above and run the command again."
        )


def _row(change: "ScoreChange") -> list[object]:
    before, after = change.before, change.after
    difference = "" if before is None or after is None else f"{round(after - before, 4):+g}"
    return [change.student, before, "unreadable" if after is None else after, difference]


def score(
    assignment: OneAssignment,
    files: Annotated[list[Path], typer.Argument(help="Notebooks or .py files.", show_default=False)],
    only: Annotated[str | None, typer.Option(metavar="EXERCISE", help="Only this exercise.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON list.")] = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Grade files, storing no grade."""
    from autograder.batch.score import score_files

    results = zip(files, score_files(here(), assignment, files, only, not no_sandbox), strict=True)
    if as_json:
        print(json.dumps([result.summary(str(file)) for file, result in results], indent=1))
    else:
        for file, result in results:
            _show_result(file, result)


def _show_result(file: Path, result: "Result") -> None:
    if result.status == "unreadable":
        say(f"{file} is unreadable: {result.reason}.")
        return
    say(f"{file}: {result.points:g} of {result.max_points:g} automatic points")
    show_table(
        ["Exercise", "Status", "Points", "Why"],
        ((e.name, e.status, f"{e.points:g}/{e.max_points:g}", e.message) for e in result.exercises),
    )
    for name, reason in result.held.items():
        say(f"Held: {name}: {reason}")
    for note in (*result.repairs, *result.stopped):
        say(f"Note: {note}")
