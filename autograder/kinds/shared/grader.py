"""Grading the work on a master's exercises, whatever judges them."""

from collections.abc import Callable
from dataclasses import replace

from autograder.core.chunks import bound_names
from autograder.core.result import ExerciseResult
from autograder.intake.graft import GIVEN, Code, Work
from autograder.kinds.protocol import Graded, Grader
from autograder.kinds.shared.annotate import graded_notebook
from autograder.kinds.shared.mastered import MasteredAssignment
from autograder.kinds.shared.program import Program


class MasterGrader(Grader[Work]):
    def __init__(
        self,
        assignment: MasteredAssignment,
        judge: Callable[[Work, str | None], tuple[Program, list[ExerciseResult]]],
    ) -> None:
        self._master, self._judge = assignment.master, judge
        points = {name: exercise.points for name, exercise in self._master.exercises.items()}
        super().__init__(assignment.name, points, assignment.recognise)

    def _judge_with_given(self, work: Work, only: str | None) -> tuple[Program, list[ExerciseResult]]:
        """A given exercise runs last, in place of whatever the student wrote for it before it was given."""
        given = self._master.given_exercises
        last = [Code(GIVEN, cell.text, given=True) for cell in given.values()]
        program, exercises = self._judge(replace(work, program=work.program + last), only)
        has_own = any(given.keys() & bound_names(code.text) for code in work.program if not code.given)
        if has_own and any(exercise.status not in ("passed", "missing") for exercise in exercises):
            # Other answers may rely on that version, such as on an argument that the student added to it.
            own = self._judge(replace(work, repairs=[]), only)[1]
            exercises = [max(pair, key=lambda e: e.points) for pair in zip(exercises, own, strict=True)]
        return program, exercises

    def _grade(self, work: Work, only: str | None) -> Graded:
        program, exercises = self._judge_with_given(work, only)
        result = self._result(
            only,
            repairs=work.repairs,
            stopped=program.stopped,
            exercises=exercises,
            written=work.written,
            digests=work.digests_by_cell(list(self._points)),
        )
        return Graded(result, {f"{self._name}.ipynb": graded_notebook(self._master, work, result)})
