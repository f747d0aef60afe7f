"""The course's own answers, and a test's examples, as the recording of practice calls questions them."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from autograder.checks.calls import Call, CallLog, Error, Reply, Stopped
from autograder.checks.compare import NOISE, SAME, distance, leaves, normalise
from autograder.core.messages import Message
from autograder.kinds.lesson.demands import Path, changed_at
from autograder.kinds.lesson.replay import replay
from autograder.kinds.lesson.suite import HiddenTest
from autograder.practice.caller import Caller
from autograder.practice.stored import Unstorable, encode_call, encode_reply
from autograder.practice.watchdog import Watchdog

MOST_BYTES = 8000  # of one call
_STOPPED = Reply(None, Error(("Stopped",), "", ()), (), (), ())


class _Enough(BaseException):
    pass


class Answer:
    """One of the course's functions. It is asked each call once, and no more after it has run away."""

    def __init__(self, name: str, function: Callable[..., Any], watchdog: Watchdog) -> None:
        self.caller = Caller({name: function}, watchdog)
        self._replies: dict[str, Reply] = {}
        self._is_stuck = False

    def call(self, call: Call) -> Reply:
        if call.form == "variable":  # a test of a function may read one
            return Reply(self.caller.namespace.get(call.name), None, (), (), ())
        key = shipped_as(call)
        if key in self._replies or self._is_stuck:
            return self._replies.get(key, _STOPPED)
        try:
            reply = self.caller.call(call)
        except Stopped:
            self._is_stuck, reply = True, _STOPPED
            self.caller.watchdog.restart()
        if key:
            self._replies[key] = reply
        return reply


def shipped_as(call: Call) -> str:
    """Empty for a call that cannot ship."""
    return _shipped_as(_ByIdentity(call))


@dataclass(eq=False)
class _ByIdentity:
    call: Call

    def __hash__(self) -> int:
        return id(self.call)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.call is self.call


# Every answer of the catalogue is asked the same calls, and a table is slow to write out.
@lru_cache(maxsize=512)
def _shipped_as(same: _ByIdentity) -> str:
    call = same.call
    with contextlib.suppress(Unstorable):
        is_small = all(value.size <= MOST_BYTES for value in call.values if isinstance(value, np.ndarray))
        if is_small and len(key := json.dumps(encode_call(call))) <= MOST_BYTES:
            return key
    return ""


@dataclass
class Example:
    test: HiddenTest
    pickled: bytes
    history: CallLog
    model: Answer

    def objection(self, at: int, alter: Callable[[Reply], Reply]) -> Message | None:
        """What the test says when one reply is altered; None if it passes.

        A test that only compares a function with itself demands no value, so equal replies are also
        altered together.
        """
        call, reply = self.history[at]
        equal = {n for n, (c, r) in enumerate(self.history) if c.name == call.name and are_alike(r, reply)}
        said = self._run({at}, alter)
        return None if said is not None and len(equal) > 1 and self._run(equal, alter) is None else said

    def _run(self, places: set[int], alter: Callable[[Reply], Reply]) -> Message | None:
        self._places, self._alter, self._at = places, alter, -1
        self.model.caller.watchdog.restart()
        try:
            failure = replay(self.test, [self.pickled], self).failure
        except _Enough:
            return None
        return failure.message if failure else None

    def call(self, call: Call) -> Reply:
        self._at += 1
        if self._at > max(self._places) + 2:
            raise _Enough  # the test has moved on
        reply = self.history[self._at][1] if self._at <= min(self._places) else self.model.call(call)
        return self._alter(reply) if self._at in self._places else reply


def objection_to(example: Example, at: int, path: Path, change: Callable[[Any], Any]) -> Message | None:
    return example.objection(at, lambda reply: replace(reply, value=changed_at(reply.value, path, change)))


def gap_between(a: Reply, b: Reply) -> float:
    return distance(normalise(a.value), normalise(b.value))


def ends_alike(reply: Reply, right: Reply) -> bool:
    return bool(reply.error and right.error.kinds[0] in reply.error.kinds) if right.error else not reply.error


def are_alike(reply: Reply, right: Reply) -> bool:
    return ends_alike(reply, right) and gap_between(reply, right) <= SAME / 100


def shows(reply: Reply, right: Reply) -> bool:
    differs = not ends_alike(reply, right) or gap_between(reply, right) > NOISE / 100
    differs = differs or _nans(reply) != _nans(right)  # which the gap does not tell from infinity
    return differs or bool(reply.changed) or reply.overflowed != right.overflowed


def _nans(reply: Reply) -> int:
    return sum(
        int(np.isnan(leaf).sum()) for leaf in leaves(normalise(reply.value)) if isinstance(leaf, np.ndarray)
    )


def can_ship(reply: Reply, most_bytes: int = 5 * MOST_BYTES) -> bool:
    try:
        return len(json.dumps(encode_reply(reply))) <= most_bytes
    except Unstorable:
        return False
