"""course.toml: all that an instructor sets."""

import re
import tomllib
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from autograder.course.deadlines import ISO_FORM, MINUTE, Deadline, LatePolicy, read_due_date
from autograder.errors import LinlabError

PUBLIC_SEED = "public"
# TOML 1.1 lets a time go without its seconds, as people type it; tomllib reads only TOML 1.0.
_NO_SECONDS = re.compile(r"(=[ \t]*\d{4}-\d\d-\d\d[ T]\d\d:\d\d)(?!:)")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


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


class Settings(Section):
    version: Literal[1] = 1
    course_id: str = Field(default="linlab", pattern=r"^[A-Za-z0-9][\w.-]*$")
    exchange: str = Field(default="exchange", min_length=1)
    seed: str = Field(min_length=1)
    follow_through: bool = True
    libraries: tuple[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], ...] = ()
    time_zone: str | None = None
    due: dict[str, DueDate] = {}
    late: LatePolicy = LatePolicy()
    extensions: dict[str, dict[str, DueDate]] = {}  # by assignment, then by student
    limits: Limits = Limits()

    @field_validator("libraries", mode="before")
    @classmethod
    def _as_list(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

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
            if dates and assignment not in self.due:
                raise ValueError(f"extensions.{assignment}: there is no due date to extend; set one in [due]")
            for student, date in dates.items():
                if date < self.due[assignment]:
                    raise ValueError(
                        f"extensions.{assignment}.{student}: it ends before the due date; mend or remove it"
                    )
        return self

    @property
    def zone(self) -> tzinfo:
        """In which times are shown."""
        return ZoneInfo(self.time_zone) if self.time_zone else UTC

    def deadline(self, assignment: str, student: str, granted: datetime | None = None) -> Deadline | None:
        """`granted` is the student's deadline in Moodle, which counts if it is the later one."""
        if (due := self.due.get(assignment.lower())) is None:
            return None
        own = max(self.extended(assignment).get(student.lower(), due), granted or due)
        return Deadline(own, self.late, self.zone, own > due)

    def extended(self, assignment: str) -> dict[str, datetime]:
        """The later deadlines, by student id in lower case."""
        return self.extensions.get(assignment.lower(), {})

    def last_deadline(self, assignment: str, granted: Iterable[datetime] = ()) -> datetime | None:
        """The last minute at which anyone can hand in at no cost."""
        dates = [self.due.get(assignment.lower()), *self.extended(assignment).values(), *granted]
        last = max(filter(None, dates), default=None)
        return last and last + self.late.grace_minutes * MINUTE


def read_settings(path: Path) -> Settings:
    """Every key is put in lower case, the names of assignments and students too."""

    def refusal(keys: list[str], cause: str) -> LinlabError:
        place = f"{path.name}{_line_of(keys, text)}"
        return LinlabError(": ".join(filter(None, [place, ".".join(keys), f"{cause}."])))

    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(_NO_SECONDS.sub(r"\1:00", text))
        return Settings.model_validate(_with_lower_keys(table, [], refusal))
    except UnicodeDecodeError:
        raise LinlabError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise LinlabError(f"{path.name} is not valid TOML: {error}. {_advice(str(error), text)}") from None
    except ValidationError as error:
        # A misspelt or misplaced setting is the cause of whatever else seems to be missing.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        keys = [str(key) for key in problem["loc"]]
        cause = problem["msg"].removeprefix("Value error, ")
        if len(keys) > 1 and keys[-1] in Settings.model_fields:
            cause = "this setting belongs at the top of the file, above the first [section]"
        elif problem["type"] == "extra_forbidden":
            cause = "there is no such setting; check its spelling"
        raise refusal(keys, cause) from None


def _with_lower_keys(value: Any, above: list[str], refusal: Callable[[list[str], str], LinlabError]) -> Any:
    if not isinstance(value, dict):
        return value
    typed: dict[str, str] = {}
    for key in value:
        if (first := typed.setdefault(key.lower(), key)) != key:
            raise refusal([*above, key.lower()], f"it is set twice, as {first} and {key}; keep one")
    return {lower: _with_lower_keys(value[key], [*above, lower], refusal) for lower, key in typed.items()}


def _advice(error: str, text: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    if re.search("[“”‘’]", line):
        return 'Type straight quotes (") in place of the curly ones.'
    if "\xa0" in line:
        return "That line holds a no-break space; type it again."
    if re.search(r"=\s*\d+[-/.]\w+[-/.]\d", line):
        return f"If that is a date, {ISO_FORM}."
    return "Mend that line."


def _line_of(keys: list[str], text: str) -> str:
    """Where a nested key is set, as ':12'. tomllib keeps no positions."""
    position = None
    for key in keys:
        pattern = re.compile(rf"^[^#\n]*?\b{re.escape(key)}\b", re.MULTILINE | re.IGNORECASE)
        if found := pattern.search(text, position or 0):
            position = found.start()
    return "" if position is None else f":{text.count(chr(10), 0, position) + 1}"
