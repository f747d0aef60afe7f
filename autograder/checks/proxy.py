"""The `student` fixture, through which a test uses a student's functions, classes and variables."""

import builtins
import copy
import inspect
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from autograder.checks.calls import BUILD, SET, Call, Callee, CallLog, Error, Instance, Step
from autograder.checks.objects import methods_of

_MIRRORED = {"ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError", "RuntimeError"}
_MIRRORED |= {"AttributeError"}
_methods = cache(methods_of)


class StudentError(Exception):
    """The student's code raised. A subclass also derives from the built-in class, for `pytest.raises`."""


def mirrored(error: Error) -> Exception:
    known = [getattr(builtins, kind) for kind in error.kinds if kind in _MIRRORED]
    raised: Exception = type("StudentError", (StudentError, *known[:1]), {})(str(error))
    return raised


@dataclass(frozen=True)
class Interface:
    """What each name of an assignment is, as the model solution has it."""

    model: dict[str, Any] = field(default_factory=dict)
    variables: Collection[str] = ()
    # The subjects whose results hold a table, and those that meet one anywhere. None stands for all.
    give_tables: Collection[str] | None = ()
    meet_tables: Collection[str] | None = ()

    def marked(self, call: Call) -> Call:
        gives, meets = (some is None or call.subject in some for some in (self.give_tables, self.meet_tables))
        return call._replace(gives_tables=gives, meets_tables=meets) if meets else call


class StudentProxy:
    """`student.f(x)` calls the student's `f`, wherever that runs."""

    def __init__(self, callee: Callee, interface: Interface | None = None) -> None:
        self._callee, self._interface = callee, interface or Interface()
        self._history: CallLog = []
        self._pending: Call | None = None
        self._scripts: dict[str, _Script] = {}

    @property
    def warnings(self) -> tuple[str, ...]:
        """The messages of the warnings that the last call issued."""
        return self._history[-1][1].warnings

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._interface.variables:
            return self._make(Call(name, (), {}, form="variable"))
        if inspect.isclass(cls := self._interface.model.get(name)):
            return partial(self._scripts.setdefault(name, _Script(self, name, cls)).call, BUILD, "")
        return lambda *args, **kwargs: self._make(Call(name, args, kwargs))

    def _make(self, call: Call) -> Any:
        self._pending = call = self._interface.marked(call)
        reply = self._callee.call(call)
        self._history.append((call, reply))
        if reply.error:
            raise mirrored(reply.error)
        return reply.value


class _Script:
    """All that one example has done with a class. Each call repeats it, and so stands on its own."""

    def __init__(self, student: StudentProxy, name: str, cls: type) -> None:
        self._student, self.name = student, name
        self.methods = _methods(cls)
        self._call: Call | None = None
        self._handles: dict[int, Handle] = {}

    def call(self, on: int, member: str, /, *args: Any, **kwargs: Any) -> Any:
        args, kwargs = tuple(map(self._kept, args)), {k: self._kept(v) for k, v in kwargs.items()}
        return self.take(Step(on, member, args, kwargs, self.methods.get(member or "__init__")))

    def take(self, step: Step) -> Any:
        if before := self._call:
            call = before._replace(steps=(*before.steps, step))
        else:
            call = Call(self.name, step.args or (), step.kwargs, form="class")
        try:
            value = self._student._make(call)
        except StudentError:
            self._call = before and before._replace(steps=(*before.steps, step._replace(raises=True)))
            raise
        self._call = call
        if not isinstance(value, Instance):
            return value
        if value.number == len(call.steps):
            self._handles[value.number] = Handle(self, value.number)
        return self._handles.get(value.number, value)

    def _kept(self, value: Any) -> Any:
        """A copy, as the test may change its array before the step is repeated."""
        if isinstance(value, Handle) and value._script is self:
            return Instance(value._number)
        return value if callable(value) or inspect.isgenerator(value) else copy.deepcopy(value)


class Handle:
    """What a test holds in place of an object that lives in the sandbox."""

    _script: _Script
    _number: int

    def __init__(self, script: _Script, number: int) -> None:
        vars(self).update(_script=script, _number=number)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in self._script.methods:
            raise AttributeError(name)
        if name in self._script.methods:
            return partial(self._script.call, self._number, name)
        return self._script.take(Step(self._number, name, None, {}))

    def __setattr__(self, name: str, value: Any) -> None:
        self._script.call(self._number, SET, name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._script.call(self._number, "__call__", *args, **kwargs)

    def __deepcopy__(self, _: object) -> "Handle":
        return self

    def __repr__(self) -> str:
        return f"an object of the class {self._script.name}"
