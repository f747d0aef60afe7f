"""Choosing the lines that a student pastes into the notebook, so that they show what went wrong."""

import itertools
from typing import Any

from autograder.checks.calls import Call, CallLog, Reply
from autograder.checks.compare import distance, normalise
from autograder.checks.evidence import Observed, argument_name
from autograder.checks.render import (
    MAX_PASTED,
    is_pasteable,
    render_call,
    render_change,
    render_count,
    render_difference,
    render_value,
)
from autograder.checks.tables import is_table
from autograder.core.messages import NOTHING, Message, verbatim
from autograder.kinds.lesson.exercise import ExerciseTests
from autograder.kinds.lesson.replay import Failure
from autograder.sandbox.replies import Local

Shown = dict[str, Any]  # a check's `call`, `got` and `expected`
_TOO_LARGE = Message("The input is too large to print; the call below has the same size.")
_ENDLESS = Message("Save your notebook before you paste this call: it may never end. The ■ button stops it.")


def show_change(call: Call, position: int, name: str) -> Shown:
    expected = verbatim(render_value(call.values[position])) if is_pasteable(call) else NOTHING
    return {"call": render_change(call, position, name), "expected": expected} if _stand_in(call) else {}


def _stand_in(call: Call) -> str:
    """Random numbers can stand for a large array, but nothing can stand for a large table."""
    return (
        "" if any(is_table(value) and value.size > MAX_PASTED for value in call.values) else render_call(call)
    )


def show_failure(suite: ExerciseTests, failure: Failure) -> tuple[Shown, Message]:
    """With a remark on the call, if it needs one."""
    model = Local(suite.model)
    if failure.stop or not failure.history:
        if not (call := failure.pending):
            return {}, NOTHING
        expected = _outcome(model.call(call), True) if is_pasteable(call) else NOTHING
        remark = _ENDLESS if failure.stop and failure.stop.timeout else NOTHING
        return {"call": _stand_in(call), "expected": expected}, remark
    if (
        not failure.error
        and suite.exercise.form == "function"
        and (shown := _two_calls(failure.history, model))
    ):
        return shown, NOTHING
    call, reply = _telling_call(suite, failure)
    if not is_pasteable(call):
        text = _stand_in(call)
        return {"call": text}, _TOO_LARGE if text else NOTHING
    right = model.call(call)
    got, expected = _outcome(reply), _outcome(right, True)
    if got != expected:
        return {"call": render_call(call), "got": got, "expected": expected}, NOTHING
    text, found, wanted = render_difference(call, reply.value, right.value)
    if found != wanted:
        return {"call": text, "got": verbatim(found), "expected": verbatim(wanted)}, NOTHING
    # The result is right, so the fault lies in how it was reached.
    for position, value in enumerate(call.values):
        name = argument_name(suite.diagnostician.signature, call, position)
        if position in reply.changed:
            return show_change(call, position, name), NOTHING
        if callable(value):
            return {"call": render_count(call, position, name)}, NOTHING
    return {}, NOTHING


def _two_calls(history: CallLog, model: Local) -> Shown:
    """For what no single call shows: a result that changes by itself, or that ignores an argument."""
    made = [(render_call(call), call, reply) for call, reply in history[:40] if is_pasteable(call)]
    never_moves = all(_are_same(reply, history[0][1]) for _, reply in history)
    for (text, call, reply), (again, other_call, other) in itertools.combinations(made, 2):
        if (text == again and not _are_same(reply, other)) or (never_moves and text != again):
            rights = model.call(call), model.call(other_call)
            if _are_same(*rights) != _are_same(reply, other):
                got, expected = (
                    verbatim(render_value([one.value for one in both])) for both in ((reply, other), rights)
                )
                return {
                    "call": f"first = {text}\nsecond = {again}\n[first, second]",
                    "got": got,
                    "expected": expected,
                }
    return {}


def _are_same(a: Reply, b: Reply) -> bool:
    return distance(normalise(a.value), normalise(b.value)) == 0


def _telling_call(suite: ExerciseTests, failure: Failure) -> tuple[Call, Reply]:
    """The call that the test failed on, unless an earlier one was wrong and that one was not."""
    if not failure.error:
        for call, reply in reversed(failure.history):
            seen = Observed.of(reply, suite.mistakes.compared_by.get(call.name))
            if reply.overflowed or suite.diagnostician.differs(call, seen):
                return call, reply
    return failure.history[-1]


def _outcome(reply: Reply, is_model: bool = False) -> Message:
    if reply.error:
        return Message("a {error}", error=reply.error.kinds[0]) if is_model else verbatim(str(reply.error))
    warned = [Message("Warning: {text}", text=text) for text in reply.warnings[: 0 if is_model else 2]]
    return Message("{lines:\n}", lines=[render_value(reply.value), *warned])
