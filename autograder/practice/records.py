"""One exercise's practice calls, with what the model solution and each catalogued mistake returned."""

import inspect
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checks.calls import Call, Error, Reply
from autograder.checks.compare import SAME, distance, normalise
from autograder.checks.diagnose import Diagnostician
from autograder.checks.evidence import Observed
from autograder.checks.probes import Comparison, Mistake
from autograder.core.messages import Message
from autograder.practice.expected import Demand, shortfall, with_sets
from autograder.practice.fingerprints import fingerprint
from autograder.practice.stored import Unstorable, decode_call, decode_reply, decode_signature, encode_call

_UNKNOWN = Reply(None, Error(("Unrecorded",), "", ()), (), (), ())


@dataclass
class Case:
    test: int  # the place of its property among `Records.titles`
    call: Call
    right: Reply
    demand: Demand = None
    twin: int | None = None  # an earlier case with the same values, which must give the same result
    no_overflow: bool = False
    memory: int | None = None  # the most bytes that it may take
    wrong: dict[str, Any] = field(default_factory=dict)  # encoded, by each mistake that shows on it


def key_of(call: Call, signature: inspect.Signature) -> str:
    """The same whether an argument is passed by place or by name."""
    arguments = signature.bind(*call.args, **call.kwargs).arguments
    return json.dumps(encode_call(call._replace(args=(), kwargs=dict(arguments))))


@dataclass(eq=False)  # the diagnosis keeps mistakes in sets
class _Recorded:
    """Answers a call from the records."""

    records: "Records"
    mistake: str = ""

    def call(self, call: Call) -> Reply:
        case = self.records.case_of(call)
        if case is None or (self.mistake and case.test < 0):
            return _UNKNOWN
        return decode_reply(case.wrong[self.mistake]) if self.mistake in case.wrong else case.right


class Records:
    def __init__(self, name: str, data: dict[str, Any]) -> None:
        self.name, self._data = name, data
        self.titles = [Message(title) for title in data["titles"]]
        self.bans: list[str] = data["bans"]
        self.is_random: bool = data["random"]
        self.mistakes: dict[str, dict[str, Any]] = data[
            "mistakes"
        ]  # its hint, and the tests and rules it fails
        every = [
            Case(**case | {"call": decode_call(case["call"]), "right": decode_reply(case["right"])})
            for case in data["cases"]
        ]
        # The rest, with no test, only tell the diagnosis what an argument's default would give.
        self._every, self.cases = every, [case for case in every if case.test >= 0]
        self.signature = decode_signature(data["parameters"])

    @cached_property
    def _by_key(self) -> dict[str, Case]:
        return {key_of(case.call, self.signature): case for case in reversed(self._every)}

    @cached_property
    def _by_arguments(self) -> dict[tuple[int, ...], Case]:
        return {(*map(id, case.call.values),): case for case in reversed(self.cases)}

    def case_of(self, call: Call) -> Case | None:
        case = self._by_arguments.get((*map(id, call.values),))
        if case and case.call.kwargs.keys() == call.kwargs.keys() and case.call.steps is call.steps:
            return case
        try:
            return self._by_key.get(key_of(call, self.signature))
        except (Unstorable, TypeError):
            return None

    @cached_property
    def canonical(self) -> Callable[[Any], Any] | None:
        gives_nan = any(not Observed.of(case.right, None).is_finite for case in self.cases)
        return with_sets if self._data["sets"] else _with_infinity_apart if gives_nan else None

    def pair_behind(self, replies: list[Reply]) -> list[str]:
        """The mistakes that give these replies to the cases when one runs inside the other."""
        pairs = self._data.get("pairs", {"cases": [], "names": {}})
        results = [Observed.of(replies[at], self.canonical).value for at in pairs["cases"]]
        return list(pairs["names"].get(fingerprint(results), ()))

    def breaking(self, marks: list[str]) -> list[tuple[str, Message]]:
        """The mistake that fails these lines of the rules and no others, or else the two that do."""
        # Like the student's function, these give the recorded results.
        unseen = [name for name in self.mistakes if not any(_fails(name, case) for case in self.cases)]
        for known, count in (unseen, 1), (self.mistakes, 1), (unseen, 2):
            fitting = [
                {self.mistakes[name]["hint"]: name for name in group}
                for group in itertools.combinations(known, count)
                if sorted(mark for name in group for mark in self.mistakes[name]["rules"]) == sorted(marks)
            ]
            if fitting:
                shared = (hint for hint in fitting[0] if all(hint in other for other in fitting))
                return [(fitting[0][hint], Message(hint)) for hint in shared]
        return []

    def diagnostician(self) -> Diagnostician:
        mistakes = [
            Mistake(name, Message(m["hint"]), _Recorded(self, name)) for name, m in self.mistakes.items()
        ]
        # Some two entries fail nearly any set of properties between them.
        traits = self._flaws if self._data["traits"] else None
        comparison = Comparison(mistakes, self.canonical, traits, most_by_flaws=1)
        histories = [
            [(c.call, c.right) for c in self.cases if c.test == test] for test in range(len(self.titles))
        ]
        return Diagnostician(self.name, self.signature, _Recorded(self), comparison, histories)

    def _flaws(self, result: Any, *args: Any, **kwargs: Any) -> set[str]:
        """In place of the catalogue's traits, which cannot ship: which properties fail, and how badly."""
        case = self.case_of(Call(self.name, args, kwargs))
        if case is None or not shortfall(result, case.right.value, case.demand):
            return set()
        gap = distance(normalise(result), normalise(case.right.value))
        if gap > 10 * SAME and case.test == self.cases[0].test:
            return {repr(result)}  # to be plainly wrong on ordinary inputs is the mark of no one mistake
        return {f"{case.test} {'breaks' if gap == float('inf') else 'is off'}"}


def _fails(mistake: str, case: Case) -> bool:
    if mistake not in case.wrong:
        return False
    reply = decode_reply(case.wrong[mistake])
    return bool(reply.error or shortfall(reply.value, case.right.value, case.demand))


def _with_infinity_apart(value: Any) -> Any:
    """The diagnosis takes infinity for NaN, which will not do where NaN can be the right result."""
    if isinstance(value, dict):
        return {key: _with_infinity_apart(part) for key, part in value.items()}
    return (
        tuple(map(_with_infinity_apart, value)) if isinstance(value, tuple) else np.clip(value, -1e300, 1e300)
    )
