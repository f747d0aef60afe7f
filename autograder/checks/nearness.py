"""Whether a test fails only on the last digits, as it does behind a guard such as `a / (b + 1e-8)`."""

from dataclasses import dataclass, replace

import numpy as np

from autograder.checks.calls import Call, Callee, CallLog, Reply
from autograder.checks.compare import leaves, normalise

RELATIVE, ABSOLUTE = 1e-5, 1e-6


@dataclass(frozen=True)
class Corrected:
    """The student's function, with the model solution's result wherever its own is nearly that."""

    student: Callee
    model: Callee

    def call(self, call: Call) -> Reply:
        reply, right = self.student.call(call), self.model.call(call)
        return replace(reply, value=right.value) if _is_near(reply, right) else reply

    def may_mend(self, calls: CallLog) -> bool:
        return bool(calls) and all(_is_near(reply, self.model.call(call)) for call, reply in calls)


def _is_near(reply: Reply, right: Reply) -> bool:
    if reply.error or right.error:
        return bool(reply.error and right.error)
    found, wanted = normalise(reply.value), normalise(right.value)
    if type(found) is not type(wanted) or (isinstance(found, dict) and found.keys() != wanted.keys()):
        return False
    ours, theirs = leaves(found), leaves(wanted)
    return len(ours) == len(theirs) and all(map(_are_near, ours, theirs))


def _are_near(a: object, b: object) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a.shape == b.shape and np.allclose(a, b, RELATIVE, ABSOLUTE, equal_nan=True)
    return type(a) is type(b) and a == b
