"""For the audit: pasting each call of the feedback into a notebook, beside the mistake and a right answer."""

import ast
from dataclasses import replace

from autograder.checks.calls import Call, Reply, Stopped
from autograder.checks.compare import distance, normalise
from autograder.core.messages import NOTHING
from autograder.core.result import Check, ExerciseResult
from autograder.course.master import Master
from autograder.intake.graft import Code
from autograder.kinds.lesson.exercise import ExerciseTests
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session
from autograder.sandbox.client import ForkServer
from autograder.sandbox.replies import Local


def unshown(
    result: ExerciseResult, program: Program, suite: ExerciseTests, master: Master, server: ForkServer
) -> str:
    """The breach, if a pasted call looks the same with the mistaken function as with the model solution."""
    checks = {f"pasted_{number}": check for number, check in enumerate(result.checks) if check.call}
    try:
        cell = "\n".join(_as_function(name, check.call) for name, check in checks.items())
    except SyntaxError as error:
        return f"is given a call that cannot be pasted: {error.text}"
    right = dict(suite.model)
    exec(cell, right)
    with Session(server, master, replace(program, cells=[*program.cells, Code(NOTHING, cell)])) as session:
        for name, check in checks.items():
            call = Call(name, (), {}, gives_tables=True)
            try:
                session.begin()
                if _look_alike(session.call(call), Local(right).call(call)):
                    return _breach(check)
            except Stopped:
                continue  # a call that never ends is plain to see
    return ""


def _as_function(name: str, text: str) -> str:
    """It returns what a notebook would show: the value of the last line."""
    *body, last = ast.parse(text).body
    assert isinstance(last, ast.Expr)
    (function,) = ast.parse(f"def {name}(): pass").body
    assert isinstance(function, ast.FunctionDef)
    function.body = [*body, ast.Return(last.value)]
    return ast.unparse(function)


def _look_alike(wrong: Reply, right: Reply) -> bool:
    if wrong.error or right.error:
        return bool(wrong.error and right.error and wrong.error.kinds[0] == right.error.kinds[0])
    # A list in place of an array is no mistake to see. Infinity for NaN is, and so are floats for ints.
    texts = repr(wrong.value), repr(right.value)
    are_equal = distance(normalise(wrong.value), normalise(right.value)) == 0
    marks = {(text.count("nan"), text.count(".")) for text in texts}
    same = texts[0] == texts[1] or (are_equal and len(marks) == 1)
    return same and set(wrong.warnings) <= set(right.warnings)


def _breach(check: Check) -> str:
    call = " ".join(check.call.split())[:200]
    return f'is given a call that does not show it, for "{check.title}" ({check.message}): {call}'
