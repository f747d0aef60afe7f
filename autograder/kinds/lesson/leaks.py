"""Refusing to give an exercise whose solution would also be the answer to one that still earns points."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.checks.calls import Stopped
from autograder.course.master import Master
from autograder.kinds.lesson.exercise import ExerciseTests
from autograder.kinds.lesson.replay import replay
from autograder.kinds.shared.chosen import refusal
from autograder.sandbox.replies import Local

SHORTEST = 10  # characters; a shorter solution turns up in other code by chance
PARTS = (None, 0, 1, 2)  # the whole result, or one of the values in a tuple


def refuse_leaks(master: Master, suites: dict[str, ExerciseTests]) -> None:
    solutions = {cell.name: cell.solution for cell in master.having("answer")}
    for given in master.given_exercises.values():
        leaked = [
            name
            for name, suite in suites.items()
            if suite.exercise.points
            and (_contains(given.text, solutions[name]) or _solves(given.name, given.text, suite))
        ]
        if leaked:
            them = "it" if len(leaked) == 1 else "them"
            raise refusal(
                master.name,
                "given",
                f"{given.name} would hand out the answer to {' and '.join(leaked)}. Give {them} too, or "
                f"make {them} worth 0. Or make {given.name} optional instead, with "
                f"points = {{ {given.name} = 0 }}.",
            )


def _contains(given: str, solution: str) -> bool:
    """Whether every statement of the solution can be read in the given code."""
    shown, statements = ast.unparse(ast.parse(given)), list(_statements(ast.parse(solution).body))
    return sum(map(len, statements)) >= SHORTEST and all(
        re.search(rf"(?<!\w){re.escape(' '.join(statement.split()))}(?!\w)", " ".join(shown.split()))
        for statement in statements
    )


def _statements(body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                yield from _statements(node.body)
            case ast.Return(value=ast.expr() as value):
                yield ast.unparse(value)
            case ast.Expr(value=ast.Constant()):
                pass
            case _:
                yield ast.unparse(node)


def _solves(name: str, source: str, suite: ExerciseTests) -> bool:
    """Whether an answer that only calls the given function passes every test."""
    given, wanted = suite.model[name], suite.model[suite.exercise.name]
    if not (inspect.isfunction(given) and inspect.isfunction(wanted)):
        return False
    if any(re.search(rf"\b{ban.rpartition('.')[2]}\(", source) for ban in suite.exercise.bans):
        return False
    signature, takes = inspect.signature(wanted), inspect.signature(given).parameters
    if any(p.default is p.empty and p.name not in signature.parameters for p in takes.values()):
        return False

    def borrowing(part: int | None) -> Callable[..., Any]:
        def answer(*args: Any, **kwargs: Any) -> Any:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            result = given(**{key: value for key, value in bound.arguments.items() if key in takes})
            return result if part is None or not isinstance(result, tuple) else result[part]

        return answer

    return any(_passes(suite, borrowing(part)) for part in PARTS)


def _passes(suite: ExerciseTests, answer: Callable[..., Any]) -> bool:
    callee = Local(suite.model | {suite.exercise.name: answer})
    try:
        with np.errstate(all="ignore"):
            return not any(replay(test, suite.drawn[test.id][0], callee).failure for test in suite.tests)
    except Stopped:
        return False
