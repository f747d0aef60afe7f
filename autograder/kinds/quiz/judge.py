"""Judging a quiz. The student's cells run in the sandbox, and only the answers' values come out."""

from collections.abc import Iterator

from autograder.checks.calls import Reply, Stopped
from autograder.core.messages import NOTHING, Message, sentences, verbatim
from autograder.core.result import Check, ExerciseResult, ExerciseStatus, SourceLine
from autograder.course.master import Master
from autograder.course.questions import Question
from autograder.intake.graft import Work
from autograder.kinds.quiz.reader import Answer, UnreadableAnswer, read_answer, show_answer
from autograder.kinds.quiz.scoring import credit
from autograder.kinds.quiz.typed import Retyper
from autograder.kinds.shared.holds import hold_of_errors
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session
from autograder.sandbox.client import ForkServer


def judge_quiz(
    master: Master, questions: list[Question], server: ForkServer, work: Work, only: str | None
) -> tuple[Program, list[ExerciseResult]]:
    """The program as it ran, and the results. What had to be mended is added to `work.repairs`."""
    typed = Retyper(master, questions, work)
    work.repairs += typed.repairs
    program = Program(typed.program, work.modules)
    with Session(server, master, program) as session:
        asked = [question for question in questions if only in (None, question.id)]
        return program, [_judge(question, session, question.id in typed.attempted) for question in asked]


def _judge(question: Question, session: Session, attempted: bool) -> ExerciseResult:
    try:
        session.begin()
        reply = session.value_of(question.id)
    except Stopped as stop:
        message = stop.sentence(Message("Your code"))
        return _unanswered(question, "timeout" if stop.timeout else "error", message)
    result = _read(question, reply, session.program, attempted)
    held, line = hold_of_errors(question.id, [reply.error] if reply.error else [], session.program)
    if not held or result.status == "passed":
        return result
    message = sentences(Message("The grader could not work out your answer as you did."), held)
    update = {"status": "error", "headline": message, "line": line, "checks": (), "held": held}
    return result.model_copy(update=update)


def _read(question: Question, reply: Reply, program: Program, attempted: bool) -> ExerciseResult:
    if reply.error and (attempted or "NameError" not in reply.error.kinds):
        return _without_value(question, program)
    try:
        answer = read_answer(reply.value, question.form, question.letters)
    except UnreadableAnswer as cause:
        shown = f" {reply.value[:60]!r}" if isinstance(reply.value, str) else ""
        return _unreadable(question, Message(cause.key, **cause.fields), shown)
    if answer is None:
        return _unanswered(question, "missing", Message("No answer was given."))
    return _marked(question, answer)


def _without_value(question: Question, program: Program) -> ExerciseResult:
    errors = [error for names, error in program.problems if question.id in names]
    if not errors:
        return _unreadable(question, Message("nothing gives {name} a value", name=question.id))
    last = errors[-1]
    return _unreadable(question, verbatim(str(last).rstrip(".")), line=program.line_at(last.frames))


def _unreadable(
    question: Question, cause: Message, shown: str = "", line: SourceLine | None = None
) -> ExerciseResult:
    message = Message("Your answer{shown} cannot be read: {cause}.", shown=shown, cause=cause)
    return _unanswered(question, "error", message, line)


def _unanswered(
    question: Question, status: ExerciseStatus, message: Message, line: SourceLine | None = None
) -> ExerciseResult:
    return ExerciseResult(
        name=question.id, status=status, points=0.0, max_points=question.points, headline=message, line=line
    )


def _marked(question: Question, answer: Answer) -> ExerciseResult:
    share = credit(question, answer)
    checks = tuple(_faults(question, answer)) if share < 1 else ()
    given = show_answer(answer) if answer != () else Message("none of the options")
    verdict = Message("You answered {given}; the answer is {right}.", given=given, right=_key(question))
    reasons = [Message("{title}: {why}", title=check.title, why=check.message) for check in checks]
    return ExerciseResult(
        name=question.id,
        status="failed" if checks else "passed",
        points=round(share * question.points, 4) if checks else question.points,
        max_points=question.points,
        headline=sentences(verdict, *reasons) if checks else NOTHING,
        checks=checks,
        chosen=(show_answer(answer),) if isinstance(answer, float) else answer,
    )


def _key(question: Question) -> str:
    return f"{question.key:.6g}" if isinstance(question.key, float) else show_answer(question.key)


def _faults(question: Question, answer: Answer) -> Iterator[Check]:
    """Why each wrong choice is wrong, and then why what was passed over is right."""
    if isinstance(answer, float):
        slips = [slip for slip in question.slips if question.is_near(answer, slip.value)]
        faults = [(False, show_answer(answer), slip.explanation) for slip in slips]
        faults.append((True, _key(question), question.explanation))
    else:
        faults = [
            (o.right, o.letter, o.explanation) for o in question.options if o.right != (o.letter in answer)
        ]
    for right, what, why in sorted(faults, key=lambda fault: fault[0]):
        title = Message("Why {what}", what=what) if right else Message("Why not {what}", what=what)
        yield Check(title=title, passed=False, message=Message(why))
