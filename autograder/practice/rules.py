"""Public rules: tests that ship as they are written, for what no recorded result can show."""

import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from autograder.checks.calls import Callee, CallLog
from autograder.checks.proxy import Interface, StudentError, StudentProxy
from autograder.core.messages import NOTHING, Message

Rule = Callable[[Any], None]


def rule(exercise: str) -> Callable[[Rule], Rule]:
    """A function of `student` in `private/practice.py`. The student reads its docstring."""

    def tag(function: Rule) -> Rule:
        function.__dict__["exercise"] = exercise
        return function

    return tag


class Broken(NamedTuple):
    title: Message
    message: Message  # empty if the function raised
    history: CallLog
    mark: str  # the rule and the line that failed, by which a catalogued mistake is known


def rules_in(source: str, file: str = "practice.py") -> dict[str, list[Rule]]:
    namespace: dict[str, Any] = {"__name__": "practice"}
    exec(compile(source, file, "exec"), namespace)
    rules: dict[str, list[Rule]] = {}
    for value in namespace.values():
        if callable(value) and isinstance(exercise := getattr(value, "exercise", None), str):
            rules.setdefault(exercise, []).append(value)
    return rules


def broken_rules(rules: list[Rule], callee: Callee, namespace: dict[str, Any]) -> list[Broken]:
    broken = []
    for test in rules:
        student = StudentProxy(callee, Interface(namespace, (), None, None))
        try:
            test(student)
        except Exception as error:
            if isinstance(error, StudentError):
                message = NOTHING
            elif isinstance(error, AssertionError) and error.args:
                message = error.args[0] if isinstance(error.args[0], Message) else Message(str(error))
            else:
                message = Message("the result is not in the form asked for")
            lines = [n for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is test.__globals__]
            title = Message(" ".join((test.__doc__ or "").split()))
            broken.append(Broken(title, message, student._history, f"{lines} {type(error).__name__}"))
    return broken
