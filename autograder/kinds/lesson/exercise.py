"""One exercise's tests, and the points that a run of them earns."""

import ast
import inspect
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from autograder.checks.calls import Call, Callee, CallLog, Reply
from autograder.checks.diagnose import Diagnostician
from autograder.checks.nearness import Corrected
from autograder.checks.probes import Comparison, Mistake, Place
from autograder.checks.proxy import Interface
from autograder.core import chunks
from autograder.core.errors import GraderFault, LinlabError
from autograder.core.messages import Message
from autograder.course.layout import Course
from autograder.course.master import Exercise, Master
from autograder.kinds.lesson.catalogue import Catalogue, model_namespace, read_catalogue
from autograder.kinds.lesson.crossing import CannotCross, Witness
from autograder.kinds.lesson.examples import Drawn
from autograder.kinds.lesson.nesting import nested
from autograder.kinds.lesson.replay import Failure, replay
from autograder.kinds.lesson.suite import HiddenTest, collect, explain
from autograder.sandbox.replies import Local
from autograder.testing.marks import SLIP_COSTS

UNCHANGED_SHARE = 0.15  # of an exercise's points, for leaving the arguments as they were
SLIP_FLOOR = 0.5  # slips take no exercise below this share of its points


@dataclass
class Attempt:
    """What one function did on an exercise's tests. A test that was never reached has no entry."""

    failures: dict[str, Failure | None] = field(default_factory=dict)
    changed: tuple[Call, Reply] | None = None
    banned: str | None = None
    near: set[str] = field(default_factory=set)  # the tests that fail only on the last digits
    samples: CallLog = field(default_factory=list)  # the last call of each test
    points: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def first_failure(self) -> Failure | None:
        failures = [failure for failure in self.failures.values() if failure]
        return next((failure for failure in failures if failure.stop), failures[0] if failures else None)

    @property
    def places(self) -> list[Place]:
        return [(test, failure.positions) for test, failure in enumerate(self.failures.values()) if failure]

    @property
    def is_misshapen(self) -> bool:
        return any(failure and failure.only_shape for failure in self.failures.values())

    @property
    def is_perfect(self) -> bool:
        return not (self.first_failure or self.changed or self.banned)


