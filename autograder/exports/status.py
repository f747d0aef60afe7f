"""`linlab status`: who needs a person."""

from dataclasses import dataclass, replace

from autograder.course.layout import Course
from autograder.exports.grades import CONCERNS, Grades, read_grades
from autograder.gradebook.database import connect
from autograder.gradebook.receipts import history_folder, load_history
from autograder.gradebook.sections import students_in


@dataclass(frozen=True)
class ClassStatus:
    grades: Grades
    notes: dict[str, list[str]]  # only for those who have any

    @property
    def summary(self) -> str:
        lines = self.grades.lines.values()
        counts = {"graded": sum(line.state == "graded" for line in lines)}
        counts |= {concern: len(self.grades.having(concern)) for concern in CONCERNS}
        listed = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        final = f" Final grades: {sum(line.is_final for line in lines)}." * bool(counts["graded"])
        teams = len({line.team for line in lines} - {None})
        final += f" Teams: {teams}." * bool(teams)
        return f"{self.grades.assignment}: {listed or 'no students and no hand-ins yet'}.{final}"


def read_status(course: Course, assignment: str, section: str | None = None) -> ClassStatus:
    with connect(course) as db:
        grades = read_grades(course, db, course.require(assignment))
    if section is not None:
        chosen = students_in(course, section)
        grades = replace(grades, lines={s: line for s, line in grades.lines.items() if s in chosen})
    notes = {}
    for student, line in grades.lines.items():
        found = [_spell(concern, line.concerns[concern]) for concern in CONCERNS if concern in line.concerns]
        found += line.notes
        if {"late", "held"} & line.concerns.keys() and load_history(course, assignment, student).receipts[1:]:
            folder = history_folder(course, assignment, student).relative_to(course.root)
            found.append(f"earlier hand-ins are in {folder}")
        if found:
            notes[student] = found + [f"in {line.team}"] * bool(line.team)
    return ClassStatus(grades, notes)


def _spell(concern: str, details: str) -> str:
    if concern == "late":
        return details  # a sentence that says so itself
    return f"{concern}: {details}" if details else concern
