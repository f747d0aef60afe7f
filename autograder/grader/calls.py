"""One call of a student's function and what came of it, as the tests and the diagnosis see it."""

import builtins
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from autograder.sandbox import wire
from autograder.sandbox.invoke import invoke
from autograder.sandbox.watch import Stopped


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def values(self) -> list[Any]:
        return [*self.args, *self.kwargs.values()]

    def packed(self) -> list[bytes]:
        return [wire.pack_function(i) if callable(v) else wire.pack(v) for i, v in enumerate(self.values)]


class Frame(NamedTuple):
    cell: int
    line: int
    function: str


class Error(NamedTuple):
    kinds: tuple[str, ...]  # its class, then the classes that it derives from
    message: str
    frames: tuple[Frame, ...]
    undefined: str = ""  # the name that a NameError missed
    lack: tuple[str, str] | None = None  # the kind and the name of what the grader's machine lacks

    @classmethod
    def read(cls, raw: Any) -> "Error":
        match raw:
            case [[_, *_] as kinds, str(message), list(frames), str(name), None | [str(), str()] as lack] if (
                _all(kinds, str) and all(map(_is_frame, frames))
            ):
                return cls(
                    tuple(kind[:80] for kind in kinds[:10]),
                    message[:500],
                    tuple(Frame(*frame) for frame in frames[-10:]),
                    name[:80],
                    (lack[0], lack[1][:80]) if lack else None,
                )
        raise Stopped.garbled()

    def __str__(self) -> str:
        kind = next((kind for kind in self.kinds if not kind.startswith("_")), "Error")
        return f"{kind}: {self.message}" if self.message else kind


@dataclass(frozen=True)
class Reply:
    value: Any
    error: Error | None
    changed: tuple[int, ...]  # positions in `Call.values`
    warnings: tuple[str, ...]
    banned: tuple[str, ...]

    @classmethod
    def read(cls, raw: list[Any]) -> "Reply":
        """Check every field of what a sandbox sent."""
        match raw:
            case [bytes(value), error, list(changed), list(warnings), list(banned)] if _all(
                changed, int
            ) and _all(warnings + banned, str):
                try:
                    result = wire.unpack(value)
                except wire.Malformed:
                    raise Stopped.garbled() from None
                failure = None if error is None else Error.read(error)
                warned, called = (tuple(text[:200] for text in texts[:10]) for texts in (warnings, banned))
                return cls(result, failure, tuple(changed[:20]), warned, called)
        raise Stopped.garbled()

    @property
    def overflowed(self) -> bool:
        raised = self.error is not None and "OverflowError" in self.error.kinds
        return raised or any("overflow" in warning for warning in self.warnings)


def _all(items: Any, kind: type) -> bool:
    return all(type(item) is kind for item in items)


def _is_frame(raw: Any) -> bool:
    return isinstance(raw, list) and [type(part) for part in raw] == [int, int, str]


class Callee(Protocol):
    def call(self, call: Call) -> Reply: ...


class Local:
    """The course's own functions, run in this process but through the same encoding as a student's."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def call(self, call: Call) -> Reply:
        def callback(position: int) -> Callable[..., Any]:
            function = call.values[position]
            return lambda *args, **kwargs: function(*wire.unpack(wire.pack(args)), **kwargs)

        return Reply.read(
            [*invoke(self.namespace, call.name, call.packed(), list(call.kwargs), callback), []]
        )


class StudentError(Exception):
    """The student's function raised. A subclass also derives from the built-in class, for `pytest.raises`."""


class Student:
    """The `student` fixture: `student.f(x)` calls the student's `f`, wherever that runs."""

    def __init__(self, callee: Callee) -> None:
        self._callee = callee
        self._history: list[tuple[Call, Reply]] = []
        self._pending: Call | None = None

    @property
    def warnings(self) -> tuple[str, ...]:
        """The messages of the warnings that the last call issued."""
        return self._history[-1][1].warnings

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        def forward(*args: Any, **kwargs: Any) -> Any:
            self._pending = call = Call(name, args, kwargs)
            reply = self._callee.call(call)
            self._history.append((call, reply))
            if reply.error:
                known = (getattr(builtins, kind, None) for kind in reply.error.kinds if kind in _MIRRORED)
                raise type("StudentError", (StudentError, *filter(None, [next(known, None)])), {})(
                    str(reply.error)
                )
            return reply.value

        return forward


_MIRRORED = {"ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError", "RuntimeError"}
