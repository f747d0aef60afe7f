"""The calls that a failing function is compared on: those that the tests make of the model solution."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from autograder.checks.calls import Call, Callee, CallLog, Reply
from autograder.checks.evidence import Observed
from autograder.core.messages import Message

SAMPLE = 100
PER_FAILURE = 4
Place = tuple[int, range]  # a test's number, and the positions among its calls of one example's


class Mistake(NamedTuple):
    name: str
    hint: Message
    callee: Callee


@dataclass(frozen=True)
class Comparison:
    """How one exercise's results are looked at."""

    mistakes: list[Mistake]
    canonical: Callable[..., Any] | None
    traits: Callable[..., Any] | None
    # Given two entries' names, a function with both mistakes. Only the grader has the code for that.
    nest: Callable[[str, str], Callee | None] | None = None
    most_by_flaws: int = 2  # how many mistakes the traits alone may name

    def observe(self, callee: Callee, call: Call) -> Observed:
        return Observed.of(callee.call(call), self.canonical)

    def flaws(self, call: Call, seen: Observed) -> set[str]:
        if seen.error:
            return {f"raises {seen.error}"}
        try:
            return set(self.traits(seen.raw, *call.args, **call.kwargs)) if self.traits else set()
        except Exception:
            return {"malformed"}


@dataclass(eq=False)
class Probe:
    """One call. What the course's own answers do on it is found once, and only if it is needed."""

    call: Call
    reply: Reply  # the model solution's
    comparison: Comparison
    _wrong: dict[str, Observed] = field(default_factory=dict)

    @cached_property
    def right(self) -> Observed:
        return Observed.of(self.reply, self.comparison.canonical)

    def wrong(self, mistake: Mistake) -> Observed:
        if mistake.name not in self._wrong:
            self._wrong[mistake.name] = self.comparison.observe(mistake.callee, self.call)
        return self._wrong[mistake.name]

    @cached_property
    def flaws_when_right(self) -> set[str]:
        return self.comparison.flaws(self.call, self.right)

    @cached_property
    def flaws_when_wrong(self) -> list[set[str]]:
        """By mistake."""
        return [self.comparison.flaws(self.call, self.wrong(mistake)) for mistake in self.comparison.mistakes]


def _by_member(probes: Iterable[Probe]) -> Iterable[list[Probe]]:
    """So that no stride can miss a method of a class."""
    groups: dict[str, list[Probe]] = {}
    for probe in probes:
        groups.setdefault(probe.call.member, []).append(probe)
    return groups.values()


class Probes:
    def __init__(self, name: str, histories: list[CallLog], comparison: Comparison) -> None:
        self._by_test = [
            {
                at: Probe(call, reply, comparison)
                for at, (call, reply) in enumerate(history)
                if call.name == name
            }
            for history in histories
        ]
        share = max(1, SAMPLE // len(histories))
        # An odd stride, so that a test that calls twice per example has both kinds of call sampled.
        groups = [group for own in self._by_test for group in _by_member(own.values())]
        self._sample = [probe for group in groups for probe in group[:: (len(group) // share) | 1]]

    def around(self, failures: Iterable[Place]) -> list[Probe]:
        """A fixed sample, and the failing examples, as a mistake may show on those alone."""
        failing = [self._by_test[test].get(at) for test, calls in failures for at in calls[-PER_FAILURE:]]
        return list(dict.fromkeys([*self._sample, *filter(None, failing)]))

    def of_tests(self, failures: Iterable[Place]) -> set[Probe]:
        return {probe for test, _ in failures for probe in self._by_test[test].values()}
