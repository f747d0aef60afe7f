"""`linlab accept`: letting held work count as it stands."""

from dataclasses import dataclass

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect, one_run_at_a_time
from autograder.gradebook.holds import Hold
from autograder.gradebook.receipts import load_history, save_history
from autograder.gradebook.regroup import regroup
from autograder.gradebook.standing import standings
from autograder.gradebook.teams import load_teams


@dataclass(frozen=True)
class Accepted:
    ended: dict[str, list[Hold]]
    left: dict[str, list[Hold]]  # those that only a correction ends


def accept(course: Course, assignment: str, students: list[str] | None = None, key: str = "") -> Accepted:
    """For these students, or for all. It covers the work as it is now, and nothing that comes later.

    With a `key`, it ends only that hold.
    """
    with one_run_at_a_time(course, course.require(assignment)), connect(course) as db:
        holds = {
            standing.student.id: standing.holds for standing in standings(course, db, assignment, students)
        }
        if unknown := set(students or ()) - holds.keys():
            raise LinlabError(f"Nobody has the id {min(unknown)}. See `linlab status {assignment}`.")
        accepted = Accepted({}, {})
        for student in dict.fromkeys(holds if students is None else students):
            for hold in (hold for hold in holds[student] if key in ("", hold.key)):
                (accepted.ended if hold.key else accepted.left).setdefault(student, []).append(hold)
        for student, ended in accepted.ended.items():
            for sender in load_teams(course, assignment).of(student).senders:
                history = load_history(course, assignment, sender)
                history.accepted += [hold.key for hold in ended if hold.key not in history.accepted]
                save_history(course, assignment, sender, history)
        regroup(course, db, assignment)
    return accepted


def take_back(course: Course, assignment: str, student: str, key: str) -> None:
    """Undo the acceptance of one hold."""
    with one_run_at_a_time(course, assignment), connect(course) as db:
        for sender in load_teams(course, assignment).of(student).senders:
            if key in (history := load_history(course, assignment, sender)).accepted:
                history.accepted.remove(key)
                save_history(course, assignment, sender, history)
        regroup(course, db, assignment)
