"""Calling one function and reporting all that it did: result or error, changed arguments, warnings."""

import contextlib
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.lacks import lack_behind

CELL_FILE = "<cell {}>"
_RESERVE = [bytes(4 << 20)]  # given up when memory runs out, to have room to say where


def invoke(
    namespace: dict[str, Any],
    name: str,
    packed: list[bytes],
    keywords: list[str],
    callback: Callable[[int], Any],
) -> list[Any]:
    """Return [packed result, error or None, positions of changed arguments, warnings].

    The last arguments of `packed` are passed by the names in `keywords`.
    """
    values = [wire.unpack(data, callback) for data in packed]
    positional = len(values) - len(keywords)
    result, error = wire.pack(None), None
    # A notebook may have silenced or escalated warnings for itself; every call is judged on the defaults.
    with (
        warnings.catch_warnings(record=True, action="default") as caught,
        np.errstate(divide="warn", over="warn", invalid="warn", under="ignore"),
    ):
        try:
            if name not in namespace:
                raise NameError(f"name {name!r} is not defined", name=name)
            named = dict(zip(keywords, values[positional:], strict=True))
            result = wire.pack(namespace[name](*values[:positional], **named))
        except BaseException as raised:
            if isinstance(raised, MemoryError):
                _RESERVE.clear()
            error = describe(raised)
    changed = [
        position
        for position, value in enumerate(values)
        if isinstance(value, np.ndarray | list | dict) and wire.pack(value) != packed[position]
    ]
    # Only numerical trouble is reported. A library's notice or the student's own warning is no fault.
    warned = [str(each.message)[:200] for each in caught or () if issubclass(each.category, RuntimeWarning)]
    return [result, error, changed, warned[:10]]


def describe(error: BaseException) -> list[Any]:
    """[names of its classes, message, frames, the name that is undefined, what this machine lacks or None].

    A frame is [cell, line, function], for each of the notebook's own.
    """
    frames = [
        [int(file[6:-1]), line or 0, frame.f_code.co_name]
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (file := frame.f_code.co_filename).startswith("<cell ")
    ]
    message, lack = "", None
    with contextlib.suppress(Exception):
        message = str(error)[:500]
        lack = lack_behind(error)
    undefined = str(error.name or "") if isinstance(error, NameError) else ""
    return [[kind.__name__ for kind in type(error).__mro__[:10]], message, frames[-10:], undefined, lack]
