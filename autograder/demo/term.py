"""`linlab demo`: one assignment's whole term, through the functions that the real commands call."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.batch.local import grade_here
from autograder.batch.plan import make_plan
from autograder.batch.run import grade_class
from autograder.batch.worker import Outcome
from autograder.core.errors import GraderFault
from autograder.core.files import write_file
from autograder.core.processes import usable_cores
from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.course.translations import load_language
from autograder.demo.people import ABSENT, Person, simulate_class
from autograder.exports.export import export
from autograder.exports.handback import hand_back
from autograder.exports.release import release
from autograder.feedback.report import write_report
from autograder.gradebook.database import connect
from autograder.gradebook.standing import Standing, standings
from autograder.inbox.collect import collect_exchange
from autograder.interop.student import StudentFolder
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.edition import edition_of
from autograder.roster.enrol import import_roster
from autograder.roster.tables import write_csv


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
    progress: Callable[[Iterable[Outcome], int], Iterable[Outcome]],
) -> Term:
    master = edition_of(load_master(course, assignment), load_language(course, assignment))
    people = list(simulate_class(master, open_assignment(course, assignment).sample_answers(), size))
    announce("linlab roster roster.csv")
    rows = [["id", "first name", "last name"], *([p.id, p.first_name, p.last_name] for p in people)]
    write_file(course.root / "roster.csv", write_csv(rows))
    import_roster(course, course.root / "roster.csv")

    announce(f"linlab release {assignment}")
    release(course, assignment)
    announce(f"students: nbgrader fetch_assignment {assignment}, then nbgrader submit {assignment}")
    folders = {p: StudentFolder(course, assignment, p.id) for p in people if p.hands_in != ABSENT}
    for person, folder in folders.items():
        folder.fetch_solve_and_submit(person.file, person.notebook)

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
    for folder in folders.values():
        folder.fetch_feedback()
    announce(f"linlab report {assignment}")
    report = write_report(course, assignment)
    announce(f"linlab export {assignment}")
    grades = export(course, assignment).paths[0]
    with connect(course) as db:
        return Term(list(zip(people, standings(course, db, assignment), strict=True)), pages, report, grades)
