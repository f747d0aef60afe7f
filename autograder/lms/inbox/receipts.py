"""The record of every hand-in that a student sent, in received/<assignment>/<student>/."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from autograder.course.deadlines import MINUTE, Deadline, spell_time
from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.files import write_file

RECORD = "receipts.json"


class Origin(BaseModel):
    """What the exchange or the download says about a hand-in."""

    path: str
    time: datetime | None = None  # with no zone, it is in the course's, whatever that is set to later
    changed: datetime | None = None  # when its files last changed in the exchange, by the system's clock
    participant: str = ""  # Moodle's number for this student in this assignment
    canvas_id: str = ""
    serial: int | None = None  # Canvas's file id, which grows with time
    secret: str = ""  # the exchange's key to the feedback
    notebooks: list[str] = []  # the names under which `nbgrader fetch_feedback` will ask
    notes: list[str] = []

    @property
    def account(self) -> str:
        """In Moodle or Canvas, if any. It stands in for the id of a student who is not known."""
        if self.participant:
            return f"participant-{self.participant}"
        return self.canvas_id and f"canvas-{self.canvas_id}"


class Receipt(BaseModel):
    folder: str
    origin: Origin
    received: str  # the digest of the files as they arrived
    placed: str  # and under their proper names
    renamed: dict[str, str]
    answers: str  # equal for two hand-ins with the same answers
    left_out: list[str] = []

    @property
    def remarks(self) -> list[str]:
        renames = [f"{old} was renamed {new}" for old, new in self.renamed.items()]
        return [*self.origin.notes, *self.left_out, *renames]


class History(BaseModel):
    version: Literal[1] = 1
    receipts: list[Receipt] = []  # in the order that they were collected

    def latest(self, zone: str | None) -> Receipt:
        """By time or file id where both are known, and otherwise by the order of collection."""
        latest = self.receipts[0]
        for receipt in self.receipts[1:]:
            if not _is_before(receipt.origin, latest.origin, zone):
                latest = receipt
        return latest

    def time_that_counts(self, zone: str | None) -> datetime | None:
        """When the latest answers were first handed in."""
        latest = self.latest(zone)
        times = [in_utc(r.origin.time, zone) for r in self.receipts if r.answers == latest.answers]
        return min(filter(None, times)) if times[0] else None

    def doubts(self, zone: str | None, deadline: Deadline | None) -> list[str]:
        """A student can forge the time that the exchange gives, but not when the files last changed."""
        claimed, answers = self.time_that_counts(zone), self.latest(zone).answers
        origins = [receipt.origin for receipt in self.receipts if receipt.answers == answers]
        seen = min(filter(None, (o.changed or in_utc(o.time, zone) for o in origins)), default=None)
        if not (deadline and claimed and seen and seen - claimed > MINUTE and deadline.delay(seen)):
            return []
        if deadline.delay(claimed) and deadline.percent_lost(claimed) == deadline.percent_lost(seen):
            return []
        when = spell_time(seen, deadline.zone)
        return [
            f"its files were changed in the exchange at {when}, after the deadline and the time it claims"
        ]


def in_utc(time: datetime | None, zone: str | None) -> datetime | None:
    if time and time.tzinfo is None:
        time = time.replace(tzinfo=ZoneInfo(zone)) if zone else None
    return time and time.astimezone(UTC)


def _is_before(first: Origin, second: Origin, zone: str | None) -> bool:
    if first.serial and second.serial:
        return first.serial < second.serial
    one, other = in_utc(first.time, zone or "UTC"), in_utc(second.time, zone or "UTC")
    return bool(one and other and one < other)


def history_folder(course: Course, assignment: str, student: str) -> Path:
    return course.received / assignment / student


def load_history(course: Course, assignment: str, student: str) -> History:
    path = history_folder(course, assignment, student) / RECORD
    try:
        return History.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return History()
    except ValidationError:
        raise LinlabError(f"{path} is damaged, or from a newer Linlab. Restore it, or upgrade.") from None


def load_histories(course: Course, assignment: str) -> dict[str, History]:
    students = sorted(path.parent.name for path in (course.received / assignment).glob(f"*/{RECORD}"))
    return {student: load_history(course, assignment, student) for student in students}


def save_history(course: Course, assignment: str, student: str, history: History) -> None:
    write_file(history_folder(course, assignment, student) / RECORD, history.model_dump_json(indent=1))
