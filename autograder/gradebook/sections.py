"""Which section each student is in. nbgrader's table of students has no column for it."""

from typing import Literal

from pydantic import BaseModel

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.course.settings import section_keys
from autograder.gradebook.records import shared_record, write_record


class _Sections(BaseModel):
    version: Literal[1] = 1
    students: dict[str, str] = {}


def load_sections(course: Course) -> dict[str, str]:
    """By student, as the roster spells them."""
    return shared_record(course.received / "sections.json", _Sections).students


def store_sections(course: Course, changed: dict[str, str]) -> None:
    students = dict(sorted((load_sections(course) | changed).items()))
    write_record(course.received / "sections.json", _Sections(students=students))


def students_in(course: Course, section: str) -> set[str]:
    sections, key = load_sections(course), section_keys(section)[0]
    if found := {student for student, own in sections.items() if key in section_keys(own)}:
        return found
    advice = (
        f"Choose from: {', '.join(sorted(set(sections.values())))}."
        if sections
        else "Give `linlab roster` a file with a column Section."
    )
    raise LinlabError(f"Nobody is in the section {section!r}. {advice}")


def section_doubts(course: Course, assignment: str, students: list[str]) -> list[str]:
    """A misspelt name, or one of these students with no section, would silently get another deadline."""
    dates, sections = course.settings.section_dates(assignment), load_sections(course)
    known = {key for own in set(sections.values()) for key in section_keys(own)}
    doubts = [
        f"course.toml gives the section {name} a date for {assignment}, but nobody on the roster is in it."
        for name in dates
        if name not in known
    ]
    if dates and sections and (without := [student for student in students if student not in sections]):
        doubts.append(f"{assignment} has dates for sections, but these are in none: {', '.join(without)}.")
    return doubts
