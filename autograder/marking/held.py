"""The marking page's queue of held work."""

from sqlite3 import Connection

from autograder.gradebook import accept as acceptance
from autograder.gradebook.holds import Hold
from autograder.gradebook.marks import find_answer, load_answer
from autograder.gradebook.standing import Standing, standings
from autograder.marking.desk import MarkingDesk, Reply
from autograder.marking.views import fragment


def held(desk: MarkingDesk, db: Connection, names: bool = False, whole_class: bool = True) -> Reply:
    """Finding holds reads every hand-in, so after a decision only the held students are read again."""
    found = standings(desk.course, db, desk.assignment, None if whole_class else desk.held_students)
    holds = {(s.team or s.student, hold): (s, hold) for s in found for hold in s.holds}  # once a team
    if whole_class:
        desk.held_students = [standing.student.id for standing, _ in holds.values()]
    cases = [_case(desk, db, standing, hold, names) for standing, hold in holds.values()]
    return {"html": fragment("held", cases, desk.assignment), "count": len(cases)}


def accept(desk: MarkingDesk, db: Connection, student: str, key: str) -> Reply:
    return {"count": len(acceptance.accept(desk.course, desk.assignment, [student], key).ended)}


def take_back(desk: MarkingDesk, db: Connection, student: str, key: str) -> None:
    acceptance.take_back(desk.course, desk.assignment, student, key)


def _case(desk: MarkingDesk, db: Connection, standing: Standing, hold: Hold, names: bool) -> Reply:
    student, result, notebooks = standing.student.id, standing.result, desk.notebooks
    name, answer, verdict, work = hold.exercise or hold.marked, None, None, []
    if name and result:
        answer = load_answer(db, find_answer(db, desk.assignment, student, name))
        verdict = next((exercise for exercise in result.exercises if exercise.name == name), None)
        work = notebooks.code_of(student, result, name) if verdict else notebooks.answer(answer)
    elif result and not hold.blocks:
        work = notebooks.new_work(student)
    return {
        "standing": standing,
        "hold": hold,
        "who": desk.who(db, student) if names else "",
        "answer": answer,  # the one whose points can end the hold
        "verdict": verdict,
        "work": work,
        "whole_work": notebooks.whole_work(student, result) if result else [],
    }
