"""course.toml: all that an instructor sets."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from autograder.core.times import MINUTE
from autograder.core.toml import Section, TomlFile
from autograder.course.choices import SPLIT_TEXT, Choices, Practice
from autograder.course.deadlines import Deadline, LatePolicy, read_due_date

PUBLIC_SEED = "public"


class Limits(Section):
    cpu_seconds: PositiveFloat = 10
    wall_seconds: PositiveFloat = 30
    memory_mb: PositiveInt = 2048
    output_mb: PositiveInt = 16
    scratch_mb: PositiveInt = 64


def _in_course_zone(value: object, info: ValidationInfo) -> datetime:
    name = info.data.get("time_zone")
    return read_due_date(value, ZoneInfo(name) if name else None)


DueDate = Annotated[datetime, BeforeValidator(_in_course_zone)]


def _only_due(section: object) -> object:
    if not (isinstance(section, dict) and section.keys() == {"due"} and isinstance(section["due"], dict)):
        raise ValueError("a section holds only dates, by assignment, under a line such as [sections.A.due]")
    return section


SectionDates = Annotated[dict[str, dict[str, DueDate]], BeforeValidator(_only_due)]


def section_keys(section: str) -> list[str]:
    """The name as it is compared, then its parts: Canvas writes "A and B" for a student in both."""
    whole = " ".join(unicodedata.normalize("NFC", section).lower().split())
    return [whole, *re.split(r",? (?:and|e|y) |, ", whole)]


def language_code(name: str) -> str:
    """As in pt-BR, whatever its letter case and separator."""
    if not (found := re.fullmatch(r"([A-Za-z]{2,3})(?:[-_]([A-Za-z]{2}|\d{3}))?", name.strip())):
        raise ValueError(f'{name!r} is not the code of a language, such as "en" or "pt-BR"')
    return found[1].lower() + (f"-{found[2].upper()}" if found[2] else "")


class Settings(Section):
    version: Literal[1] = 1
    course_id: str = Field(default="linlab", pattern=r"^[A-Za-z0-9][\w.-]*$")
    exchange: str = Field(default="exchange", min_length=1)
    seed: str = Field(min_length=1)
    language: Annotated[str, AfterValidator(language_code)] = "en"
    follow_through: bool = True
    practice: Practice = "hints"
    libraries: Annotated[tuple[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], ...], SPLIT_TEXT] = ()
    time_zone: str | None = None
    due: dict[str, DueDate] = Field(default={})
    sections: dict[str, SectionDates] = Field(default={})
    late: LatePolicy = LatePolicy()
    extensions: dict[str, dict[str, DueDate]] = Field(default={})  # by assignment, then by student
    limits: Limits = Limits()
    assignments: dict[str, Choices] = Field(default={})

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            zones = {zone.lower(): zone for zone in available_timezones() if "/" in zone or zone == "UTC"}
            close = get_close_matches(name.lower(), zones, 1)
            example = zones[close[0]] if close else "America/Sao_Paulo"
            raise ValueError(f'{name!r} is not a time zone; name one such as "{example}"') from None

    @model_validator(mode="after")
    def _extensions_extend(self) -> Self:
        for assignment, dates in self.extensions.items():
            dues = self._due_dates(assignment)
            if dates and not dues:
                raise ValueError(f"extensions.{assignment}: there is no due date to extend; set one in [due]")
            for student, date in dates.items():
                if date < min(dues):
                    raise ValueError(
                        f"extensions.{assignment}.{student}: it ends before the due date; mend or remove it"
                    )
        return self

    @property
    def zone(self) -> tzinfo:
        """In which times are shown."""
        return ZoneInfo(self.time_zone) if self.time_zone else UTC

    def section_dates(self, assignment: str) -> dict[str, datetime]:
        dates = {
            section_keys(name)[0]: own["due"].get(assignment.lower()) for name, own in self.sections.items()
        }
        return {section: date for section, date in dates.items() if date}

    def due_for(self, assignment: str, section: str = "") -> datetime | None:
        dates = self.section_dates(assignment)
        own = [dates[key] for key in section_keys(section) if key in dates] if dates else []
        return max(own, default=self.due.get(assignment.lower()))

    def _due_dates(self, assignment: str) -> list[datetime]:
        return [*filter(None, [self.due.get(assignment.lower())]), *self.section_dates(assignment).values()]

    def deadline(
        self, assignment: str, student: str, granted: datetime | None = None, section: str = ""
    ) -> Deadline | None:
        """`granted` is the student's deadline in Moodle, which counts if it is the later one."""
        extension = self.extended(assignment).get(student.lower())
        if (due := self.due_for(assignment, section) or extension) is None:
            return None
        own = max(filter(None, [extension or due, granted]))
        return Deadline(own, self.late, self.zone, own > due)

    def choices(self, assignment: str) -> Choices:
        return self.assignments.get(assignment.lower(), Choices())

    def practice_in(self, assignment: str) -> Practice:
        return self.choices(assignment).practice or self.practice

    def extended(self, assignment: str) -> dict[str, datetime]:
        """The later deadlines, by student id in lower case."""
        return self.extensions.get(assignment.lower(), {})

    def last_deadline(self, assignment: str, granted: Iterable[datetime] = ()) -> datetime | None:
        """The last minute at which anyone can hand in at no cost."""
        dates = [*self._due_dates(assignment), *self.extended(assignment).values(), *granted]
        last = max(dates, default=None)
        return last and last + self.late.grace_minutes * MINUTE


def read_settings(path: Path) -> Settings:
    return TomlFile(path, path.parent).read(Settings)
