"""Recording one exercise's practice: calls from its tests, and what the course's own answers return."""

import ast
import inspect
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from autograder.checks.calls import Call, Lambda
from autograder.checks.compare import distance, normalise
from autograder.checks.evidence import optional_parameters, without
from autograder.kinds.lesson.catalogue import Variant
from autograder.kinds.lesson.demands import Path, Prober, loosened, widen
from autograder.kinds.lesson.exercise import ExerciseTests
from autograder.kinds.lesson.pairing import pairs_of
from autograder.kinds.lesson.questioning import (
    MOST_BYTES,
    Answer,
    Example,
    are_alike,
    can_ship,
    ends_alike,
    gap_between,
    objection_to,
    shipped_as,
    shows,
)
from autograder.kinds.lesson.replay import replay
from autograder.kinds.lesson.suite import HiddenTest
from autograder.practice.caller import Caller
from autograder.practice.records import Case, Records, key_of
from autograder.practice.rules import Rule, broken_rules
from autograder.practice.stored import encode, encode_call, encode_reply, encode_signature
from autograder.practice.watchdog import Watchdog

EXAMPLES = 4  # of each test, besides those that a mistake needs in order to show
SHOWINGS = 2  # of each mistake, in each test
MOST_CALLS = 30  # of one example
# A test with so many rows rules out an N × N matrix. Practice takes fewer rows, and measures the memory.
TALL, PRACTICE_ROWS = 20_000, 2_500


