"""Judging a program exercise by exercise, so that one mistake costs once."""

import ast
import contextlib
import pickle
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from autograder.checks.calls import Call, Stopped
from autograder.checks.diagnose import Diagnosis
from autograder.checks.render import render_call
from autograder.core import chunks
from autograder.core.messages import NOTHING, Message
from autograder.core.result import ExerciseResult
from autograder.course.layout import Course
from autograder.course.master import Master
from autograder.intake.graft import Work
from autograder.kinds.lesson.crossing import as_helper
from autograder.kinds.lesson.examples import Drawn
from autograder.kinds.lesson.exercise import Attempt, ExerciseTests, load_exercises
from autograder.kinds.lesson.replay import Failure, replay
from autograder.kinds.lesson.verdict import never_ran, verdict, where
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session
from autograder.sandbox.client import ForkServer
from autograder.sandbox.replies import Local

_REPLACED = Message("Judged with a right {helpers:and} in place of yours, so that one mistake costs once.")
_OTHER_TYPE = Message(
    "The result of your {helpers:and} is right, but `{name}` cannot use its type: a list or a tuple, "
    "for example, does not compute as an array does. Convert it first."
)


@dataclass(frozen=True)
class Judged:
    result: ExerciseResult
    attempt: Attempt
    replaceable: bool  # a real try at the exercise, which cannot be relied on as a helper


class Judge:
    def __init__(self, course: Course, master: Master, drawn: Drawn, server: ForkServer) -> None:
        self.master, self._server = master, server
        self._follow_through = course.settings.follow_through
        self.suites = load_exercises(course, master, drawn)

    def judge(self, work: Work, only: str | None) -> tuple[Program, list[ExerciseResult]]:
        program = Program(work.program, work.modules)
        judged: dict[str, Judged] = {}
        with Session(self._server, self.master, program) as session:
            names = [only] if only else list(self.suites)
            results = [self._judged(name, session, judged).result for name in names]
        errors = [error for _, error in program.problems]
        errors += [f.error for j in judged.values() for f in j.attempt.failures.values() if f and f.error]
        for error in errors:
            if "PermissionError" in error.kinds:
                line = program.line_at(error.frames)
                note = Message(
                    "The sandbox refused an action: {error}{where}.", error=str(error), where=where(line)
                )
                program.note_stop(note)
        return program, results

    def judge_alone(self, program: Program, name: str, diagnose: bool = True) -> Judged:
        """One exercise, with the program's own helpers."""
        with Session(self._server, self.master, program) as session:
            return _explain(self.suites[name], _try(self.suites[name], session), session, diagnose)

    def _judged(self, name: str, session: Session, judged: dict[str, Judged]) -> Judged:
        if name not in judged:
            judged[name] = self._with_follow_through(self.suites[name], session, judged)
            failure = judged[name].attempt.first_failure
            if failure and failure.stop:
                session.program.note_stop(failure.stop.sentence(name))
        return judged[name]

    def _with_follow_through(
        self, suite: ExerciseTests, session: Session, judged: dict[str, Judged]
    ) -> Judged:
        helpers = suite.exercise.helpers if self._follow_through else ()
        # Behind a helper that is known to run away, try the right helper first and spare the wait.
        stuck = any(judged[name].result.status == "timeout" for name in helpers if name in judged)
        own = None if stuck else _try(suite, session)
        # A variable is computed as the cells load, so a broken helper may be why it is missing.
        is_computed = suite.exercise.form == "variable" and _is_computed(suite.exercise.name, session.program)
        if own and (own.is_perfect or (never_ran(suite.exercise.name, own) and not is_computed)):
            return _explain(suite, own, session)
        broken = [name for name in helpers if self._judged(name, session, judged).replaceable]
        # A list is as right as an array, but a caller that compares it with 0 fails on it.
        unusual = [name for name in helpers if name not in broken and self._has_other_form(judged[name])]
        best = None
        for replaced in filter(None, [broken, unusual and broken + unusual]):
            program = (
                Program(session.program.cells, session.program.modules) if is_computed else session.program
            )
            with Session(self._server, self.master, program) as second:
                interface, exercises = suite.tests[0].interface, self.master.exercises
                second.replace({n: as_helper(n, exercises[n].form, interface) for n in replaced}, is_computed)
                attempt = _try(suite, second)
                used = [judged[name].result for name in replaced if name in second.forwarded]
                if replaced is not broken or (used and not attempt.is_perfect):
                    own = own or _try(suite, session)
                rivals = [rival.points for rival in (own, best and best.attempt) if rival]
                if replaced is broken:
                    counts = not own or (used and attempt.points >= own.points)
                else:
                    counts = used and attempt.points > max(rivals)
                if counts:
                    best = _with_note(_explain(suite, attempt, second), used)
            if best and best.attempt.is_perfect:
                break
        return best or _explain(suite, own or _try(suite, session), session)

    def _has_other_form(self, helper: Judged) -> bool:
        """Whether it is right, in another kind of container than the model solution's."""
        model = Local(self.suites[helper.result.name].model)
        samples = helper.attempt.samples if helper.result.status == "passed" else []
        return any(_form(reply.value) != _form(model.call(call).value) for call, reply in samples)


