"""Which of a student's hand-ins counts. It is the one in submitted/, unless that came after the feedback.

For a team, it is the latest of those that count for its members.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.files import write_file
from autograder.core.times import MINUTE
from autograder.course.deadlines import Deadline
from autograder.course.layout import Course
from autograder.gradebook.holds import Hold, after_feedback_hold, after_feedback_key, order_hold, time_doubt
from autograder.gradebook.receipts import (
    History,
    Origin,
    Receipt,
    history_folder,
    in_utc,
    is_before,
    load_history,
)
from autograder.gradebook.sections import load_sections
from autograder.gradebook.teams import label, load_teams
from autograder.intake.handin import HandIn, handed_in_at, read_folder

# In a student's folder under received/: what had been put in submitted/ by hand when feedback was released.
AT_FEEDBACK = "at-feedback"


@dataclass(frozen=True)
class Submission:
    hand_in: HandIn  # without files if submitted/ has no folder for the student
    time: datetime | None
    deadline: Deadline | None
    history: History  # the sender's
    sender: str  # whose folder holds it; empty if there is none
    holds: list[Hold] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # doubts on which no points depend
    is_too_late: bool = False  # it came after the feedback, and there is no earlier one


def find_submission(course: Course, assignment: str, student: str) -> Submission:
    settings, teams, sections = course.settings, load_teams(course, assignment), load_sections(course)
    team = teams.of(student)
    histories = {sender: load_history(course, assignment, sender) for sender in team.senders}
    grants = {
        member: in_utc(histories[member].granted, settings.time_zone or "UTC") for member in team.members
    }
    deadlines = [settings.deadline(assignment, m, grants[m], sections.get(m, "")) for m in team.members]
    deadline = None if None in deadlines else max(filter(None, deadlines), key=lambda d: (d.due, d.extended))
    granted = max(filter(None, grants.values()), default=None)
    sent = (_sent_by(course, assignment, s, history, deadline, granted) for s, history in histories.items())
    if student not in teams.by_id:
        return next(sent)
    # A student who changed teams may still hold the old team's files, which Canvas put under their id.
    works = [
        w
        for w in sent
        if w.sender and ((name := _origin(course, w).group) == label(team.name) or name not in teams.labels)
    ]
    if not works:
        return Submission(HandIn({}, {}), None, deadline, History(), "")
    return _latest_of(course, assignment, works) if works[1:] else works[0]


def _receipt(course: Course, work: Submission) -> Receipt | None:
    """None if the files were put there by hand."""
    same = [receipt for receipt in work.history.receipts if receipt.placed == work.hand_in.digest]
    return History(receipts=same).latest(course.settings.time_zone) if same else None


def _origin(course: Course, work: Submission) -> Origin:
    receipt = _receipt(course, work)
    return receipt.origin if receipt and not receipt.given else Origin(path="", time=work.time)


def _latest_of(course: Course, assignment: str, works: list[Submission]) -> Submission:
    """By nothing that depends on the order of collection. Where that leaves it open, a person decides."""
    zone, closed = course.settings.time_zone, closed_at(course, assignment)
    receipts = {work.sender: _receipt(course, work) for work in works}
    origins = {work.sender: _origin(course, work) for work in works}
    answers = {w.sender: r.answers if (r := receipts[w.sender]) else w.hand_in.digest for w in works}
    # A partner's "see my colleague's notebook" is no hand-in of the team.
    readable = [work for work in works if (r := receipts[work.sender]) is None or r.is_readable] or works
    in_time = [work for work in readable if not work.is_too_late] or readable
    # An unknown time still tells, by its collection, whether it came after the feedback.
    after = [w for w in in_time if closed and (r := receipts[w.sender]) and r.came(zone) > closed]
    last = after if after and not all(origins[work.sender].time for work in in_time) else in_time
    last = [
        w for w in last if not any(is_before(origins[w.sender], origins[o.sender], zone) for o in last)
    ] or last
    same = [work for work in in_time if answers[work.sender] == answers[last[0].sender]]
    chosen = min(same, key=lambda work: work.time or datetime.max.replace(tzinfo=UTC))
    holds, notes = [*chosen.holds], [*chosen.notes]
    for other in works:
        if other is not chosen:
            holds += [hold for hold in other.holds if not hold.blocks]
        if answers[other.sender] == answers[chosen.sender]:
            continue
        if other.is_too_late and not chosen.is_too_late and closed:
            holds.append(after_feedback_hold(other.hand_in.digest, closed, course.settings.zone, True))
        elif any(other is work for work in last):
            holds.append(
                order_hold(chosen.sender, other.sender, f"{chosen.hand_in.digest} {other.hand_in.digest}")
            )
        else:
            notes.append(
                f"the hand-in of {chosen.sender} counts for the team, and not that of {other.sender}"
            )
    return replace(chosen, holds=holds, notes=notes)


def _sent_by(
    course: Course,
    assignment: str,
    student: str,
    history: History,
    deadline: Deadline | None,
    granted: datetime | None,
) -> Submission:
    settings, folder = course.settings, course.submitted(student, assignment)
    hand_in, time = read_folder(folder), handed_in_at(folder)
    history.notice_time_set_by_hand(hand_in.digest, time, settings.time_zone)
    found = Submission(hand_in, time, deadline, history, student if folder.is_dir() else "")
    closed = closed_at(course, assignment)
    if closed and settings.late.after_feedback == "hold" and folder.is_dir():
        found = _as_at_feedback(course, history_folder(course, assignment, student), found, closed, granted)
    if doubt := time_doubt(found.history, deadline, settings.time_zone):
        found.holds.append(doubt) if doubt.blocks else found.notes.append(str(doubt.reason))
    return found


def _as_at_feedback(
    course: Course, archive: Path, latest: Submission, closed: datetime, granted: datetime | None
) -> Submission:
    zone, history, digest = course.settings.time_zone, latest.history, latest.hand_in.digest
    deadline = latest.deadline
    extension = granted if deadline is None else deadline.extended and deadline.due
    end = extension + (course.settings.late.grace_minutes + 1) * MINUTE if extension else closed

    def counts(hand_in: str, came: datetime) -> bool:
        return came <= max(closed, end) or after_feedback_key(hand_in) in history.accepted

    earlier = history.model_copy(
        update={"receipts": [r for r in history.receipts if counts(r.placed, r.came(zone))]}
    )
    stood = earlier.latest(zone) if earlier.receipts else None
    if own := _receipt(course, latest):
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
        return replace(
            latest, holds=[after_feedback_hold(digest, closed, course.settings.zone, False)], is_too_late=True
        )
    holds = [after_feedback_hold(digest, closed, course.settings.zone, True)]
    return (
        latest
        if hand_in.digest == digest
        else Submission(hand_in, time, deadline, earlier, latest.sender, holds)
    )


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
