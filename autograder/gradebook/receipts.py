"""The record of every hand-in that a student sent, in received/<assignment>/<student>/."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from autograder.core.files import write_file
from autograder.core.times import MINUTE
from autograder.course.layout import Course
from autograder.gradebook.records import read_record

RECORD = "receipts.json"


class Origin(BaseModel):
    """What the exchange or the download says about a hand-in."""

    path: str
    time: datetime | None = None  # with no zone, it is in the course's, whatever that is set to later
    changed: datetime | None = None  # when its files last changed in the exchange, by the system's clock
    stale: bool = False  # the worksheet's time was that of other files, so it was not used
    participant: str = ""  # Moodle's number for this student in this assignment
    sheet: str = ""  # the key of the worksheet that came with it
    group: str = ""  # the label of the name in its path, where that can be a team's
    canvas_id: str = ""
    anonymous: str = ""  # the stand-in for its student, in an anonymous download from Canvas
    serial: int | None = None  # Canvas's file id, which grows with time
    notebook_serial: int | None = None  # that of its notebook, under whose name feedback is shown
    secret: str = ""  # the exchange's key to the feedback
    notebooks: list[str] = []  # the names under which `nbgrader fetch_feedback` will ask
    assigned: list[str] = []  # the files of the download that --assign named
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
    is_readable: bool = True
    signature: str = ""  # its STUDENT_ID
    partners: list[str] = []  # the other students in the signature, by the roster of the last collection
    left_out: list[str] = []
    collected: datetime = datetime.min.replace(tzinfo=UTC)
    given: datetime | None = None  # a time that the instructor set, which outranks the origin's

    def came(self, zone: str | None) -> datetime:
        """The latest time at which it can have arrived, by clocks that a student cannot set."""
        time = in_utc(self.origin.time, zone)
        known = self.given or self.origin.changed or (time and time + MINUTE)  # Moodle drops the seconds
        return min(known or self.collected, self.collected)

    def under_proper_names(self, files: dict[str, bytes]) -> dict[str, bytes]:
        return {self.renamed.get(name, name): content for name, content in files.items()}

    @property
    def remarks(self) -> list[str]:
        renames = [f"{old} was renamed {new}" for old, new in self.renamed.items()]
        return [*self.origin.notes, *self.left_out, *renames]


class History(BaseModel):
    version: Literal[1] = 1
    receipts: list[Receipt] = []  # in the order that they were collected
    granted: datetime | None = None  # the student's deadline in Moodle
    written: datetime | None = None  # what timestamp.txt was last given, to notice a change by hand
    anonymous: str = ""  # the stand-in that this student turned out to be
    accepted: list[str] = []  # the keys of the holds that `linlab accept` ended

    def latest(self, zone: str | None) -> Receipt:
        """By time or file id where both are known, and otherwise by the order of collection."""
        latest = self.receipts[0]
        for receipt in self.receipts[1:]:
            if not is_before(receipt.origin, latest.origin, zone):
                latest = receipt
        return latest

    def with_latest_answers(self, zone: str | None) -> list[Receipt]:
        answers = self.latest(zone).answers
        return [receipt for receipt in self.receipts if receipt.answers == answers]

    def time_that_counts(self, zone: str | None) -> datetime | None:
        """When the latest answers were first handed in."""
        receipts = self.with_latest_answers(zone)
        if given := [receipt.given for receipt in receipts if receipt.given]:
            return given[-1]
        times = [in_utc(receipt.origin.time, zone) for receipt in receipts]
        return min(filter(None, times)) if times[0] else None

    def notice_time_set_by_hand(self, placed: str | None, time: datetime | None, zone: str | None) -> None:
        """`placed` and `time` are the digest and the timestamp of what is in submitted/."""
        if self.receipts and (latest := self.latest(zone)).placed == placed and time:
            expected = self.written or self.time_that_counts(zone or "UTC")
            latest.given = latest.given if time == expected else time


def in_utc(time: datetime | None, zone: str | None) -> datetime | None:
    if time and time.tzinfo is None:
        time = time.replace(tzinfo=ZoneInfo(zone)) if zone else None
    return time and time.astimezone(UTC)


def is_before(first: Origin, second: Origin, zone: str | None) -> bool:
    if first.serial and second.serial:
        return first.serial < second.serial
    # A time in the future must not outrank all that the student sends later.
    one, other = (
        (time := in_utc(origin.time, zone or "UTC")) and min(time, origin.changed or time)
        for origin in (first, second)
    )
    return bool(one and other and one < other)


def history_folder(course: Course, assignment: str, student: str) -> Path:
    return course.received / assignment / student


def load_history(course: Course, assignment: str, student: str) -> History:
    return read_record(history_folder(course, assignment, student) / RECORD, History)


def load_histories(course: Course, assignment: str) -> dict[str, History]:
    students = sorted(path.parent.name for path in (course.received / assignment).glob(f"*/{RECORD}"))
    return {student: load_history(course, assignment, student) for student in students}


def save_history(course: Course, assignment: str, student: str, history: History) -> None:
    write_file(history_folder(course, assignment, student) / RECORD, history.model_dump_json(indent=1))
