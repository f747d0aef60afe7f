"""The whole way of one hand-in to an assignment that has a master: intake, sandbox, tests, `Result`."""

from autograder.course.master import load_master
from autograder.errors import LinlabError, Unreadable
from autograder.grader.annotate import graded_notebook
from autograder.grader.judge import Judge
from autograder.grader.plan import Graded, Plan
from autograder.grader.quiz import QuizJudge
from autograder.grader.session import Program
from autograder.intake.choose import Intake
from autograder.intake.handin import HandIn
from autograder.quiz.questions import load_questions
from autograder.result import MAX_REPAIRS, MAX_WRITTEN, Result
from autograder.sandbox.client import ForkServer


class LessonGrader:
    def __init__(self, plan: Plan, server: ForkServer) -> None:
        self.master = load_master(plan.course, plan.assignment)
        self._intake = Intake(self.master, plan.siblings)
        self._judge = (
            QuizJudge(self.master, questions, server)
            if (questions := load_questions(plan.course, plan.assignment))
            else Judge(plan.course, self.master, plan.drawn, server)
        )

    def grade(self, hand_in: HandIn, only: str | None = None) -> Graded:
        master = self.master
        if only and only not in master.exercises:
            raise LinlabError(f"There is no exercise {only!r}. Choose from: {', '.join(master.exercises)}.")
        most = master.exercises[only].points if only else master.max_points
        try:
            _, work = self._intake.choose(hand_in)
        except Unreadable as cause:
            return Graded(
                Result(assignment=master.name, status="unreadable", max_points=most, reason=str(cause)), {}
            )
        if isinstance(self._judge, QuizJudge):
            program, exercises = self._judge.judge(work, only)
        else:
            program = Program(work.program, work.modules)
            exercises = self._judge.judge(program, only)
        digests = work.answer_digests(list(master.exercises))
        result = Result(
            assignment=master.name,
            status="graded",
            max_points=most,
            repairs=tuple(work.repairs[:MAX_REPAIRS]),
            stopped=tuple(program.stopped),
            exercises=tuple(exercises),
            written={name: text[:MAX_WRITTEN] for name, text in work.written.items()},
            digests=digests,
        )
        return Graded(result, {f"{master.name}.ipynb": graded_notebook(master, work, result)})
