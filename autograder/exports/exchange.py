"""Putting assignments and feedback where students fetch them with nbgrader."""

import hashlib
import os
from pathlib import Path

from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.privacy import way_to
from autograder.gradebook.receipts import load_history
from autograder.inbox.store import notebook_ids, read_secret
from autograder.kinds.shared.generated import mirror

# nbgrader's own modes: students can add a hand-in and open their feedback, but list neither folder.
_MODES = {"outbound": 0o755, "inbound": 0o2733, "feedback": 0o711}


def _prepare(course: Course) -> None:
    # nbgrader's commands refuse an exchange whose root the student cannot write to.
    modes = {course.exchange: 0o1777, course.exchange / course.settings.course_id: 0o755}
    modes |= {course.in_exchange(part): mode for part, mode in _MODES.items()}
    for folder, mode in (dict.fromkeys(reversed(course.exchange.parents), 0o711) | modes).items():
        if not folder.is_dir():
            folder.mkdir()
            folder.chmod(mode)
    # Inside the course, students pass through folders in which all else is closed. An exchange elsewhere
    # keeps the modes that its administrator gave it.
    if way := way_to(course.root, course.exchange):
        for folder, mode in (dict.fromkeys(way, 0o711) | modes).items():
            _allow(folder, mode & 0o077)


def _allow(folder: Path, bits: int) -> None:
    if (mode := folder.stat().st_mode) & bits != bits:
        folder.chmod(mode | bits)


def publish(course: Course, assignment: str, files: dict[str, bytes]) -> Path:
    """Offer these files to `nbgrader fetch_assignment`, in place of any earlier ones."""
    _prepare(course)
    folder = course.in_exchange("outbound") / assignment
    mirror(folder, files, 0o644)
    for inner, _, _ in os.walk(folder):
        _allow(Path(inner), 0o055)
    return folder


def deliver(course: Course, assignment: str, pages: dict[str, Path]) -> list[str]:
    """Offer each page to `nbgrader fetch_feedback`, and return the students who can fetch theirs."""
    keys = {student: own for student in pages if (own := _feedback_keys(course, assignment, student))}
    if keys:
        _prepare(course)
    for student, own in keys.items():
        for key in own:
            write_file(course.in_exchange("feedback") / f"{key}.html", pages[student].read_bytes(), 0o644)
    return list(keys)


def _feedback_keys(course: Course, assignment: str, student: str) -> list[str]:
    """The student's copy of nbgrader asks by the names that the notebooks had when they were sent."""
    folder = course.submitted(student, assignment)
    if not (secret := read_secret(folder)):
        return []
    origins = {r.origin.secret: r.origin for r in load_history(course, assignment, student).receipts}
    notebooks = origins[secret].notebooks if secret in origins else notebook_ids(folder)
    return [hashlib.md5((secret + name).encode(), usedforsecurity=False).hexdigest() for name in notebooks]
