"""What a master's check cells and public rules use. Students have no Linlab, so a notebook carries a copy."""

import contextlib
import io
import json
import os
import traceback
import types
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograder.checks.calls import Lambda, Stopped
from autograder.checks.values import as_array, as_flag, as_number, as_parts, assert_close, says
from autograder.core.messages import NOTHING, Language, Message
from autograder.practice.caller import Caller, as_arrays, plain
from autograder.practice.findings import Finding, explain_error
from autograder.practice.rules import rule
from autograder.practice.stale import FailedCells
from autograder.practice.tutor import LESSON, Tutor
from autograder.practice.watchdog import Watchdog, at_the_loop

__all__ = [
    "Lambda",
    "as_array",
    "as_flag",
    "as_number",
    "as_parts",
    "assert_close",
    "check",
    "expect",
    "rule",
    "says",
]

SETTINGS, TEXTS = "settings.json", "texts.json"
Examples = Callable[[], None]


class CheckFailed(AssertionError):
    mistakes: tuple[str, ...] = ()

    def _render_traceback_(self) -> list[str]:
        return [f"✗ {self}"]


def expect(actual: Any, expected: Any, what: str = "the result", tolerance: float = 1e-6) -> None:
    """Compare by value, so that lists, tuples and arrays all pass."""

    def fail(key: str, **fields: Any) -> AssertionError:
        return AssertionError(Message(key, what=Message(what), **{k: str(v) for k, v in fields.items()}))

    if actual is None and expected is not None:
        raise fail("{what} is None. Is a return missing?")
    if expected is None or isinstance(expected, str | set | frozenset):
        same = (set(actual) if isinstance(expected, set | frozenset) else actual) == expected
    else:
        found, wanted = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
        if found.shape != wanted.shape:
            raise fail("{what} has shape {a}, but should have shape {b}.", a=found.shape, b=wanted.shape)
        same = np.allclose(found, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
    if not np.all(same):
        raise fail("{what} should be {expected}, but yours is {actual}.", expected=expected, actual=actual)


class Checker:
    def __init__(
        self, seconds: float = 10, tutor: Tutor | None = None, cells: FailedCells | None = None
    ) -> None:
        self._seconds, self._tutor, self._cells = seconds, tutor, cells

    def __call__(self, name: str, passed: str | Message = "") -> Callable[[Examples], None]:
        """Run the function below at once, then the practice calls, and say in plain words how it went."""
        return partial(self._run, name, passed)

    def error_behind(self, name: str) -> str:
        return self._cells.error_behind(name) if self._cells else ""

    def _run(self, name: str, passed: str | Message, examples: Examples) -> None:
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise CheckFailed(
                "These checks award no points. Grade with `linlab grade`, in the course folder."
            )
        tutor = self._tutor if self._tutor and self._tutor.knows(name) else None
        caller = Caller(examples.__globals__, Watchdog(self._seconds))
        try:
            with caller.watchdog:
                finding = self._find(name, examples, tutor, caller)
        except Stopped as stop:
            clause = Message(
                "it seems to be in a loop that never ends, and was stopped after {seconds:g} s{where}"
            )
            where = caller.where(caller.frames(at_the_loop(traceback.walk_tb(stop.__traceback__))))
            finding = Finding(clause.with_fields(seconds=self._seconds, where=where), call=caller.pending)
        if finding:
            failure = CheckFailed(finding.worded(name))
            failure.mistakes = tuple(mistake for mistake, _ in finding.names)
            raise failure
        if tutor:
            print(Message("✓ {name} passes the worked examples and the practice calls.", name=name))
        else:
            print(
                Message(
                    "✓ {name} {passed}.", name=name, passed=passed or Message("passes the worked examples")
                )
            )

    def _find(self, name: str, examples: Examples, tutor: Tutor | None, caller: Caller) -> Finding | None:
        if kind := self.error_behind(name):
            clause = Message("its cell stopped with an error ({kind}), so mend that cell and run it again")
            return Finding(clause.with_fields(kind=kind))
        clause, is_all = _try_examples(examples, caller, {})
        if clause and not is_all and isinstance(function := caller.namespace.get(name), types.FunctionType):
            # A list or a matrix is as right as an array, though an example may not compute with it.
            converted = {name: lambda *args, **kwargs: as_arrays(plain(function(*args, **kwargs)))}
            with contextlib.redirect_stdout(io.StringIO()):
                clause = _try_examples(examples, caller, converted)[0] and clause
        practised = tutor.examine(name, caller) if tutor and not is_all and name in caller.namespace else None
        return practised or (Finding(clause) if clause else None)


def _try_examples(examples: Examples, caller: Caller, replaced: dict[str, Any]) -> tuple[Message, bool]:
    """What went wrong, and whether that is all there is to say."""
    # With globals of its own, a student's `expect` is not in the way, and its frames differ from theirs.
    names = caller.namespace | {"expect": expect} | replaced
    try:
        types.FunctionType(examples.__code__, names, closure=examples.__closure__)()
    except (Exception, SystemExit) as raised:
        if isinstance(raised, AssertionError) and raised.args and isinstance(raised.args[0], Message):
            return raised.args[0], False
        error = caller.describe(raised)
        if error.frames:
            return explain_error(error, caller.where(error.frames)), "NotImplementedError" in error.kinds
        if error.undefined:
            clause = Message(
                "`{name}` is not defined yet, so run the cell that defines it, and then this one"
            )
            return clause.with_fields(name=error.undefined), True
        if isinstance(raised, AssertionError):
            return Message(str(raised)) or Message("it fails a worked example above"), False
        clause = Message("its arguments or its result are not in the form that the docstring gives ({error})")
        return clause.with_fields(error=str(error)), False
    return NOTHING, False


check = Checker()


def install(files: dict[str, bytes], namespace: dict[str, Any]) -> Checker:
    """Give a notebook its checks. They have a name of their own, as a student may define `check`."""
    Message.language = Language(texts=json.loads(files.get(TEXTS, "{}")))
    tutor = Tutor(files) if LESSON in files else None
    checker = Checker(json.loads(files[SETTINGS])["seconds"], tutor, FailedCells(namespace))
    namespace["linlab_check"] = checker
    namespace.setdefault("check", checker)
    namespace.setdefault("expect", expect)
    return checker
