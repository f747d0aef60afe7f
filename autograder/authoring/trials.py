"""Putting the course's own right, lazy and mistaken answers through the real grader, on one seed."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.authoring.lazy import Kind, lazy_answers
from autograder.authoring.quiz_trials import quiz_trials
from autograder.course.layout import Course
from autograder.course.master import Master, load_master
from autograder.errors import LinlabError
from autograder.grader.diagnosis.catalogue import read_catalogue
from autograder.grader.hidden.examples import Source, draw, examples_for
from autograder.grader.judge import Judge, Judged
from autograder.grader.kinds import open_grader
from autograder.grader.plan import Plan, start_server
from autograder.grader.rubric import Rubric
from autograder.grader.session import Program
from autograder.intake.graft import Code
from autograder.quiz.questions import Question, load_questions
from autograder.sandbox.libraries import require_installed

CPU_HEADROOM = 4  # a right answer must fit the limit on a machine this many times slower


@dataclass(frozen=True)
class Trial:
    assignment: str
    exercise: str
    seed: int
    kind: Kind
    name: str
    breach: str = ""
    tests: tuple[str, ...] = ()
    caught_by: tuple[str, ...] = ()
    cpu_seconds: float = 0.0


def run_trials(course: Course, assignment: str, seed: int, only: str | None, confined: bool) -> list[Trial]:
    """Seed 0 is the course's own."""
    master, folder = load_master(course, assignment), course.private(assignment)
    if only and only not in master.exercises:
        raise LinlabError(f"There is no exercise {only!r}. Choose from: {', '.join(master.exercises)}.")
    if questions := [
        question for question in load_questions(course, assignment) if only in (None, question.id)
    ]:
        return [] if seed else _quiz(course, master, questions, confined)  # no seed changes a quiz
    trials = []
    require_installed(course.settings.libraries)
    with start_server(course, assignment, confined) as server:
        other = Source(folder, f"{course.settings.seed} {seed}", spares=0)
        judge = Judge(course, master, draw(other) if seed else examples_for(course, assignment), server)
        for name, rubric in judge.rubrics.items():
            for kind, label, cells in _answers(master, rubric) if only in (None, name) else ():
                program = Program([Code(label, text) for text in cells])
                judged = judge.judge_alone(program, name, diagnose=kind == "mistake")
                breach = _breach(kind, label, judged, course.settings.limits.cpu_seconds)
                tests = tuple(test.id for test in rubric.tests)
                caught = tuple(test for test, failure in judged.attempt.failures.items() if failure)
                trial = Trial(
                    assignment, name, seed, kind, label, breach, tests, caught, judged.attempt.cpu_seconds
                )
                trials.append(trial)
    return trials


def _quiz(course: Course, master: Master, questions: list[Question], confined: bool) -> list[Trial]:
    with start_server(course, master.name, confined) as server:
        grader = open_grader(Plan(course, master.name, confined), server)
        return [
            Trial(master.name, name, 0, typed.kind, typed.text, breach)
            for name, typed, breach in quiz_trials(master, questions, grader)
        ]


def _answers(master: Master, rubric: Rubric) -> Iterator[tuple[Kind, str, list[str]]]:
    name, model = rubric.exercise.name, master.model_solution()
    yield "right", "the model solution", model
    for variant in read_catalogue(rubric.folder / "alternatives.py", master, rubric.model).of(name):
        yield "right", variant.name, [*model, variant.source]
    cells = master.having("given", "answer")
    yield "lazy", "the stub", [cell.text if cell.name == name else cell.solution for cell in cells]
    for label, source in lazy_answers(rubric.exercise, rubric.model).items():
        yield "lazy", label, [*model, source]
    for variant in rubric.mistakes.of(name):
        yield "mistake", variant.name, [*model, variant.source]


def _breach(kind: Kind, label: str, judged: Judged, cpu_limit: float) -> str:
    result = judged.result
    if kind == "right" and result.status != "passed":
        return f"is right, but is marked down: {result.message}"
    if kind == "right" and judged.attempt.cpu_seconds * CPU_HEADROOM > cpu_limit:
        return (
            f"is right, but needs {judged.attempt.cpu_seconds:.1f} s of {cpu_limit:g} s. Use smaller inputs."
        )
    if kind == "lazy" and result.points:
        passed = [test for test, failure in judged.attempt.failures.items() if not failure]
        return f"earns {result.points:g} points, by passing {', '.join(passed)}."
    if kind == "mistake" and result.status == "passed":
        return "is wrong, but earns full marks."
    if kind == "mistake" and result.mistake != label:
        return f"is not told apart: it is diagnosed as {result.mistake or 'nothing'} ({result.message})"
    return ""