class Recorder:
    def __init__(self, suite: ExerciseTests, alternatives: list[Variant], watchdog: Watchdog) -> None:
        self._suite, self._name = suite, suite.exercise.name
        answer = partial(Answer, self._name, watchdog=watchdog)
        self._model = answer(suite.model[self._name])
        self._model.caller.namespace |= suite.model  # a test may call other exercises too
        self._others = [answer(variant.function) for variant in alternatives]
        self._mistakes = {v.name: (v, answer(v.function)) for v in suite.mistakes.of(self._name)}
        self._signature = inspect.signature(suite.model[self._name])
        self._examples = {test.id: [*self._run(test)] for test in suite.tests}

    def _run(self, test: HiddenTest) -> Iterator[Example]:
        for pickled in self._suite.drawn[test.id][0]:
            outcome = replay(test, [pickled], self._model)
            if not outcome.failure:
                yield Example(test, pickled, outcome.history, self._model)

    def is_solved_by(self, function: Lambda) -> bool:
        """Whether a function that some test passes as an argument would give this exercise away."""
        examples = self._examples[self._suite.tests[0].id]
        calls = [pair for example in examples for pair in example.history if pair[0].name == self._name][-3:]
        caller = Caller({self._name: function}, self._model.caller.watchdog)
        return bool(calls) and all(are_alike(caller.call(call), reply) for call, reply in calls)

    def record(self, source: str, rules: list[Rule], gives_away: Callable[[Lambda], bool]) -> dict[str, Any]:
        """`source` is the model solution's."""
        is_random, tests = _draws_at_random(source), self._suite.tests
        cases: list[Case] = []
        fails: dict[str, list[int]] = {name: [] for name in self._mistakes}
        for number, test in enumerate(tests):
            examples = self._chosen(test, is_random)
            cases += self._cases(number, examples, len(cases), is_random, gives_away)
            for name, (_, answer) in self._mistakes.items() if not is_random else ():
                if replay(test, [example.pickled for example in examples], answer).failure:
                    fails[name].append(number)
        # A lenient test does not say what the parts of a result are called, but another may.
        parts = [case.demand for case in cases if case.demand and "parts" in case.demand]
        for demand, named in itertools.product(parts, [demand for demand in parts if "names" in demand][:1]):
            if len(demand["parts"]) == len(named["names"]):
                demand.setdefault("names", named["names"])
        stored = [
            self._stored(case, is_random) for case in cases + ([] if is_random else self._defaults(cases))
        ]
        data = {
            "titles": [test.title for test in tests],
            "bans": self._suite.exercise.bans,
            "random": is_random,
            "sets": any('"set": true' in json.dumps(case.demand) for case in cases),
            "traits": self._name in self._suite.mistakes.traits and self._suite.exercise.form == "function",
            "parameters": encode_signature(self._signature),
            "mistakes": {
                name: {
                    "hint": variant.hint,
                    "tests": fails[name],
                    "rules": [broken.mark for broken in broken_rules(rules, answer, answer.caller.namespace)],
                }
                for name, (variant, answer) in self._mistakes.items()
            },
            "cases": stored,
        }
        if self._suite.exercise.form == "function" and not is_random:
            data["pairs"] = pairs_of(Records(self._name, data), self._suite.mistakes)
        return data

    def _chosen(self, test: HiddenTest, is_random: bool) -> list[Example]:
        examples = self._examples[test.id]
        places = (
            set(np.linspace(0, len(examples) - 1, EXAMPLES).round().astype(int).tolist())
            if examples
            else set()
        )
        for _, answer in self._mistakes.values() if not is_random else ():
            showing = (
                at
                for at in sorted(range(len(examples)), key=lambda at: at not in places)
                if any(
                    shows(answer.call(call), reply)
                    for call, reply in examples[at].history
                    if shipped_as(call)
                )
            )
            places |= {at for _, at in zip(range(SHOWINGS), showing, strict=False)}
        return [examples[at] for at in sorted(places)]

    def _cases(
        self,
        test: int,
        examples: list[Example],
        before: int,
        is_random: bool,
        gives_away: Callable[[Lambda], bool],
    ) -> list[Case]:
        cases: list[Case] = []
        disputed: set[Path] = set()
        for example in examples:
            first = len(cases)
            for at, (call, right) in enumerate(example.history[: 4 if is_random else MOST_CALLS]):
                if call.name != self._name or any(
                    isinstance(v, Lambda) and gives_away(v) for v in call.values
                ):
                    continue
                if not shipped_as(call):
                    cases += self._with_fewer_rows(test, call)
                    continue
                others = [answer.call(call) for answer in self._others]
                if not all(ends_alike(other, right) for other in others) or not can_ship(right):
                    continue
                case = Case(test, call, right)
                case.twin = next(
                    (before + n for n in range(first, len(cases)) if self._are_twins(cases[n].call, call)),
                    None,
                )
                if not (right.error or is_random):
                    case.demand = Prober(partial(objection_to, example, at)).demand(right.value)
                    disputed.update(*(widen(case.demand, right.value, other.value) for other in others))
                    if not any(reply.overflowed for reply in (right, *others)):
                        said = example.objection(
                            at, partial(replace, warnings=("overflow encountered in exp",))
                        )
                        case.no_overflow = said is not None
                cases.append(case)
        # Where right answers differ on one of a test's calls, they agree on the others only by chance.
        return [replace(case, demand=loosened(case.demand, disputed)) for case in cases]

    def _are_twins(self, a: Call, b: Call) -> bool:
        return (
            a.form == "function"
            and (len(a.args), list(a.kwargs)) == (len(b.args), list(b.kwargs))
            and all(map(_have_equal_values, a.values, b.values))
            and all(are_alike(answer.call(a), answer.call(b)) for answer in (self._model, *self._others))
        )

    def _with_fewer_rows(self, test: int, call: Call) -> list[Case]:
        def thinned(value: Any) -> Any:
            is_tall = isinstance(value, np.ndarray) and value.ndim and len(value) >= TALL
            return value[np.linspace(0, len(value) - 1, PRACTICE_ROWS).astype(int)] if is_tall else value

        smaller = call._replace(
            args=tuple(map(thinned, call.args)), kwargs={k: thinned(v) for k, v in call.kwargs.items()}
        )
        if all(a is b for a, b in zip(call.values, smaller.values, strict=True)):
            return []
        memory, answers = 7 * PRACTICE_ROWS**2, [self._model, *self._others]
        for answer in (*answers, *(answer for _, answer in self._mistakes.values())):
            answer.caller.memory = {id(smaller): memory}
        right, *others = (answer.call(smaller) for answer in answers)
        is_fair = not any(reply.error for reply in (right, *others)) and can_ship(right)
        return [Case(test, smaller, right, memory=memory)] if is_fair else []

    def _defaults(self, cases: list[Case]) -> list[Case]:
        """The diagnosis asks what the model solution returns when an optional argument is left out."""
        known = {key_of(case.call, self._signature) for case in cases}
        extra = []
        for case in cases:
            for name in optional_parameters(self._signature) if not case.memory else ():
                bare = without(self._signature, case.call, name)
                if bare and (key := key_of(bare, self._signature)) not in known:
                    known.add(key)
                    if can_ship(reply := self._model.call(bare), MOST_BYTES // 8):
                        extra.append(Case(-1, bare, reply))
        return extra

    def _stored(self, case: Case, is_random: bool) -> dict[str, Any]:
        wrong = {}
        for name, (_, answer) in self._mistakes.items() if case.test >= 0 and not is_random else ():
            reply = answer.call(case.call)
            if shows(reply, case.right) and can_ship(reply):
                gap = gap_between(reply, case.right)
                wrong[name] = encode_reply(reply, 8 if gap > 1e-3 else 14)
        fields = vars(case) | {
            "call": encode_call(case.call),
            "right": encode_reply(case.right),
            "wrong": wrong,
        }
        return {name: value for name, value in fields.items() if value is not None and value is not False}


def _have_equal_values(a: Any, b: Any) -> bool:
    if isinstance(a, Lambda) or isinstance(b, Lambda):
        return bool(encode(a) == encode(b))
    if isinstance(a, frozenset | set) != isinstance(b, frozenset | set):
        return np.iterable(a) and np.iterable(b) and sorted(map(str, a)) == sorted(map(str, b))
    return distance(normalise(a), normalise(b)) == 0


def _draws_at_random(source: str) -> bool:
    """A student's generator gives other numbers than ours, so no result of such an exercise is recorded."""
    names = (getattr(node, "attr", getattr(node, "id", "")) for node in ast.walk(ast.parse(source)))
    return any(name in ("random", "default_rng", "rng", "seed") for name in names)
