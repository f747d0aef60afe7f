"""Whether the grader may be what cost an attempt its points."""

import re

from autograder.core.messages import NOTHING
from autograder.kinds.lesson.exercise import Attempt
from autograder.kinds.shared.holds import HeldAt, hold_of_errors, reason_for
from autograder.kinds.shared.program import Program

_IMPORTS_NUMBA = re.compile(r"^[ \t]*(?:from numba\b|import .*\bnumba\b)", re.MULTILINE)
_COMPILES = re.compile(r"(?:@|= *)(?:\w+\.)?(?:n?jit|vectorize)\b")


def hold_of_attempt(name: str, attempt: Attempt, program: Program) -> HeldAt:
    if attempt.is_perfect or attempt.banned:
        return NOTHING, None
    failures = [failure for failure in attempt.failures.values() if failure]
    held = hold_of_errors(name, [failure.error for failure in failures if failure.error], program)
    # Compiled code is far quicker, and overflows in silence.
    for failure in failures if not held[0] and _is_compiled(name, program) else ():
        if (failure.stop and failure.stop.timeout) or any(reply.overflowed for _, reply in failure.history):
            return reason_for("uncompiled", "numba"), None
    return held


def _is_compiled(name: str, program: Program) -> bool:
    imports = any(_IMPORTS_NUMBA.search(cell.text) for cell in program.cells)
    return imports and bool(_COMPILES.search(program.code_behind(name)))
