"""Putting the course's own right, lazy and mistaken answers through the real grader, on one seed."""

from collections.abc import Iterator

from autograder.core.messages import verbatim
from autograder.course.layout import Course
from autograder.course.master import Master, model_answers
from autograder.intake.graft import Code
from autograder.kinds.lesson.catalogue import model_namespace, read_catalogue
from autograder.kinds.lesson.examples import draw, examples_for
from autograder.kinds.lesson.exercise import ExerciseTests
from autograder.kinds.lesson.judge import Judge, Judged
from autograder.kinds.lesson.lazy import lazy_answers
from autograder.kinds.lesson.lookup import lookup
from autograder.kinds.lesson.pasting import unshown
from autograder.kinds.lesson.rehearsal import Rehearsal
from autograder.kinds.protocol import AnswerKind, Answers, Trial, require_exercise
from autograder.kinds.shared.bundle import unpacked
from autograder.kinds.shared.program import Program
from autograder.practice.tutor import LESSON, Tutor
from autograder.sandbox.client import ForkServer

CPU_HEADROOM = 4  # a right answer must fit the limit on a machine this many times slower
SLIP_KEEPS = 0.4, 0.9  # the least and the most of an exercise's points


def run_trials(
    course: Course, master: Master, server: ForkServer, seed: int, only: str | None, helpers: str = ""
) -> list[Trial]:
    """With `helpers`, the cell that carries the checks, an answer looks up its practice results.

    On the course's own seed, each answer also meets the notebook's check, which no seed changes.
    """
    require_exercise(only, master.exercises)
    folder, other_seed = course.private(master.name), f"{course.settings.seed} {seed}"
    drawn = draw(folder, other_seed, spares=0) if seed else examples_for(course, master.name)
    judge = Judge(course, master, drawn, server)
    rehearsal = Rehearsal(master, helpers, course.released(master.name)) if helpers and not seed else None
    tutor = Tutor(files) if LESSON in (files := unpacked(helpers)) else None
    trials = []
    for name, suite in judge.suites.items():
        for kind, label, cells in _answers(master, suite, tutor) if only in (None, name) else ():
            program = Program([Code(verbatim(label), text) for text in cells])
            judged = judge.judge_alone(program, name, diagnose=kind == "mistake")
            breach = _breach(kind, label, judged, course.settings.limits.cpu_seconds)
            if any(variant.slip and variant.name == label for variant in suite.mistakes.of(name)):
                breach = breach or _unfair_to_a_slip(judged)
            if kind == "mistake" and not breach:
                breach = unshown(judged.result, program, suite, master, server)
            tests, cpu = tuple(test.id for test in suite.tests), judged.attempt.cpu_seconds
            caught = tuple(test for test, failure in judged.attempt.failures.items() if failure)
            trial = Trial(master.name, name, seed, kind, label, breach, tests, caught, cpu)
            trials.append(rehearsal.judge(trial, cells) if rehearsal and kind != "lazy" else trial)
    return trials


def catalogued_answers(course: Course, master: Master) -> Iterator[tuple[str, Answers]]:
    model, folder = model_namespace(master, course.source(master.name)), course.private(master.name)
    right, wrong = (
        read_catalogue(folder / f"{file}.py", master, model) for file in ("alternatives", "mistakes")
    )
    for name, solution in model_answers(master).items():
        endless = f"def {name}(*args, **kwargs):\n    while args:\n        pass"
        others = [variant.source for variant in right.of(name)]
        yield name, Answers([solution, *others], [variant.source for variant in wrong.of(name)], endless)


def _answers(
    master: Master, suite: ExerciseTests, tutor: Tutor | None
) -> Iterator[tuple[AnswerKind, str, list[str]]]:
    name, model = suite.exercise.name, master.model_solution()
    yield "right", "the model solution", model
    for variant in read_catalogue(suite.folder / "alternatives.py", master, suite.model).of(name):
        yield "right", variant.name, [*model, variant.source]
    cells = master.having("given", "answer")
    yield "lazy", "the stub", [cell.text if cell.name == name else cell.solution for cell in cells]
    for label, source in lazy_answers(suite.exercise, suite.model).items():
        yield "lazy", label, [*model, source]
    if learnt := lookup(name, tutor.records(name).cases if tutor and tutor.knows(name) else []):
        yield "lazy", "looks up the practice results", [*model, learnt]
    for variant in suite.mistakes.of(name):
        yield "mistake", variant.name, [*model, variant.source]


def _breach(kind: AnswerKind, label: str, judged: Judged, cpu_limit: float) -> str:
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
    if kind == "mistake" and result.mistakes != [label]:
        named = " and ".join(result.mistakes) or "nothing"
        return f"is not told apart: it is diagnosed as {named} ({result.message})"
    return ""


def _unfair_to_a_slip(judged: Judged) -> str:
    (least, most), result = SLIP_KEEPS, judged.result
    if not result.max_points or least <= (share := round(result.points / result.max_points, 6)) <= most:
        return ""
    failed = ", ".join(test for test, failure in judged.attempt.failures.items() if failure)
    return (
        f"is a slip, but keeps {share:.0%} of the points, not {least:.0%} to {most:.0%}. It fails {failed}."
    )
