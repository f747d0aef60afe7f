"""demo."""

import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.console import LanguageOption, confine_if_possible, say, show_table, with_progress

if TYPE_CHECKING:
    from autograder.core.result import Result

NAMED = 3  # exercises in a row of the table


def demo(
    assignment: Annotated[str | None, typer.Argument(help="The course's first, if left out.")] = None,
    folder: Annotated[
        Path | None, typer.Option("--dir", metavar="DIR", help="A new or empty folder for the course.")
    ] = None,
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The size of the class.")] = 12,
    language: LanguageOption = "en",
) -> None:
    """Run a whole term with a simulated class, in a scratch course."""
    from autograder.authoring.init import bundled_assignment, create_course
    from autograder.demo.term import run_term

    name = bundled_assignment(assignment)
    only = None if language == "en" else [name]  # each translated notebook has to be built
    course = create_course(folder or Path(tempfile.mkdtemp(prefix="linlab-demo-")), only, language=language)
    say(f"A simulated class of {students} takes {name}, in {course.root}\n")
    progress = partial(with_progress, doing="Grading")
    term = run_term(course, name, students, confine_if_possible(), lambda step: say(f"  {step}"), progress)
    say()
    show_table(
        ["Student", "Handed in", "Automatic", "The grader found"],
        (
            (
                standing.student.name,
                ", with ".join([person.hands_in, *(p.name for p in standing.partners)]),
                *_findings(standing.result),
            )
            for person, standing in term.people
        ),
    )
    results = {standing.student.id: standing.result for _, standing in term.people if standing.result}
    busiest = max(results, key=lambda student: sum(e.status == "failed" for e in results[student].exercises))
    say(f"\nA student's feedback:  {term.pages[busiest].as_uri()}")
    say(f"The class report:      {term.report.as_uri()}")
    say(f"The grades:            {term.grades}")
    say(f"The course stays in {course.root}. Try `linlab status {name}` there.")


def _findings(result: "Result | None") -> tuple[str, str]:
    if result is None or result.status == "unreadable":
        return "", "unreadable" if result else "missing"
    lost = [
        f"{e.name}: {' and '.join(e.mistakes) or e.status}" for e in result.exercises if e.status != "passed"
    ]
    if all(exercise.status == "missing" for exercise in result.exercises):
        lost = ["nothing is written yet"]
    lost[NAMED:] = [f"and {len(lost) - NAMED} more"] if len(lost) > NAMED else []
    return f"{result.points:g} / {result.max_points:g}", "\n".join([*lost, *map(str, result.repairs[:1])])
