"""`linlab status`: who needs a person."""

from dataclasses import dataclass

from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.lms.grades import CONCERNS, Grades, read_grades
from autograder.lms.inbox.receipts import history_folder, load_history


@dataclass(frozen=True)
class Status:
    grades: Grades
    notes: dict[str, list[str]]  # only for those who have any

    @property
    def summary(self) -> str:
        lines = self.grades.lines.values()
        counts = {"graded": sum(line.state == "graded" for line in lines)}
        counts |= {concern: len(self.grades.having(concern)) for concern in CONCERNS}
        listed = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        return f"{self.grades.assignment}: {listed or 'no students and no hand-ins yet'}."


def read_status(course: Course, assignment: str) -> Status:
    with connect(course) as db:
        grades = read_grades(course, db, course.require(assignment))
    notes = {}
    for student, line in grades.lines.items():
        found = [_spell(concern, line.concerns[concern]) for concern in CONCERNS if concern in line.concerns]
        history = load_history(course, assignment, student)
        if history.receipts and line.state != "missing":
            zone, deadline = course.settings.time_zone, course.settings.deadline(assignment, student)
            found += history.doubts(zone, deadline) + history.latest(zone).remarks
            if "late" in line.concerns and len(history.receipts) > 1:
                folder = history_folder(course, assignment, student).relative_to(course.root)
                found.append(f"earlier hand-ins are in {folder}")
        if found:
            notes[student] = found
    return Status(grades, notes)


def _spell(concern: str, details: str) -> str:
    if concern == "late":
        return details  # a sentence that says so itself
    return f"{concern}: {details}" if details else concern
