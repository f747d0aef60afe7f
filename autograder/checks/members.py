"""Looking for a general mistake in one method or attribute of a class, as if that were a function."""

from collections.abc import Callable
from dataclasses import replace

from autograder.checks.calls import Call
from autograder.checks.evidence import Evidence, Named
from autograder.core.messages import Message


def by_member(evidence: Evidence, recognise: Callable[[Evidence], Named]) -> Named:
    if evidence.calls[0].form == "variable":
        # It has one value, however many tests read it, and no `return` to miss.
        return None if evidence.seen[0].raw is None else recognise(_only(evidence, [0]))
    members = {call.member for call, _, _ in evidence.wrong}
    if len(members) != 1 or not (member := members.pop()):
        return recognise(evidence)
    own = _only(evidence, [at for at, call in enumerate(evidence.calls) if call.member == member])
    named = recognise(own)
    if own.calls[0].steps[-1].signature and not (named and named[0] == "ignored_argument"):
        named = recognise(_as_function(own)) or named
    return (named[0], Message("In `{member}`: {hint}", member=member, hint=named[1])) if named else None


def _only(evidence: Evidence, kept: list[int]) -> Evidence:
    calls, seen, right = evidence.calls, evidence.seen, evidence.right
    return replace(
        evidence, calls=[calls[i] for i in kept], seen=[seen[i] for i in kept], right=[right[i] for i in kept]
    )


def _as_function(evidence: Evidence) -> Evidence:
    """With the method's arguments where the constructor's were, so that experiments change those."""
    signature = evidence.calls[0].steps[-1].signature
    assert signature
    return replace(
        evidence,
        signature=signature,
        calls=[*map(_swapped, evidence.calls)],
        model=lambda call: evidence.model(_swapped(call)),
        student=lambda call: evidence.student(_swapped(call)),
    )


def _swapped(call: Call) -> Call:
    *earlier, last = call.steps
    steps = (*earlier, last._replace(args=call.args, kwargs=call.kwargs))
    return call._replace(args=last.args or (), kwargs=last.kwargs, steps=steps)