@dataclass
class ExerciseTests:
    exercise: Exercise
    tests: list[HiddenTest]
    drawn: Drawn
    model: dict[str, Any]
    mistakes: Catalogue
    off_limits: tuple[str, ...]
    folder: Path
    lesson_variables: frozenset[str]  # of the cells that the grader does not run

    def attempt(self, callee: Callee) -> Attempt:
        attempt = Attempt()
        for test in self.tests:
            outcome = replay(test, self.drawn[test.id][0], callee)
            if outcome.failure and outcome.failure.only_shape and attempt.is_misshapen:
                outcome.failure = None  # a wrong shape shows in every test, and is reported once
            attempt.failures[test.id] = outcome.failure
            attempt.samples += outcome.history[-1:]
            corrected = Corrected(callee, Local(self.model))
            failure = outcome.failure
            if failure and not (failure.stop or failure.error) and corrected.may_mend(failure.history):
                outcome = replay(test, self.drawn[test.id][0], corrected)
                if outcome.failure:
                    attempt.failures[test.id] = outcome.failure
                else:
                    attempt.near.add(test.id)
            for call, reply in outcome.history:
                if reply.changed and not attempt.changed:
                    attempt.changed = call, reply
                attempt.banned = attempt.banned or next(filter(self._is_banned, reply.banned), None)
            if attempt.banned or (outcome.failure and outcome.failure.stop):
                break
        attempt.points = self._points(attempt)
        return attempt

    def _is_banned(self, function: str) -> bool:
        return function in self.exercise.bans or function.partition(".")[0] in self.off_limits

    def _points(self, attempt: Attempt) -> float:
        if attempt.is_perfect:
            return self.exercise.points
        passed = attempt.near | {test for test, how in attempt.failures.items() if not how or how.only_shape}
        # Pinned examples can be looked up, so they pay only once a test of drawn ones passes.
        of_values = [test for test in self.tests if not test.side]
        proofs = [test for test in of_values if test.is_drawn] or of_values
        if attempt.banned or not any(test.id in passed for test in proofs):
            return 0.0
        paying = [test for test in self.tests if not test.edge]
        share = sum(test.weight for test in paying if test.id in passed) / sum(test.weight for test in paying)
        slips = {test.edge for test in self.tests if test.edge and test.id not in passed}
        if any(test.id in attempt.near and test.edge not in slips for test in self.tests):
            slips.add("extreme")
        if attempt.is_misshapen:
            slips.add("form")
        cost = sum(cost for kind, cost in SLIP_COSTS.items() if kind in slips)
        share = max(share - cost, min(share, SLIP_FLOOR))
        points = self.exercise.points * share * (1 - UNCHANGED_SHARE if attempt.changed else 1)
        return max(0.0, min(round(points, 2), round(self.exercise.points - 0.01, 4)))

    @cached_property
    def identifiers(self) -> set[str]:
        """The variables of the tests and the master, and the strings by which the tests name a result."""
        paths = [*self.folder.glob("test_*.py"), self.folder / "notebook.py"]
        return set().union(*(_identifiers_in(path.read_bytes()) for path in paths))

    def prove_crossing(self) -> None:
        """Refuse a test that passes, or gets from the model solution, what would not arrive as it is."""
        for test in self.tests:
            try:
                replay(test, self.drawn[test.id][0], Witness(self.model, is_strict=True))
            except CannotCross as cause:
                raise LinlabError(f"{test.place}: in {test.id}, {cause}") from None

    def prove_model(self) -> list[CallLog]:
        """Make sure that the model solution passes, so that a failure is the student's own."""
        histories = []
        for test in self.tests:
            outcome = replay(test, self.drawn[test.id][0], Local(self.model))
            if failure := outcome.failure:
                cause = explain(failure.raised, self.folder) if failure.raised else "it was stopped"
                raise GraderFault(f"The model solution fails {test.id}, so one of them is wrong: {cause}")
            histories.append(outcome.history)
        return histories

    @cached_property
    def diagnostician(self) -> Diagnostician:
        name, catalogue = self.exercise.name, self.mistakes
        known = [Mistake(v.name, Message(v.hint), Local({name: v.function})) for v in catalogue.of(name)]
        nest = partial(nested, catalogue, name) if self.exercise.form == "function" else None
        comparison = Comparison(known, catalogue.compared_by.get(name), catalogue.traits.get(name), nest)
        signature = (
            inspect.Signature() if self.exercise.form == "variable" else inspect.signature(self.model[name])
        )
        return Diagnostician(name, signature, Local(self.model), comparison, self.prove_model())


def _interface(
    master: Master, folder: Path, model: dict[str, Any], tests: list[HiddenTest], drawn: Drawn
) -> Interface:
    """Where tables cross is learnt by running the tests on the model solution, if there can be any."""
    interface, witness = Interface(model, master.variables, None, None), Witness(model)
    texts = [*map(str.encode, master.model_solution()), *map(Path.read_bytes, folder.glob("*test*.py"))]
    for test in tests if any(b"pandas" in text for text in texts) else ():
        replay(replace(test, interface=interface), drawn[test.id][0], witness)
    return replace(interface, give_tables=witness.give_tables, meet_tables=witness.meet_tables)


def load_exercises(course: Course, master: Master, drawn: Drawn) -> dict[str, ExerciseTests]:
    folder = course.private(master.name)
    tests, model = collect(folder), model_namespace(master, folder.parent)
    mistakes = read_catalogue(folder / "mistakes.py", master, model)
    for test in tests:
        if test.exercise not in (*master.exercises, *master.given_exercises):
            raise LinlabError(f"{test.place}: there is no exercise {test.exercise!r} in the master.")
    interface = _interface(master, folder, model, tests, drawn)
    tests = [replace(test, interface=interface) for test in tests]
    suites = {}
    variables = frozenset(name for cell in master.having("shown") for name in chunks.variables(cell.text))
    for name, exercise in master.exercises.items():
        own = [test for test in tests if test.exercise == name]
        if all(test.side for test in own):
            raise LinlabError(f'{name} has no test. Add one marked @exercise("{name}") in {folder}.')
        suites[name] = ExerciseTests(
            exercise, own, drawn, model, mistakes, master.off_limits, folder, variables
        )
    return suites


@cache
def _identifiers_in(source: bytes) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    arguments = [argument for node in nodes if isinstance(node, ast.Call) for argument in node.args]
    strings = {str(node.value) for node in arguments if isinstance(node, ast.Constant)}
    return strings | {node.id for node in nodes if isinstance(node, ast.Name)}
