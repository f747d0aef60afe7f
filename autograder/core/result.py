"""What grading one hand-in found. The gradebook stores it as JSON, and every page is drawn from it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, field_validator

from autograder.core.messages import NOTHING, Message, sentences

MAX_REPAIRS = 50
MAX_WRITTEN = 20_000  # characters kept in a result; the graded notebook has all of it
ExerciseStatus = Literal["passed", "failed", "error", "timeout", "missing"]


def _load(value: Any) -> Any:
    if isinstance(value, dict):
        return Message(value["key"], **load_fields(value["fields"]))
    return [*map(_load, value)] if isinstance(value, list) else value


def _dump(value: Any) -> Any:
    if isinstance(value, Message):
        return {"key": value.key, "fields": dump_fields(value.fields)}
    return [*map(_dump, value)] if isinstance(value, list) else value


def load_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _load(field) for name, field in fields.items()}


def dump_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _dump(field) for name, field in fields.items()}


Stored = Annotated[Message, PlainValidator(_load), PlainSerializer(_dump)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class SourceLine(Record):
    """One of the student's own."""

    place: Stored
    code: str = ""

    @property
    def message(self) -> Message:
        return Message("{place}: {code}", place=self.place, code=self.code) if self.code else self.place


class Check(Record):
    """One property of an exercise. The texts are empty when it holds."""

    title: Stored
    passed: bool
    message: Stored = NOTHING
    call: str = ""  # the smallest failing input, ready to paste
    got: Stored = NOTHING
    expected: Stored = NOTHING
    raised: bool = False


class NamedMistake(Record):
    name: str
    hint: Stored


class ExerciseResult(Record):
    name: str
    status: ExerciseStatus
    points: float
    max_points: float
    mistake: str | None = None
    headline: Stored = NOTHING  # its field `where` quotes the line, which a page shows by itself
    hint: Stored = NOTHING
    others: tuple[NamedMistake, ...] = ()  # the mistakes after the first
    notes: tuple[Stored, ...] = ()  # on the helpers that it was judged with
    line: SourceLine | None = None
    checks: tuple[Check, ...] = ()
    replaced: tuple[str, ...] = ()  # helpers that were swapped for right ones
    behaviour: str = ""  # equal for students whose function misbehaves in the same way
    chosen: tuple[str, ...] = ()  # a quiz answer, as it was read
    held: Stored = NOTHING  # why the grader could not run it as the student did, so that a person must look

    @property
    def named(self) -> list[NamedMistake]:
        return [NamedMistake(name=self.mistake, hint=self.hint), *self.others] if self.mistake else []

    @property
    def mistakes(self) -> list[str]:
        return [mistake.name for mistake in self.named]

    @property
    def message(self) -> str:
        """All of it in English, for the command line and for markers."""
        hints = [NOTHING if self.hint in self.notes else self.hint, *(other.hint for other in self.others)]
        return str(sentences(self.headline, *hints, *self.notes))


class Result(Record):
    version: Literal[2] = 2
    assignment: str
    status: Literal["graded", "unreadable"]
    max_points: float
    reason: Stored = NOTHING  # why it is unreadable
    repairs: tuple[Stored, ...] = ()
    stopped: tuple[Stored, ...] = ()  # what the sandbox refused or cut short
    exercises: tuple[ExerciseResult, ...] = ()
    written: dict[str, str] = {}  # the text of each cell that a person marks, empty when unanswered
    digests: dict[str, str] = {}  # of the answer behind each scored cell, to notice a change
    marked: dict[str, str] = {}  # of the answer that a mark was given to, where it has changed since

    @field_validator("repairs", "stopped")
    @classmethod
    def _not_too_many(cls, notes: tuple[Message, ...]) -> tuple[Message, ...]:
        return tuple(dict.fromkeys(notes))[:MAX_REPAIRS]

    @field_validator("written")
    @classmethod
    def _not_too_long(cls, written: dict[str, str]) -> dict[str, str]:
        return {name: text[:MAX_WRITTEN] for name, text in written.items()}

    @property
    def points(self) -> float:
        return round(sum((exercise.points for exercise in self.exercises), 0.0), 4)

    @property
    def held(self) -> dict[str, Message]:
        return {exercise.name: exercise.held for exercise in self.exercises if exercise.held}

    def summary(self, file: str) -> dict[str, Any]:
        """An entry of `linlab score --json`."""
        fields = ("name", "status", "points", "max_points", "mistake", "mistakes", "message")
        return {
            "file": file,
            "assignment": self.assignment,
            "status": self.status,
            "points": self.points,
            "max_points": self.max_points,
            "repairs": [*map(str, self.repairs)],
            "held": [f"{name}: {reason}" for name, reason in self.held.items()],
            "exercises": [
                {field: getattr(exercise, field) for field in fields} for exercise in self.exercises
            ],
        } | ({"message": str(self.reason)} if self.reason else {})
