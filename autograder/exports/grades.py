"""A class's grades on one assignment, without the results behind them, so that a term fits in memory."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from autograder.core.messages import sentences
from autograder.course.layout import Course
from autograder.gradebook.due_dates import clashes
from autograder.gradebook.sections import section_doubts
from autograder.gradebook.standing import Standing, State, Student, max_points, standings, students
from autograder.gradebook.teams import Team
from autograder.inbox.kept import record_deadlines
from autograder.roster.directory import Directory

# What a person should look at, in the order that `linlab status` counts them.
CONCERNS = (
    "held",
    "missing",
    "ungraded",
    "unreadable",
    "out of date",
    "repaired",
    "timed out",
    "stopped by the sandbox",
    "awaiting marks",
    "changed since marked",
    "late",
    "time unknown",
    "differing from their team",
)


@dataclass(frozen=True)
class GradeRow:
    student: Student
    state: State
    earned: float | None
    penalty: float
    score: float | None
    handed_in: datetime | None
    lateness: str
    concerns: dict[str, str]  # with the details of each
    is_final: bool
    notes: list[str]
    team: Team | None
    is_adjusted: bool


@dataclass(frozen=True)
class Grades:
    assignment: str
    max_points: float
    lines: dict[str, GradeRow]
    stray_extensions: list[str]  # ids in course.toml that are nobody's
    date_doubts: list[str]  # deadlines that formgrader has otherwise, or that reach no section

    def having(self, concern: str) -> list[str]:
        return [student for student, line in self.lines.items() if concern in line.concerns]

    @property
    def has_hand_ins(self) -> bool:
        return any(line.state != "missing" for line in self.lines.values())

    def to_upload(self, provisional: bool) -> dict[str, float]:
        """By student, the score as a share of the maximum."""
        return {
            student: line.score / (self.max_points or 1)
            for student, line in self.lines.items()
            if line.score is not None and (line.is_final or provisional)
        }

    def doubts(self) -> list[str]:
        """What anyone who hands these grades out should know first."""
        regrade = f"run `linlab grade {self.assignment}`"
        meanings = {
            "ungraded": f"not graded yet ({regrade})",
            "unreadable": "unreadable, so they have no grade",
            "out of date": f"graded before the tests or settings last changed ({regrade})",
            "awaiting marks": "written answers await a mark",
            "changed since marked": "a mark was given to an answer that has changed since",
            "held": f"held (see `linlab status {self.assignment}`)",
            "time unknown": "the time of the hand-in is unknown, so no late penalty was applied",
        }
        doubts = [
            f"{self.assignment}: {meaning}: {', '.join(self._with_details(s, concern) for s in who)}."
            for concern, meaning in meanings.items()
            if (who := self.having(concern))
        ]
        return doubts + self.setting_doubts()

    def setting_doubts(self) -> list[str]:
        return self.date_doubts + [
            f"course.toml extends {self.assignment} for {student}, but no student has that id."
            for student in self.stray_extensions
        ]

    def _with_details(self, student: str, concern: str) -> str:
        details = self.lines[student].concerns[concern]
        return f"{student} ({details})" if "mark" in concern else student


def read_grades(course: Course, db: sqlite3.Connection, assignment: str) -> Grades:
    # The roster may have changed since the worksheet was collected.
    record_deadlines(course, assignment, Directory(students(db).values()))
    lines = {
        s.student.id: GradeRow(
            s.student,
            s.state,
            s.earned,
            s.penalty,
            s.score,
            s.handed_in,
            str(s.lateness),
            _concerns(s),
            s.is_final,
            s.notes,
            s.team,
            s.is_adjusted,
        )
        for s in standings(course, db, assignment)
    }
    for line in lines.values():
        if line.team and any(lines[member].score != line.score for member in line.team.members):
            line.concerns["differing from their team"] = ""
    authors = [student for student, line in lines.items() if line.state != "missing"]
    doubts = clashes(course, db, assignment) + section_doubts(course, assignment, authors)
    stray = sorted(course.settings.extended(assignment).keys() - {student.lower() for student in lines})
    return Grades(assignment, max_points(db, assignment), lines, stray, doubts)


def _concerns(standing: Standing) -> dict[str, str]:
    result, concerns = standing.result, {}
    if standing.holds:
        concerns["held"] = " ".join(str(hold.reason) for hold in standing.holds)
    if standing.out_of_date:
        concerns["out of date"] = ""
    if standing.state != "graded":
        concerns[str(standing.state)] = str(result.reason) if result else ""
    elif result:
        pending = [(standing.labels.get(n, n), mark) for n, mark in standing.marks.items() if mark.pending]
        found = {
            "repaired": str(sentences(*result.repairs)),
            "timed out": ", ".join(e.name for e in result.exercises if e.status == "timeout"),
            "stopped by the sandbox": str(sentences(*result.stopped)),
            "awaiting marks": ", ".join(name for name, mark in pending if mark.is_unmarked),
            "changed since marked": ", ".join(n for n, mark in pending if not mark.is_unmarked),
        }
        concerns |= {concern: details for concern, details in found.items() if details}
    if standing.deadline and standing.state != "missing":
        if standing.handed_in is None:
            concerns["time unknown"] = ""
        elif standing.deadline.delay(standing.handed_in):
            concerns["late"] = str(standing.lateness)
    return concerns
