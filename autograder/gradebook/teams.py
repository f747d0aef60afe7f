"""Who works with whom on one assignment.

Hand-ins stay with whoever sent them, and a team only points at them, so correcting a team moves no file.
"""

import re
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autograder.course.layout import Course
from autograder.gradebook.records import read_record, shared_record, write_record


class TeamLists(BaseModel):
    """What the instructor's files say. Each list gives a team's name by id, or "" for one who works alone.

    There is a list for each worksheet and each table of groups, as two sections may both have a Team 1.
    """

    version: Literal[1] = 1
    worksheets: dict[str, dict[str, str]] = {}
    tables: dict[str, dict[str, str]] = {}
    folders: list[str] = []  # the ids among them that are no student's, and hold what a team sent


class Team(BaseModel, frozen=True):
    name: str = ""  # none if the students formed it in their notebooks
    members: tuple[str, ...]
    folders: tuple[str, ...] = ()

    @property
    def senders(self) -> tuple[str, ...]:
        """The ids under which its work can be."""
        return (*self.folders, *self.members)

    def __str__(self) -> str:
        return f"{self.name or 'the team'} ({', '.join(self.members)})"


class Claim(BaseModel, frozen=True):
    """Other students' notebooks name this one as a partner, and nothing confirms it."""

    senders: tuple[str, ...]
    # `open`: accept confirms it. `contested`: it comes from two teams. `own work`: it would replace some.
    # `overruled`: the instructor's lists say otherwise.
    state: Literal["open", "contested", "own work", "overruled"]


class Teams(BaseModel):
    """What follows from the lists, the notebooks and `linlab accept`."""

    version: Literal[1] = 1
    teams: list[Team] = []
    claims: dict[str, Claim] = {}
    in_two: dict[str, list[str]] = {}  # the names of the teams, for a student whom two worksheets list
    folders: list[str] = []

    @cached_property
    def by_id(self) -> dict[str, Team]:
        return {sender: team for team in self.teams for sender in team.senders}

    def of(self, student: str) -> Team:
        """One who works alone is a team of one."""
        return self.by_id.get(student) or Team(members=(student,))

    @cached_property
    def labels(self) -> set[str]:
        return {label(team.name) for team in self.teams} - {""}


def label(name: str) -> str:
    """What is left of a team's name in any site's file names."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())


def _path(course: Course, assignment: str, what: str) -> Path:
    return course.received / f"{assignment}-{what}.json"


def load_lists(course: Course, assignment: str) -> TeamLists:
    return read_record(_path(course, assignment, "team-lists"), TeamLists)


def save_lists(course: Course, assignment: str, lists: TeamLists) -> None:
    write_record(_path(course, assignment, "team-lists"), lists)


def load_teams(course: Course, assignment: str) -> Teams:
    return shared_record(_path(course, assignment, "teams"), Teams)


def save_teams(course: Course, assignment: str, teams: Teams) -> None:
    write_record(_path(course, assignment, "teams"), teams)


def authors(course: Course, assignment: str) -> list[str]:
    """The students who handed in, and those whose team did."""
    teams = load_teams(course, assignment)
    found = {member for s in course.students_who_submitted(assignment) for member in teams.of(s).members}
    return sorted(found.difference(teams.folders))
