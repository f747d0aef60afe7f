"""Calls on their way into a sandbox, and the checking of what comes back."""

from collections.abc import Callable
from typing import Any

from autograder.checks.calls import Call, Error, Frame, Garbled, Reply
from autograder.sandbox import wire
from autograder.sandbox.invoke import invoke


def pack_call(call: Call) -> list[bytes]:
    return [wire.pack_function(i) if callable(v) else wire.pack(v) for i, v in enumerate(call.values)]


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


def read_reply(raw: list[Any]) -> Reply:
    """Check every field of what a sandbox sent."""
    match raw:
        case [bytes(value), error, list(changed), list(warnings), list(banned)] if _all(
            changed, int
        ) and _all(warnings + banned, str):
            try:
                result = wire.unpack(value)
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
    """The course's own functions, run in this process but through the same encoding as a student's."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def call(self, call: Call) -> Reply:
        def callback(position: int) -> Callable[..., Any]:
            function = call.values[position]
            return lambda *args, **kwargs: function(*wire.unpack(wire.pack(args)), **kwargs)

        return read_reply(
            [*invoke(self.namespace, call.name, pack_call(call), list(call.kwargs), callback), []]
        )
