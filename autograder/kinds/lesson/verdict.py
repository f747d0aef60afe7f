"""Putting an attempt into the words that the student reads."""

from autograder.checks.calls import Call, Error, Reply
from autograder.checks.diagnose import Diagnosis
from autograder.checks.evidence import Observed, argument_name
from autograder.checks.render import is_pasteable, render_call, render_value
from autograder.core.result import Check, ExerciseResult, ExerciseStatus
from autograder.kinds.lesson.exercise import Attempt, ExerciseTests
from autograder.kinds.lesson.holds import hold_of_attempt
from autograder.kinds.lesson.replay import Failure
from autograder.kinds.shared.session import Program
from autograder.sandbox.replies import Local

_NEAR = (
    "Your results are right to about five digits, but not beyond. "
    "Look for a small constant such as `+ 1e-8`, for clipping or for rounding, and take it out."
)


def verdict(suite: ExerciseTests, attempt: Attempt, program: Program, diagnosis: Diagnosis) -> ExerciseResult:
    exercise = suite.exercise
    checks = [_check(suite, test.title, attempt, test.id) for test in suite.tests]
    if attempt.changed:
        call, reply = attempt.changed
        name = argument_name(suite.diagnostician.signature, call, reply.changed[0])
        title, message = "The arguments are left as they were.", f"The call changed `{name}`."
        checks.append(Check(title=title, passed=False, message=message, call=render_call(call)))
    status, message, line = _headline(suite, attempt, program, checks)
    if attempt.banned:
        diagnosis = Diagnosis("banned_call", "The text above the exercise says what to use instead.")
    elif attempt.near and not diagnosis.mistake and attempt.near == _failed_tests(attempt):
        diagnosis = Diagnosis("last_digits", _NEAR)
    elif variable := _lesson_variable(suite, attempt, program):
        hint = (
            f"`{variable}` is a variable of the lesson. It exists in your notebook, but not during grading, "
            "where the inputs are different. Compute the result from the function's arguments."
        )
        diagnosis = Diagnosis("lesson_variable", hint)
    held, place = hold_of_attempt(exercise.name, attempt, program)
    if held:
        status, line, checks, diagnosis = "error", place or line, [], Diagnosis()
        message = f"The grader could not run {exercise.name} as you did. {held}"
    return ExerciseResult(
        name=exercise.name,
        status=status,
        points=attempt.points,
        max_points=exercise.points,
        mistake=diagnosis.mistake,
        hint=diagnosis.hint,
        message=" ".join(filter(None, [message, diagnosis.hint])),
        line=line,
        checks=() if attempt.banned or never_ran(exercise.name, attempt) else tuple(checks),
        behaviour=diagnosis.behaviour,
        held=held,
    )


def _failed_tests(attempt: Attempt) -> set[str]:
    return {test for test, failure in attempt.failures.items() if failure}


def _lesson_variable(suite: ExerciseTests, attempt: Attempt, program: Program) -> str:
    error = attempt.first_failure.error if attempt.first_failure else None
    cause = program.causes_of(error)[-1] if error else None
    is_global = cause is not None and "UnboundLocalError" not in cause.kinds
    return cause.undefined if cause and is_global and cause.undefined in suite.lesson_variables else ""


def never_ran(name: str, attempt: Attempt) -> bool:
    """Whether the function is undefined, or still only its stub."""
    error = attempt.first_failure.error if attempt.first_failure else None
    return error is not None and attempt.points == 0 and _absent(error) == name


def _absent(error: Error) -> str | None:
    """The name that this error finds undefined or unwritten."""
    if "NotImplementedError" in error.kinds and error.frames:
        return error.frames[-1].function
    return error.undefined or None


