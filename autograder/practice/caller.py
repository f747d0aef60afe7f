"""Calling a function of the notebook as the grader would: on copies, with only plain values coming back."""

import contextlib
import copy
import itertools
import linecache
import numbers
import traceback
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from autograder.checks.calls import Call, CallLog, Error, Frame, Reply
from autograder.checks.objects import Objects
from autograder.checks.tables import is_table
from autograder.core.messages import NOTHING, Message
from autograder.practice.watchdog import Watchdog

MOST_ITEMS = 250_000


def plain(value: Any, tables: bool = False) -> Any:
    """What the sandbox's wire would make of it."""
    if value is None or isinstance(value, bool | str | np.number | np.bool_):
        return value
    if tables and is_table(value):
        return value.copy()
    inner = partial(plain, tables=tables)
    if isinstance(value, numbers.Real | Decimal):
        return int(value) if isinstance(value, int) and abs(value) < 2**63 else float(value)
    if isinstance(value, tuple | set | frozenset):
        return (tuple if isinstance(value, tuple) else frozenset)(map(inner, value))
    if isinstance(value, Mapping):
        return {key: inner(part) for key, part in value.items()}
    if hasattr(type(value), "__array__"):
        array = np.array(value)
        return array if array.dtype.kind in "biuf" else plain(array.tolist())
    return [*map(inner, itertools.islice(value, MOST_ITEMS))] if isinstance(value, Iterable) else value


def as_arrays(value: Any) -> Any:
    """With an array for each list of numbers."""
    if isinstance(value, list):
        with contextlib.suppress(ValueError):
            if (array := np.array(value)).dtype.kind in "biuf":
                return array
    return tuple(map(as_arrays, value)) if isinstance(value, tuple) else value


class Caller:
    def __init__(self, namespace: dict[str, Any], watchdog: Watchdog) -> None:
        self.namespace, self.watchdog = namespace, watchdog
        self.log: CallLog = []
        self.pending: Call | None = None
        self.memory: dict[int, int] = {}  # the most bytes that a call may take, by its id
        self._lines: dict[Frame, str] = {}

    def call(self, call: Call) -> Reply:
        values = [
            _passing_plain(v, call.meets_tables) if callable(v) else copy.deepcopy(v) for v in call.values
        ]
        result, error = None, None
        self.pending = call
        self.watchdog.restart()
        # What a function prints on a hundred calls would bury the verdict.
        with (
            warnings.catch_warnings(record=True) as caught,
            np.errstate(divide="warn", over="warn", invalid="warn", under="ignore"),
            contextlib.redirect_stdout(_Silence()),
            contextlib.redirect_stderr(_Silence()),
        ):
            warnings.simplefilter("default")
            try:
                with _at_most(self.memory.get(id(call))):
                    result = plain(self._take_steps(call, iter(values), caught), call.gives_tables)
            except (Exception, SystemExit) as raised:
                result, error = None, self.describe(raised)
        changed = [at for at, given in enumerate(call.values) if _has_changed(given, values[at])]
        warned = [str(each.message)[:200] for each in caught if issubclass(each.category, RuntimeWarning)]
        reply = Reply(result, error, tuple(changed), tuple(warned[:10]), ())
        self.log.append((call, reply))
        return reply

    def _take_steps(self, call: Call, values: Iterator[Any], warned: list[Any]) -> Any:
        found, result = self.namespace[call.name], None
        objects = Objects(found)
        for number, step in enumerate(call.all_steps):
            args = None if step.args is None else [next(values) for _ in step.args]
            kwargs = {key: next(values) for key in step.kwargs}
            if call.form == "function":
                return found(*args or (), **kwargs)
            warned.clear()
            with contextlib.suppress(*[Exception] * step.raises):
                result = objects.take(number, step.on, step.member, args, kwargs)
        return result

    def describe(self, error: BaseException) -> Error:
        kinds = tuple(kind.__name__ for kind in type(error).__mro__)
        undefined = getattr(error, "name", None) if isinstance(error, NameError) else None
        frames = self.frames(traceback.walk_tb(error.__traceback__))
        return Error(kinds, str(error)[:500], frames, undefined or "")

    def frames(self, stack: Iterable[tuple[Any, int]]) -> tuple[Frame, ...]:
        """Those in the notebook's own functions."""
        own = [
            (Frame(0, (line or 0) - code.co_firstlineno + 1, code.co_name), code.co_filename, line or 0)
            for frame, line in stack
            if frame.f_globals is self.namespace and (code := frame.f_code).co_name != "<module>"
        ][-10:]
        self._lines |= {frame: linecache.getline(file, line).strip() for frame, file, line in own}
        return tuple(frame for frame, _, _ in own)

    def where(self, frames: tuple[Frame, ...]) -> Message:
        code = self._lines.get(frames[-1]) if frames else ""
        return (
            Message(" (in {function}: `{code}`)", function=frames[-1].function, code=code[:200])
            if code
            else NOTHING
        )


class _Silence:
    def write(self, text: str) -> int:
        return len(text)

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        return False


def _passing_plain(function: Callable[..., Any], tables: bool) -> Callable[..., Any]:
    return lambda *args, **kwargs: function(*plain(args, tables), **plain(kwargs, tables))


def _has_changed(given: Any, now: Any) -> bool:
    if isinstance(given, np.ndarray):
        return bool(given.shape != now.shape or given.tobytes() != now.tobytes())
    if is_table(given):
        return not given.equals(now)
    return isinstance(given, list | dict) and repr(given) != repr(now)


@contextlib.contextmanager
def _at_most(size: int | None) -> Iterator[None]:
    if size is None or tracemalloc.is_tracing():
        yield
        return
    tracemalloc.start()
    try:
        yield
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    if peak > size:
        raise MemoryError
