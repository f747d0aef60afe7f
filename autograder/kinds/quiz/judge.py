"""Judging a quiz. The student's cells run in the sandbox, and only the answers' values come out."""

from collections.abc import Iterator

from autograder.checks.calls import Reply, Stopped
from autograder.core.result import Check, ExerciseResult, ExerciseStatus
from autograder.course.master import Master
from autograder.course.questions import Question
from autograder.intake.graft import Work
from autograder.kinds.quiz.reader import Answer, UnreadableAnswer, read_answer, show_answer
from autograder.kinds.quiz.scoring import credit
from autograder.kinds.quiz.typed import Retyper
from autograder.kinds.shared.holds import hold_of_errors
from autograder.kinds.shared.session import Program, Session
from autograder.sandbox.client import ForkServer


class QuizJudge:
    def __init__(self, master: Master, questions: list[Question], server: ForkServer) -> None:
        self._master, self._questions, self._server = master, questions, server

    def judge(self, work: Work, only: str | None = None) -> tuple[Program, list[ExerciseResult]]:
        """The program as it ran, and the results. What had to be mended is added to `work.repairs`."""
        typed = Retyper(self._master, self._questions, work)
        work.repairs += typed.repairs
        program = Program(typed.program, work.modules)
        with Session(self._server, self._master, program) as session:
            asked = [question for question in self._questions if only in (None, question.id)]
            return program, [_judge(question, session, question.id in typed.attempted) for question in asked]


def _judge(question: Question, session: Session, attempted: bool) -> ExerciseResult:
    try:
        session.begin()
        reply = session.value_of(question.id)
    except Stopped as stop:
        return _unanswered(question, "timeout" if stop.timeout else "error", f"Your code {stop.reason}.")
    result = _read(question, reply, session.program, attempted)
    held, line = hold_of_errors(question.id, [reply.error] if reply.error else [], session.program)
    if not held or result.status == "passed":
        return result
    message = f"The grader could not work out your answer as you did. {held}"
    update = {"status": "error", "message": message, "line": line, "checks": (), "held": held}
    return result.model_copy(update=update)


def _read(question: Question, reply: Reply, program: Program, attempted: bool) -> ExerciseResult:
    if reply.error and (attempted or "NameError" not in reply.error.kinds):
        return _without_value(question, program)
    try:
        answer = read_answer(reply.value, question.form, question.letters)
    except UnreadableAnswer as cause:
        shown = f" {reply.value[:60]!r}" if isinstance(reply.value, str) else ""
        return _unanswered(question, "error", f"Your answer{shown} cannot be read: {cause}.")
    return (
        _unanswered(question, "missing", "No answer was given.")
        if answer is None
        else _marked(question, answer)
    )


def _without_value(question: Question, program: Program) -> ExerciseResult:
    errors = [error for names, error in program.problems if question.id in names]
    cause = str(errors[-1]) if errors else f"nothing gives {question.id} a value"
    line = program.line_at(errors[-1].frames) if errors else ""
    return _unanswered(question, "error", f"Your answer cannot be read: {cause.rstrip('.')}.", line)


def _unanswered(question: Question, status: ExerciseStatus, message: str, line: str = "") -> ExerciseResult:
    return ExerciseResult(
        name=question.id, status=status, points=0.0, max_points=question.points, message=message, line=line
    )


def _marked(question: Question, answer: Answer) -> ExerciseResult:
    share = credit(question, answer)
    checks = tuple(_faults(question, answer)) if share < 1 else ()
    verdict = f"You answered {show_answer(answer)}; the answer is {_key(question)}."
    return ExerciseResult(
        name=question.id,
        status="failed" if checks else "passed",
        points=round(share * question.points, 4) if checks else question.points,
        max_points=question.points,
        message=" ".join([verdict, *(f"{c.title}: {c.message}" for c in checks)]) if checks else "",
        checks=checks,
        chosen=(show_answer(answer),) if isinstance(answer, float) else answer,
    )


def _key(question: Question) -> str:
    return f"{question.key:.6g}" if isinstance(question.key, float) else show_answer(question.key)


def _faults(question: Question, answer: Answer) -> Iterator[Check]:
    """Why each wrong choice is wrong, and then why what was passed over is right."""
    if isinstance(answer, float):
        for slip in question.slips:
            if question.is_near(answer, slip.value):
                yield Check(title=f"Why not {show_answer(answer)}", passed=False, message=slip.explanation)
        yield Check(title=f"Why {_key(question)}", passed=False, message=question.explanation)
        return
    for option in sorted(question.options, key=lambda option: option.right):
        if option.right != (option.letter in answer):
            title = f"Why {option.letter}" if option.right else f"Why not {option.letter}"
            yield Check(title=title, passed=False, message=option.explanation)