def _headline(
    suite: ExerciseTests, attempt: Attempt, program: Program, checks: list[Check]
) -> tuple[ExerciseStatus, str, str]:
    name, failure = suite.exercise.name, attempt.first_failure
    if attempt.banned:
        return "failed", f"{name} calls {attempt.banned}, which this exercise does not allow.", ""
    if attempt.is_perfect:
        return "passed", "", ""
    if failure and failure.stop:
        advice = " Look for a loop that never ends." if failure.stop.timeout else ""
        where = f" ({line})" if (line := failure.stop.line) else ""
        message = f"{name} {failure.stop.reason}{where}.{advice}"
        return "timeout" if failure.stop.timeout else "error", message, line
    if failure and failure.error:
        return _explain_error(name, failure.error, program, never_ran(name, attempt))
    failed = next(check for check in checks if not check.passed)
    return "failed", f"This does not hold: {failed.title} {failed.message}".strip(), ""


def _explain_error(
    name: str, error: Error, program: Program, unwritten: bool
) -> tuple[ExerciseStatus, str, str]:
    absent = _absent(error)
    cause = next((why for names, why in reversed(program.problems) if absent in names), None)
    if cause:
        subject = name if absent == name else f"{name} needs {absent}, which"
        message, line = f"{subject} could not be defined: {cause}", program.line_at(cause.frames)
    elif unwritten:
        leftover = program.line_at(error.frames)
        state = "still reaches `raise NotImplementedError()`" if leftover else "is not defined"
        return "missing", f"{name} is not written yet: it {state}.", leftover
    elif absent and "NotImplementedError" in error.kinds:
        message, line = f"{name} calls {absent}, which is not written yet", program.line_at(error.frames)
    elif "MemoryError" in error.kinds:
        message, line = f"{name} asked for more memory than the limit: {error}", program.line_at(error.frames)
    else:
        message, line = f"{name} raised {error}", program.line_at(error.frames)
    return "error", f"{message.rstrip('.')}{f' ({line})' if line else ''}.", line


def _check(suite: ExerciseTests, title: str, attempt: Attempt, test: str) -> Check:
    if test not in attempt.failures:
        return Check(title=title, passed=False, message="Not tried, as the function had to be stopped.")
    if (failure := attempt.failures[test]) is None:
        return Check(title=title, passed=True)
    call, reply = _telling_call(suite, failure)
    message = (
        f"it {failure.message}"
        if failure.stop
        else f"it raised {failure.message}"
        if failure.error
        else failure.message
    )
    message = _sentence(message)
    if call is None:
        return Check(title=title, passed=False, message=message)
    if not is_pasteable(call):
        message += " The input is too large to print; the call below has the same size."
        return Check(title=title, passed=False, message=message, call=render_call(call))
    right = Local(suite.model).call(call)
    return Check(
        title=title,
        passed=False,
        message=message,
        call=render_call(call),
        got=_outcome(reply),
        expected=_outcome(right, True),
    )


def _sentence(message: str) -> str:
    """Capitalised, unless it starts with the name of a variable."""
    if message.partition(" ")[0] in (
        "the",
        "it",
        "a",
        "an",
        "your",
        "there",
        "this",
        "some",
        "one",
        "two",
        "no",
    ):
        message = message[0].upper() + message[1:]
    return message if not message or message.endswith((".", "?", "!")) else f"{message}."


def _telling_call(suite: ExerciseTests, failure: Failure) -> tuple[Call | None, Reply | None]:
    """Of a failing example's calls, the first whose result is not the model solution's."""
    if failure.stop or not failure.history:
        return failure.pending, None
    if not failure.error:
        for call, reply in failure.history[:-1]:
            if suite.diagnostician.differs(
                call, Observed.of(reply, suite.mistakes.compared_by.get(call.name))
            ):
                return call, reply
    return failure.history[-1]


def _outcome(reply: Reply | None, is_model: bool = False) -> str:
    if reply is None:
        return ""
    if reply.error:
        return f"a {reply.error.kinds[0]}" if is_model else str(reply.error)
    warned = "" if is_model else "".join(f"\nWarning: {warning}" for warning in reply.warnings[:2])
    return render_value(reply.value) + warned
