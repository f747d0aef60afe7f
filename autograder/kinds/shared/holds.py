"""When the grader could not run an answer as its student did, and the wording of each reason."""

import platform

from autograder.checks.calls import Error
from autograder.core import chunks
from autograder.core.messages import NOTHING, Message
from autograder.core.result import SourceLine
from autograder.kinds.shared.program import Program

REASONS = {
    "syntax": Message("It uses syntax that is newer than the grader's Python {python}."),
    "library": Message("It needs the module {name}, which the grader does not offer."),
    "name": Message(
        "It uses {name}, which other versions of Python and its libraries have, but the grader's lack."
    ),
    "stand_in": Message("It needs a result from {name}, for which the grader has only a stand-in."),
    "pandas": Message("It uses {name}, which works in pandas 2, but not in the grader's pandas."),
    "lesson_variable": Message("It uses {name}, from a cell of the lesson that the grader does not run."),
    "uncompiled": Message("It ran out of time or overflowed, as the grader does not compile it with {name}."),
}
HeldAt = tuple[Message, SourceLine | None]  # both empty unless the grader may be what cost points


def hold_of_errors(name: str, errors: list[Error], program: Program) -> HeldAt:
    """For the function or variable `name`, which raised `errors` or was never given its last definition."""
    suspects = [*errors, *(why for names, why in program.problems if name in names)]
    # A definition that failed leaves an earlier one, or a stub, to be judged in its place.
    suspects += [why for names, why in program.problems if _is_syntax(why) and _reaches(name, names, program)]
    for error in suspects:
        for cause in program.causes_of(error):
            if cause.lack and cause.lack[0] in REASONS:
                return reason_for(*cause.lack), program.line_at(cause.frames)
    return NOTHING, None


def reason_for(kind: str, name: str | Message) -> Message:
    return REASONS[kind].with_fields(name=name, python=platform.python_version())


def _is_syntax(error: Error) -> bool:
    return error.lack is not None and error.lack[0] == "syntax"


def _reaches(name: str, others: list[str], program: Program) -> bool:
    return not chunks.bound_names(program.code_behind(name)).isdisjoint(others)