def _form(value: object) -> object:
    if isinstance(value, np.ndarray) and value.ndim:
        return value.dtype.kind
    return (type(value), [*map(_form, value[:5])]) if isinstance(value, list | tuple) else None


def _with_note(helped: Judged, helpers: list[ExerciseResult]) -> Judged:
    if not helpers:
        return helped
    # A helper that is right, but for one of its own helpers, points to that one.
    groups = ((helper.status == "passed" and helper.replaced) or (helper.name,) for helper in helpers)
    used = tuple(dict.fromkeys(name for group in groups for name in group))
    right = [f"`{h.name}`" for h in helpers if h.status == "passed" and not h.replaced]
    notes = [_REPLACED.with_fields(helpers=list(used))] * (len(right) < len(used))
    notes += [_OTHER_TYPE.with_fields(helpers=right, name=helped.result.name)] * bool(right)
    hint = helped.result.hint or (notes[-1] if right else NOTHING)
    result = helped.result.model_copy(update={"replaced": used, "notes": tuple(notes), "hint": hint})
    return replace(helped, result=result, replaceable=helped.replaceable or helped.attempt.is_perfect)


def _try(suite: ExerciseTests, session: Session) -> Attempt:
    # Absurd results may overflow in a test's own arithmetic, which is no news.
    with np.errstate(all="ignore"):
        try:
            session.begin()
            attempt = suite.attempt(session)
        except Stopped as stop:
            attempt = Attempt({suite.tests[0].id: Failure(NOTHING, [], b"", stop=stop)})
    attempt.cpu_seconds = session.cpu_used
    return attempt


def _explain(suite: ExerciseTests, attempt: Attempt, session: Session, diagnose: bool = True) -> Judged:
    """The points are settled. This only improves the report, and may be cut short."""
    name, diagnosis = suite.exercise.name, Diagnosis()
    with np.errstate(all="ignore"):
        if diagnose and not attempt.is_perfect:
            diagnostician = suite.diagnostician
            failure = attempt.first_failure
            if not (never_ran(name, attempt) or (failure and failure.stop)):
                with contextlib.suppress(Stopped):
                    session.begin()
                    diagnosis = diagnostician.diagnose(session, attempt.places)
                    session.begin()  # a probe may have had to be stopped
                    _shrink(suite, attempt, session)
        result = verdict(suite, attempt, session.program, diagnosis)
    if suite.exercise.form == "variable":
        return Judged(result, attempt, result.status != "passed" and _is_computed(name, session.program))
    tried = result.status not in ("passed", "missing") and not diagnosis.lazy
    return Judged(result, attempt, tried and _uses_its_arguments(name, session.program, attempt))


def _shrink(suite: ExerciseTests, attempt: Attempt, session: Session) -> None:
    """Look for a failing example with fewer and rounder numbers."""
    for test in suite.tests:
        if (failure := attempt.failures.get(test.id)) and test.is_drawn:
            graded, spares = suite.drawn[test.id]
            untried = [example for example in graded if len(example) > len(failure.example)]
            plainer = [e for e in [*untried, *spares] if _digits(e) < _digits(failure.example)]
            found = replay(test, sorted(plainer, key=_digits), session).failure
            if found and found.stop:
                return
            if found and _kind_of(found) == _kind_of(failure):
                attempt.failures[test.id] = found


@lru_cache(maxsize=4096)
def _digits(example: bytes) -> int:
    """About how long its numbers are in print."""
    return len(render_call(Call("", (), pickle.loads(example))).replace(" ", "")) + len(example) // 8


def _kind_of(failure: Failure) -> object:
    """A smaller example must not change whether the grade is held."""
    return failure.error and (failure.error.lack, failure.error.undefined)


def _is_computed(variable: str, program: Program) -> bool:
    """False for a placeholder such as `None` or `0`."""
    statements = [c.text for cell in program.cells if variable in cell.text for c in chunks.split(cell.text)]
    trees = [chunks.parse(text) for text in statements if variable in chunks.variables(text)]
    names = (node for tree in filter(None, trees) for node in ast.walk(tree) if isinstance(node, ast.Name))
    has_failed = any(variable in undefined for undefined, _ in program.problems)
    return has_failed or any(isinstance(node.ctx, ast.Load) for node in names)


def _uses_its_arguments(name: str, program: Program, attempt: Attempt) -> bool:
    """False for a placeholder such as `pass` or `return None`. Code that does not parse or end was a try."""
    failure = attempt.first_failure
    if (failure and failure.stop) or any(name in names for names, _ in program.problems):
        return True
    definitions = [
        node
        for cell in program.cells
        if f"def {name}" in cell.text or f"class {name}" in cell.text
        for chunk in chunks.split(cell.text)
        if (tree := chunks.parse(chunk.text))
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name
    ]
    real = [node for node in definitions if not chunks.is_stub(node)]
    if not real:
        return not definitions or not (failure and failure.history and failure.history[-1][1].value is None)
    code: list[ast.stmt] = [real[-1]]
    if isinstance(real[-1], ast.ClassDef):
        code = [part for part in real[-1].body if getattr(part, "name", "") != "__init__"]
    nodes = [node for part in code for node in ast.walk(part)]
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)} - {"self"}
    return any(isinstance(node, ast.Name) and node.id in arguments for node in nodes)
