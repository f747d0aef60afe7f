"""The marking page's queue of held work."""

import sqlite3
from dataclasses import dataclass

from autograder.core.result import ExerciseResult
from autograder.gradebook.accept import accept, take_back
from autograder.gradebook.database import connect
from autograder.gradebook.holds import Hold
from autograder.gradebook.marks import Answer, find_answer, load_answer
from autograder.gradebook.standing import Standing, standings
from autograder.marking.cells import Shown
from autograder.marking.desk import MarkingDesk, Reply
from autograder.marking.views import fragment, who


@dataclass(frozen=True)
class Case:
    standing: Standing
    hold: Hold
    who: str
    answer: Answer | None  # the one whose points can end the hold
    verdict: ExerciseResult | None
    work: list[Shown]
    whole_work: list[Shown]


class HeldWork:
    def __init__(self, desk: MarkingDesk) -> None:
        self._desk, self._course, self._assignment = desk, desk.course, desk.assignment
        self._held: list[str] | None = None

    def held(self, names: bool = False, whole_class: bool = True) -> Reply:
        """Finding holds reads every hand-in, so after a decision only the held students are read again."""
        with connect(self._course) as db:
            found = standings(self._course, db, self._assignment, None if whole_class else self._held)
            holds = {(s.team or s.student, hold): (s, hold) for s in found for hold in s.holds}  # once a team
            cases = [self._case(db, standing, hold, names) for standing, hold in holds.values()]
        if whole_class:
            self._held = [case.standing.student.id for case in cases]
        return {"html": fragment("held", cases, self._assignment), "count": len(cases)}

    def accept(self, student: str, key: str) -> Reply:
        return {"count": len(accept(self._course, self._assignment, [student], key).ended)}

    def take_back(self, student: str, key: str) -> Reply:
        take_back(self._course, self._assignment, student, key)
        return {}

    def _case(self, db: sqlite3.Connection, standing: Standing, hold: Hold, names: bool) -> Case:
        student, result, notebooks = standing.student.id, standing.result, self._desk.notebooks
        name, answer, verdict, work = hold.exercise or hold.marked, None, None, []
        if name and result:
            answer = load_answer(db, find_answer(db, self._assignment, student, name))
            verdict = next((exercise for exercise in result.exercises if exercise.name == name), None)
            work = notebooks.code_of(student, result, name) if verdict else notebooks.answer(answer)
        elif result and not hold.blocks:
            work = notebooks.new_work(student)
        whole = notebooks.whole_work(student, result) if result else []
        return Case(
            standing,
            hold,
            who(self._course, db, self._assignment, student) if names else "",
            answer,
            verdict,
            work,
            whole,
        )
