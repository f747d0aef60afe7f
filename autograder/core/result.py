"""What grading one hand-in found. The gradebook stores it as JSON, and every page is drawn from it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_validator

MAX_REPAIRS = 50
MAX_WRITTEN = 20_000  # characters kept in a result; the graded notebook has all of it
ExerciseStatus = Literal["passed", "failed", "error", "timeout", "missing"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Check(Record):
    """One property of an exercise. The texts are empty when it holds."""

    title: str
    passed: bool
    message: str = ""
    call: str = ""  # the smallest failing input, ready to paste
    got: str = ""
    expected: str = ""


class ExerciseResult(Record):
    name: str
    status: ExerciseStatus
    points: float
    max_points: float
    mistake: str | None = None
    hint: str = ""
    message: str = ""
    line: str = ""  # the student's own line, for an error
    checks: tuple[Check, ...] = ()
    replaced: tuple[str, ...] = ()  # helpers that were swapped for right ones
    behaviour: str = ""  # equal for students whose function misbehaves in the same way
    chosen: tuple[str, ...] = ()  # a quiz answer, as it was read
    held: str = ""  # why the grader could not run it as the student did, so that a person must look


class Result(Record):
    version: Literal[1] = 1
    assignment: str
    status: Literal["graded", "unreadable"]
    max_points: float
    reason: str = ""  # why it is unreadable
    repairs: tuple[str, ...] = ()
    stopped: tuple[str, ...] = ()  # what the sandbox refused or cut short
    exercises: tuple[ExerciseResult, ...] = ()
    written: dict[str, str] = {}  # the text of each cell that a person marks, empty when unanswered
    digests: dict[str, str] = {}  # of the answer behind each scored cell, to notice a change
    marked: dict[str, str] = {}  # of the answer that a mark was given to, where it has changed since

    @field_validator("repairs", "stopped")
    @classmethod
    def _not_too_many(cls, notes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(notes))[:MAX_REPAIRS]

    @field_validator("written")
    @classmethod
    def _not_too_long(cls, written: dict[str, str]) -> dict[str, str]:
        return {name: text[:MAX_WRITTEN] for name, text in written.items()}

    @property
    def points(self) -> float:
        return round(sum((exercise.points for exercise in self.exercises), 0.0), 4)

    @property
    def held(self) -> dict[str, str]:
        return {exercise.name: exercise.held for exercise in self.exercises if exercise.held}

    def summary(self, file: str) -> dict[str, Any]:
        """An entry of `linlab score --json`."""
        fields = {"name", "status", "points", "max_points", "mistake", "message"}
        return {
            "file": file,
            "assignment": self.assignment,
            "status": self.status,
            "points": self.points,
            "max_points": self.max_points,
            "repairs": list(self.repairs),
            "held": [f"{name}: {reason}" for name, reason in self.held.items()],
            "exercises": [exercise.model_dump(include=fields) for exercise in self.exercises],
        } | ({"message": self.reason} if self.reason else {})
