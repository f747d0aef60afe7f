"""One call of a student's function and what came of it, as the tests and the diagnosis see it."""

import inspect
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from autograder.core.messages import Message

Form = Literal["function", "class", "variable"]
BUILD, SET = -1, "__setattr__"


@dataclass(frozen=True)
class Instance:
    """Stands for an object in the sandbox: the one that the step of this number first gave."""

    number: int

    def __repr__(self) -> str:
        return f"obj{self.number + 1}" if self.number else "obj"


class Step(NamedTuple):
    """One thing done with a class: building an object, calling a method or reading an attribute."""

    on: int  # the object's number, or BUILD
    member: str
    args: tuple[Any, ...] | None  # None reads the member
    kwargs: dict[str, Any]
    signature: inspect.Signature | None = None  # the model solution's
    raises: bool = False  # and the test went on

    @property
    def values(self) -> list[Any]:
        return [*(self.args or ()), *self.kwargs.values()]


class Call(NamedTuple):
    """It stands alone. On a class, step 0 builds an object from `args`, and the last gives the result."""

    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    steps: tuple[Step, ...] = ()  # numbered from 1
    form: Form = "function"
    # Whether a table stays one in the result, and on its way to a test's function. If not, it is an array.
    gives_tables: bool = False
    meets_tables: bool = False

    @property
    def values(self) -> list[Any]:
        return [*self.args, *self.kwargs.values(), *(value for step in self.steps for value in step.values)]

    @property
    def all_steps(self) -> tuple[Step, ...]:
        return (Step(BUILD, "", self.args, self.kwargs), *self.steps)

    @property
    def member(self) -> str:
        return self.steps[-1].member if self.steps else ""

    @property
    def subject(self) -> str:
        return f"{self.name}.{self.member}" if self.member else self.name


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
