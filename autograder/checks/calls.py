"""One call of a student's function and what came of it, as the tests and the diagnosis see it."""

import builtins
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from autograder.core.messages import Message


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def values(self) -> list[Any]:
        return [*self.args, *self.kwargs.values()]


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

    @property
    def overflowed(self) -> bool:
        raised = self.error is not None and "OverflowError" in self.error.kinds
        return raised or any("overflow" in warning for warning in self.warnings)


class Stopped(BaseException):
    """The student's code ran away or ended its process. Not an Exception, so that no test can swallow it."""

    def __init__(self, key: str, /, timeout: bool = False, **fields: Any) -> None:
        """`key` is a clause about a `{subject}`, such as a function or a cell."""
        self._clause, self.timeout = Message(key, **fields), timeout
        self.frames: tuple[Frame, ...] = ()  # where it was, if that is known

    def of(self, subject: str | Message) -> Message:
        return self._clause.with_fields(subject=subject)

    def sentence(self, subject: str | Message) -> Message:
        return Message("{clause}.", clause=self.of(subject))


class Garbled(Stopped):
    def __init__(self) -> None:
        super().__init__("{subject} sent the grader a reply that is malformed or too large")


class Lambda:
    """A function to pass to a student's code, kept as text so that feedback can show it in a call.

    `Lambda("lambda w: w @ A @ w", A=A)` may use `np` and the values given by name.
    """

    def __init__(self, source: str, **values: Any) -> None:
        self.source, self.values = source, values
        self._function = eval(source, {"np": np, **values})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self.source, self.values

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        Lambda.__init__(self, state[0], **state[1])


CallLog = list[tuple[Call, Reply]]


class Callee(Protocol):
    """Whatever answers a call: a sandbox, the course's own code, or a record of its results."""

    def call(self, call: Call) -> Reply: ...


class StudentError(Exception):
    """The student's function raised. A subclass also derives from the built-in class, for `pytest.raises`."""


class StudentProxy:
    """The `student` fixture: `student.f(x)` calls the student's `f`, wherever that runs."""

    def __init__(self, callee: Callee) -> None:
        self._callee = callee
        self._history: CallLog = []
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
