"""Putting an attempt into the words that the student reads."""

from autograder.checks.calls import Error
from autograder.checks.diagnose import Diagnosis
from autograder.checks.evidence import argument_name
from autograder.core.messages import NOTHING, Message, sentences
from autograder.core.result import Check, ExerciseResult, ExerciseStatus, NamedMistake, SourceLine
from autograder.kinds.lesson.exercise import Attempt, ExerciseTests
from autograder.kinds.lesson.holds import hold_of_attempt
from autograder.kinds.lesson.replay import Failure
from autograder.kinds.lesson.showing import show_change, show_failure
from autograder.kinds.shared.holds import reason_for
from autograder.kinds.shared.program import Program

Headline = tuple[ExerciseStatus, Message, SourceLine | None]
_NEAR = Message(
    "Your results are right to about five digits, but not beyond. Look for a small constant such as `+ "
    "1e-8`, for clipping or for rounding, and take it out."
)


def verdict(suite: ExerciseTests, attempt: Attempt, program: Program, diagnosis: Diagnosis) -> ExerciseResult:
    exercise = suite.exercise
    checks = [_check(suite, Message(test.title), attempt, test.id) for test in suite.tests]
    if attempt.changed:
        call, reply = attempt.changed
        name = argument_name(suite.diagnostician.signature, call, reply.changed[0])
        checks.append(
            Check(
                title=Message("The arguments are left as they were."),
                passed=False,
                message=Message("The call changed `{name}`.", name=name),
                **show_change(call, reply.changed[0], name),
            )
        )
    status, message, line = _headline(suite, attempt, program, checks)
    if attempt.banned:
        hint = Message(
            "`{banned}` is not allowed here. The text above the exercise says what to use instead.",
            banned=attempt.banned,
        )
        diagnosis = Diagnosis.of([("banned_call", hint), *diagnosis.names])
    elif attempt.near and not diagnosis.mistake and attempt.near == _failed_tests(attempt):
        diagnosis = Diagnosis("last_digits", _NEAR)
    elif variable := _lesson_variable(suite, attempt, program):
        hint = Message(
            "`{variable}` is a variable of the lesson. It exists in your notebook, but not during "
            "grading, where the inputs are different. Compute the result from the function's arguments.",
            variable=variable,
        )
        diagnosis = Diagnosis("lesson_variable", hint)
    held, place = hold_of_attempt(exercise.name, attempt, program)
    if exercise.form == "variable" and diagnosis.mistake == "lesson_variable":
        held = reason_for("lesson_variable", _lesson_variable(suite, attempt, program))
    if held:
        status, line, checks, diagnosis = "error", place or line, [], Diagnosis()
        message = sentences(Message("The grader could not run {name} as you did.", name=exercise.name), held)
    return ExerciseResult(
        name=exercise.name,
        status=status,
        points=attempt.points,
        max_points=exercise.points,
        mistake=diagnosis.mistake,
        hint=diagnosis.hint,
        others=tuple(NamedMistake(name=name, hint=hint) for name, hint in diagnosis.others),
        headline=message,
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
    return error is not None and attempt.points == 0 and (_absent(error) or "").partition(".")[0] == name


def _absent(error: Error) -> str | None:
    """The name that this error finds undefined or unwritten."""
    if "NotImplementedError" in error.kinds and error.frames:
        return error.frames[-1].function
    return error.undefined or None


def where(line: SourceLine | None) -> Message:
    return Message(" ({line})", line=line.message) if line else NOTHING


def _headline(suite: ExerciseTests, attempt: Attempt, program: Program, checks: list[Check]) -> Headline:
    name, failure = suite.exercise.name, attempt.first_failure
    if attempt.banned:
        line = program.line_calling(attempt.banned, name)
        message = Message("{name} calls {banned}, which this exercise does not allow{where}.")
        return "failed", message.with_fields(name=name, banned=attempt.banned, where=where(line)), line
    if attempt.is_perfect:
        return "passed", NOTHING, None
    if failure and (stop := failure.stop):
        line = (program.loop_at if stop.timeout else program.line_at)(stop.frames)
        fields = {"stop": stop.of(name), "where": where(line)}
        if stop.timeout:
            return "timeout", Message("{stop}{where}. Look for a loop that never ends.", **fields), line
        return "error", Message("{stop}{where}.", **fields), line
    if failure and failure.error:
        return _explain_error(name, failure.error, program, never_ran(name, attempt))
    failed = next(check for check in checks if not check.passed)
    message = Message("This does not hold: {property: }", property=[failed.title, failed.message])
    return "failed", message, None


def _explain_error(name: str, error: Error, program: Program, unwritten: bool) -> Headline:
    absent = _absent(error)
    cause = next((why for names, why in reversed(program.problems) if absent in names), None)
    line = program.line_at((cause or error).frames)
    if cause and absent == name:
        message = Message("{name} could not be defined: {error}{where}.")
    elif cause:
        message = Message("{name} needs {absent}, which could not be defined: {error}{where}.")
    elif unwritten and line:
        message = Message("{name} is not written yet: it still reaches `raise NotImplementedError()`.")
    elif unwritten:
        message = Message("{name} is not written yet: it is not defined.")
    elif absent and "NotImplementedError" in error.kinds:
        message = Message("{name} calls {absent}, which is not written yet{where}.")
    elif "MemoryError" in error.kinds:
        message = Message("{name} asked for more memory than the limit: {error}{where}.")
    else:
        message = Message("{name} raised {error}{where}.")
    message = message.with_fields(
        name=name, absent=absent, error=str(cause or error).rstrip("."), where=where(line)
    )
    return "missing" if unwritten and not cause else "error", message, line


def _check(suite: ExerciseTests, title: Message, attempt: Attempt, test: str) -> Check:
    if test not in attempt.failures:
        return Check(
            title=title, passed=False, message=Message("Not tried, as the function had to be stopped.")
        )
    if (failure := attempt.failures[test]) is None:
        return Check(title=title, passed=True)
    shown, remark = show_failure(suite, failure)
    message = sentences(_finding(suite, failure), remark) if remark else _finding(suite, failure)
    return Check(title=title, passed=False, message=message, raised=bool(failure.error), **shown)


def _finding(suite: ExerciseTests, failure: Failure) -> Message:
    """As a sentence, which gets no capital if it starts with a name from the code."""
    if failure.stop:
        return failure.stop.sentence(Message("It"))
    found = Message("It raised {error}", error=str(failure.error)) if failure.error else failure.message
    text = str(found)
    is_word = (first := text.partition(" ")[0]).isalpha() and first not in suite.identifiers
    key = ("{found:capital}" if is_word else "{found}") + "." * (not text.endswith((".", "?", "!")))
    return Message(key, found=found) if text else NOTHING
