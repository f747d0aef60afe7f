"""Making one call and reporting all that it did: result or error, changed arguments, warnings."""

import contextlib
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.checks.objects import Objects
from autograder.checks.tables import is_table
from autograder.sandbox import wire
from autograder.sandbox.lacks import lack_behind

CELL_FILE = "<cell {}>"
_NONE = wire.pack(None)
_RESERVE = [bytes(4 << 20)]  # given up when memory runs out, to have room to say where


class Stage:
    """Where calls are made. It keeps the objects of each class's latest call, as the next may go on."""

    def __init__(self, namespace: dict[str, Any], witness: Callable[[Any], object] = id) -> None:
        """`witness` sees each result before it is packed."""
        self._namespace, self._witness = namespace, witness
        self._objects: dict[str, Objects] = {}
        self._given: dict[str, list[tuple[Any, bytes]]] = {}

    def invoke(self, request: list[Any], callback: Callable[[int], Any]) -> list[Any]:
        """Return [packed result, error or None, positions of changed arguments, warnings].

        `replies.request_for` makes the request. The form "lent" is a step that another sandbox asks for.
        """
        name, form, tables, first, steps = request
        if form == "class" and not first:
            self._objects.pop(name, None)
            self._given[name] = []
        given = self._given[name] if form == "class" else []
        unpacked = [[wire.unpack(data, callback, tables=True) for data in step[2] or ()] for step in steps]
        for step, values in zip(steps, unpacked, strict=True):
            given += zip(values, step[2] or (), strict=True)
        result, error = _NONE, None
        # A notebook may have silenced or escalated warnings for itself; every call is judged on the defaults.
        with (
            warnings.catch_warnings(record=True, action="default") as caught,
            np.errstate(divide="warn", over="warn", invalid="warn", under="ignore"),
        ):
            try:
                for number, (step, values) in enumerate(zip(steps, unpacked, strict=True), first):
                    caught.clear()
                    value = self._take(name, form, number, step, values)
                self._witness(value)
                result = wire.pack(value, tables)
            except BaseException as raised:
                if isinstance(raised, MemoryError):
                    _RESERVE.clear()
                error = describe(raised)
        changed = [
            position
            for position, (value, packed) in enumerate(given)
            if (isinstance(value, (np.ndarray, list, dict)) or is_table(value)) and wire.pack(value) != packed
        ]
        # Only numerical trouble is reported. A library's notice or the student's own warning is no fault.
        warned = [str(each.message)[:200] for each in caught if issubclass(each.category, RuntimeWarning)]
        return [result, error, changed, warned[:10]]

    def _take(self, name: str, form: str, number: int, step: list[Any], values: list[Any]) -> Any:
        """The last of `values` are passed by the names in `keywords`."""
        on, member, packed, keywords, may_raise = step
        if name not in self._namespace:
            raise NameError(f"name {name!r} is not defined", name=name)
        found, positional = self._namespace[name], len(values) - len(keywords)
        args, kwargs = values[:positional], dict(zip(keywords, values[positional:], strict=True))
        if form in ("function", "variable"):
            return found(*args, **kwargs) if form == "function" else found
        objects = self._objects.setdefault(name, Objects(found))
        with contextlib.suppress(*[Exception] * may_raise):
            return objects.take(number, on, member, None if packed is None else args, kwargs)


def describe(error: BaseException) -> list[Any]:
    """[names of its classes, message, frames, the name that is undefined, what this machine lacks or None].

    A frame is [cell, line, function or Class.method], for each of the notebook's own.
    """
    frames = [
        [
            int(file[6:-1]),
            line or 0,
            frame.f_code.co_name if "<" in (path := frame.f_code.co_qualname) else path,
        ]
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (file := frame.f_code.co_filename).startswith("<cell ")
    ]
    message, lack = "", None
    with contextlib.suppress(Exception):
        message = str(error)[:500]
        lack = lack_behind(error)
    undefined = str(error.name or "") if isinstance(error, NameError) else ""
    return [[kind.__name__ for kind in type(error).__mro__[:10]], message, frames[-10:], undefined, lack]
