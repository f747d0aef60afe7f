"""Calls on their way into a sandbox, and the checking of what comes back."""

from collections.abc import Callable
from functools import partial
from typing import Any

from autograder.checks.calls import Call, Error, Frame, Garbled, Reply, Step
from autograder.sandbox import wire
from autograder.sandbox.invoke import Stage


def pack_step(step: Step, position: int = 0) -> list[Any]:
    """`position` is that of its first value among the call's."""
    packed = [
        wire.pack_function(i) if callable(v) else wire.pack(v) for i, v in enumerate(step.values, position)
    ]
    return [step.on, step.member, None if step.args is None else packed, list(step.kwargs), step.raises]


def request_for(call: Call, latest: tuple[Call, Reply] | None) -> list[Any]:
    """If the call adds one step to the `latest` on its class, only that is taken, on the same objects."""
    first = len(call.steps) if latest and _goes_on(call, *latest) else 0
    steps, position = [], 0
    for number, step in enumerate(call.all_steps):
        if number >= first:
            steps.append(pack_step(step, position))
        position += len(step.values)
    return [call.name, call.form, call.gives_tables, first, steps]


def _goes_on(call: Call, before: Call, reply: Reply) -> bool:
    if len(call.steps) != len(before.steps) + 1:
        return False
    pairs = zip(call.all_steps, before.all_steps, strict=False)
    same = all(new.args is old.args and new.kwargs is old.kwargs for new, old in pairs)
    return same and call.all_steps[-2].raises == bool(reply.error)


def read_error(raw: Any) -> Error:
    match raw:
        case [[_, *_] as kinds, str(message), list(frames), str(name), None | [str(), str()] as lack] if _all(
            kinds, str
        ) and all(map(_is_frame, frames)):
            return Error(
                tuple(kind[:80] for kind in kinds[:10]),
                message[:500],
                tuple(Frame(*frame) for frame in frames[-10:]),
                name[:80],
                (lack[0], lack[1][:80]) if lack else None,
            )
    raise Garbled()


def read_reply(raw: list[Any], tables: bool = False) -> Reply:
    """Check every field of what a sandbox sent."""
    match raw:
        case [bytes(value), error, list(changed), list(warnings), list(banned)] if _all(
            changed, int
        ) and _all(warnings + banned, str):
            try:
                result = wire.unpack(value, tables=tables)
            except wire.Malformed:
                raise Garbled() from None
            failure = None if error is None else read_error(error)
            warned, called = (tuple(text[:200] for text in texts[:10]) for texts in (warnings, banned))
            return Reply(result, failure, tuple(changed[:20]), warned, called)
    raise Garbled()


def _all(items: Any, kind: type) -> bool:
    return all(type(item) is kind for item in items)


def _is_frame(raw: Any) -> bool:
    return isinstance(raw, list) and [type(part) for part in raw] == [int, int, str]


class Local:
    """The course's own answers, run in this process but through the same encoding as a student's."""

    def __init__(self, namespace: dict[str, Any], witness: Callable[[Any], object] = id) -> None:
        """`witness` sees each result, and all that goes to a test's function or comes from it."""
        self._stage, self._witness = Stage(namespace, witness), witness
        self._latest: dict[str, tuple[Call, Reply]] = {}

    def call(self, call: Call) -> Reply:
        def ask(position: int, /, *args: Any, **kwargs: Any) -> Any:
            self._witness([args, kwargs])
            args = wire.unpack(wire.pack(args, call.meets_tables), tables=True)
            self._witness(answer := call.values[position](*args, **kwargs))
            return answer

        request = request_for(call, self._latest.pop(call.name, None))
        report = self._stage.invoke(request, lambda position: partial(ask, position))
        reply = read_reply([*report, []], call.gives_tables)
        if call.form == "class":
            self._latest[call.name] = call, reply
        return reply
