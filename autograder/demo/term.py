"""`linlab demo`: one assignment's whole term, through the functions that the real commands call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.batch.local import grade_here
from autograder.batch.run import grade_class
from autograder.batch.worker import Done
from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.demo.answers import known_answers
from autograder.demo.desk import Desk
from autograder.demo.people import ABSENT, Person, simulate_class
from autograder.errors import GraderFault
from autograder.feedback.report import write_report
from autograder.files import write_file
from autograder.gradebook.database import connect
from autograder.gradebook.standing import Standing, standings
from autograder.grader.plan import make_plan
from autograder.lms.collect import collect_exchange
from autograder.lms.export import export
from autograder.lms.handback import hand_back
from autograder.lms.release import release
from autograder.lms.roster import import_roster
from autograder.lms.sheets.tables import write_csv
from autograder.processes import usable_cores


@dataclass(frozen=True)
class Term:
    people: list[tuple[Person, Standing]]
    pages: dict[str, Path]
    report: Path
    grades: Path


def run_term(
    course: Course,
    assignment: str,
    size: int,
    confined: bool,
    announce: Callable[[str], None],
    progress: Callable[[Iterable[Done], int], Iterable[Done]],
) -> Term:
    master = load_master(course, assignment)
    people = list(simulate_class(master, known_answers(course, master), size))
    announce("linlab roster roster.csv")
    rows = [["id", "first name", "last name"], *([p.id, p.first_name, p.last_name] for p in people)]
    write_file(course.root / "roster.csv", write_csv(rows))
    import_roster(course, course.root / "roster.csv")

    announce(f"linlab release {assignment}")
    release(course, assignment)
    announce(f"students: nbgrader fetch_assignment {assignment}, then nbgrader submit {assignment}")
    desks = [Desk(course, assignment, person) for person in people if person.hands_in != ABSENT]
    for desk in desks:
        desk.fetch_solve_and_submit()

    announce(f"linlab collect {assignment}")
    collect_exchange(course, assignment)
    announce(f"linlab grade {assignment}")
    plan = make_plan(course, assignment, confined)
    outcome = grade_class(
        course, assignment, lambda due: progress(grade_here(plan, due, usable_cores()), len(due))
    )
    if outcome.faults:
        raise GraderFault(f"The grader failed: {min(outcome.faults.values())}")

    announce(f"linlab feedback {assignment}")
    pages = hand_back(course, assignment).pages
    announce(f"students: nbgrader fetch_feedback {assignment}")
    for desk in desks:
        desk.fetch_feedback()
    announce(f"linlab report {assignment}")
    report = write_report(course, assignment)
    announce(f"linlab export {assignment}")
    grades = export(course, assignment).paths[0]
    with connect(course) as db:
        return Term(list(zip(people, standings(course, db, assignment), strict=True)), pages, report, grades)
