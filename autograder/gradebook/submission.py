"""Which of a student's hand-ins counts. It is the one in submitted/, unless that came after the feedback."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.files import write_file
from autograder.core.times import MINUTE
from autograder.course.deadlines import Deadline
from autograder.course.layout import Course
from autograder.gradebook.holds import Hold, after_feedback_hold, after_feedback_key, time_doubt
from autograder.gradebook.receipts import History, history_folder, in_utc, load_history
from autograder.intake.handin import HandIn, handed_in_at, read_folder

# In a student's folder under received/: what had been put in submitted/ by hand when feedback was released.
AT_FEEDBACK = "at-feedback"


@dataclass(frozen=True)
class Submission:
    hand_in: HandIn  # without files if submitted/ has no folder for the student
    time: datetime | None
    deadline: Deadline | None
    history: History
    holds: list[Hold] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # doubts on which no points depend


def find_submission(course: Course, assignment: str, student: str) -> Submission:
    settings, folder = course.settings, course.submitted(student, assignment)
    history, hand_in, time = (
        load_history(course, assignment, student),
        read_folder(folder),
        handed_in_at(folder),
    )
    history.notice_time_set_by_hand(hand_in.digest, time, settings.time_zone)
    deadline = settings.deadline(assignment, student, granted_deadline(course, history))
    found = Submission(hand_in, time, deadline, history)
    closed = closed_at(course, assignment)
    if closed and settings.late.after_feedback == "hold" and folder.is_dir():
        found = _as_at_feedback(course, history_folder(course, assignment, student), found, closed)
    if doubt := time_doubt(found.history, deadline, settings.time_zone):
        found.holds.append(doubt) if doubt.blocks else found.notes.append(str(doubt.reason))
    return found


def granted_deadline(course: Course, history: History) -> datetime | None:
    return in_utc(history.granted, course.settings.time_zone or "UTC")


def _as_at_feedback(course: Course, archive: Path, latest: Submission, closed: datetime) -> Submission:
    zone, history, digest = course.settings.time_zone, latest.history, latest.hand_in.digest
    deadline = latest.deadline
    extension = granted_deadline(course, history) if deadline is None else deadline.extended and deadline.due
    end = extension + (course.settings.late.grace_minutes + 1) * MINUTE if extension else closed

    def counts(hand_in: str, came: datetime) -> bool:
        return came <= max(closed, end) or after_feedback_key(hand_in) in history.accepted

    earlier = history.model_copy(
        update={"receipts": [r for r in history.receipts if counts(r.placed, r.came(zone))]}
    )
    stood = earlier.latest(zone) if earlier.receipts else None
    if same := [receipt for receipt in history.receipts if receipt.placed == digest]:
        own = History(receipts=same).latest(zone)
        if counts(digest, own.came(zone)) or (stood and stood.answers == own.answers):
            return latest
    elif counts(digest, latest.time or datetime.now(UTC)):
        return latest
    if (archive / AT_FEEDBACK).is_dir() and not (stood and stood.collected > closed):
        hand_in, time = read_folder(archive / AT_FEEDBACK), handed_in_at(archive / AT_FEEDBACK)
    elif stood:
        files = read_folder(archive / stood.folder).files
        hand_in, time = HandIn(stood.under_proper_names(files), {}), earlier.time_that_counts(zone)
    else:
        return replace(latest, holds=[after_feedback_hold(digest, closed, course.settings.zone, False)])
    holds = [after_feedback_hold(digest, closed, course.settings.zone, True)]
    return latest if hand_in.digest == digest else Submission(hand_in, time, deadline, earlier, holds)


def _closing_file(course: Course, assignment: str) -> Path:
    return course.received / f"{assignment}-closed.txt"


def closed_at(course: Course, assignment: str) -> datetime | None:
    """When its feedback was first released."""
    with suppress(FileNotFoundError):
        return datetime.fromisoformat(_closing_file(course, assignment).read_text(encoding="utf-8").strip())
    return None


def close_assignment(course: Course, assignment: str) -> None:
    if closed_at(course, assignment):
        return
    for student in course.students_who_submitted(assignment):
        folder = course.submitted(student, assignment)
        copy = history_folder(course, assignment, student) / AT_FEEDBACK
        shutil.rmtree(copy, ignore_errors=True)
        collected = {receipt.placed for receipt in load_history(course, assignment, student).receipts}
        if read_folder(folder).digest not in collected:
            shutil.copytree(folder, copy, symlinks=True)
    write_file(_closing_file(course, assignment), f"{datetime.now(UTC).isoformat()}\n")
