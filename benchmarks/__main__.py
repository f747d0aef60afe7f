"""Linlab, stock nbgrader and the floor side by side, then growth with the class, then start-up."""

import json
import pickle
import platform
import statistics
import tempfile
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.console import say, show_table
from autograder.core.processes import usable_cores
from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.gradebook.standing import standings
from benchmarks.classes import Submissions, make_class
from benchmarks.marking import show_marking
from benchmarks.measure import Cost, measure
from benchmarks.stock import grade_with_stock

ROOT = Path(__file__).parents[1]
STOCK_STUDENTS = 10


def main(
    assignments: Annotated[list[str] | None, typer.Argument()] = None,
    students: int = 200,
    large: Annotated[
        int, typer.Option(help="The larger class, for the first assignment; 0 skips it.")
    ] = 2000,
) -> None:
    say(f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(prefix="linlab-benchmark-") as scratch:
        for number, name in enumerate(assignments or ["least_squares", "irls"]):
            course, submissions = make_class(Path(scratch, name), name, students)
            term = run_term(course, name)
            compare(course, name, submissions, term["grade"])
            if number == 0:
                show_start_up(course, name)
            if number == 0 and large:
                show_growth(
                    term, students, run_term(make_class(Path(scratch, "large"), name, large)[0], name), large
                )
    if large:
        show_marking(students, large)


def run_term(course: Course, name: str) -> dict[str, Cost]:
    measure(course.root, "linlab", "roster", "roster.csv")
    costs = {"collect": measure(course.root, "linlab", "collect", name, "download.zip")}
    return costs | {
        step: measure(course.root, "linlab", step, name) for step in ("grade", "feedback", "report", "export")
    }


def compare(course: Course, name: str, submissions: Submissions, ours: Cost) -> None:
    again = measure(course.root, "linlab", "grade", name)
    few = dict(islice(submissions.items(), STOCK_STUDENTS))
    others = [
        (
            label,
            few,
            *grade_with_stock(course.root.with_name(f"{name}-{figures}"), course, name, few, figures),
        )
        for label, figures in (("stock nbgrader", True), ("stock, figure cells removed", False))
    ]
    others.append(("floor", submissions, *grade_on_the_floor(course, name, submissions)))
    passes, n = passed_unaided(course, name), len(submissions)
    rows, disputes = [], set()
    for label, graded, cost, theirs in [("Linlab", submissions, ours, passes), *others]:
        wall, cpu = cost.wall / len(graded), cost.cpu / len(graded)
        ratios = f"{wall * n / ours.wall:.2f}", f"{cpu * n / ours.cpu:.2f}"
        rows.append([label, len(graded), f"{wall:.3f}", f"{cpu:.3f}", f"{cost.peak_mb:.0f}", *ratios])
        disputes |= {(label, *pair) for pair in theirs ^ {pair for pair in passes if pair[0] in graded}}
    say(f"\n{name}")
    show_table(["Grader", "Graded", "Wall s each", "CPU s each", "Peak MB", "Wall ratio", "CPU ratio"], rows)
    say(f"Again with nothing changed: {again.wall:.2f} s, against {ours.wall:.1f} s")
    total = sum(map(len, submissions.values()))
    say(f"{len(passes)} of {total} exercises pass; the graders disagree on {sorted(disputes) or 'none'}")
    if disputes:
        raise typer.Exit(1)


def grade_on_the_floor(
    course: Course, name: str, submissions: Submissions
) -> tuple[Cost, set[tuple[str, str]]]:
    (task := course.root / "floor.pickle").write_bytes(pickle.dumps((course, name, submissions)))
    run = measure(ROOT, "python", "-m", "benchmarks.floor", task)
    loop = json.loads(run.output)
    return Cost(loop["wall"], loop["cpu"], run.peak_mb, ""), set(map(tuple, loop["passes"]))


def passed_unaided(course: Course, name: str) -> set[tuple[str, str]]:
    """The other graders give no follow-through marks, so those do not count as passes here."""
    with connect(course) as db:
        return {
            (standing.student.id, exercise.name)
            for standing in standings(course, db, name)
            if standing.result
            for exercise in standing.result.exercises
            if exercise.status == "passed" and not exercise.replaced
        }


def show_start_up(course: Course, name: str) -> None:
    solved = f"solutions/{name}/{name}.ipynb"
    say()
    for program, *arguments in (
        ("nbgrader", "--help"),
        ("linlab", "--help"),
        ("linlab", "score", name, solved),
    ):
        wall = statistics.median(measure(course.root, program, *arguments).wall for _ in range(3))
        say(f"{program} {arguments[0]}: {wall:.2f} s")


def show_growth(small: dict[str, Cost], few: int, large: dict[str, Cost], many: int) -> None:
    rows = []
    for step, cost in large.items():
        before, after = 1000 * small[step].wall / few, 1000 * cost.wall / many
        rows.append([step, f"{before:.1f}", f"{after:.1f}", f"{after / before:.2f}", f"{cost.peak_mb:.0f}"])
    say()
    show_table(["Command", f"ms each at {few}", f"ms each at {many}", "Ratio", f"Peak MB at {many}"], rows)


if __name__ == "__main__":
    typer.run(main)
