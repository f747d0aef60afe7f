"""nbgrader's exchange, read and written directly: its own commands follow links and take seconds to start."""

import hashlib
import os
import pwd
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.privacy import way_to
from autograder.errors import LinlabError
from autograder.files import walk_files, write_file
from autograder.gradebook.receipts import Origin, load_history
from autograder.intake.handin import SECRET, TIMESTAMP
from autograder.lms.inbox.arrival import Arrival
from autograder.lms.inbox.download import list_folder
from autograder.lms.inbox.store import notebook_ids, read_secret
from autograder.lms.names import ID_RULE, is_student_id

# nbgrader's own modes: students can add a hand-in and open their feedback, but list neither folder.
_MODES = {"outbound": 0o755, "inbound": 0o2733, "feedback": 0o711}


def _folder(course: Course, part: str) -> Path:
    return course.exchange / course.settings.course_id / part


def _prepare(course: Course) -> None:
    # nbgrader's commands refuse an exchange whose root the student cannot write to.
    modes = {course.exchange: 0o1777, course.exchange / course.settings.course_id: 0o755}
    modes |= {_folder(course, part): mode for part, mode in _MODES.items()}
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
    folder = _folder(course, "outbound") / assignment
    for name, content in files.items():
        write_file(folder / name, content, 0o644)
    for path in walk_files(folder):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for inner, _, _ in os.walk(folder):
        _allow(Path(inner), 0o055)
    return folder


def waiting(course: Course, assignment: str, unplaced: dict[str, str]) -> Iterator[list[Arrival]]:
    """Each student's submissions, oldest first. What cannot be taken goes into `unplaced`, with the cause."""
    inbound = _folder(course, "inbound")
    if not inbound.is_dir():
        raise LinlabError(
            f"Nothing was released to the exchange at {course.exchange}. Run `linlab release {assignment}`, "
            "or name the zip or folder to collect from."
        )
    pattern = re.compile(rf"(.+)\+{re.escape(assignment)}\+(\d{{4}}-.+?)(\+[\w=-]{{12}})?")
    by_student: dict[str, list[tuple[datetime, str]]] = {}
    for path in inbound.iterdir():
        if found := pattern.fullmatch(path.name):
            time = _time_in(found[2])
            if (cause := _objection(path, found[1])) or not time:
                unplaced[path.name] = cause or "its time is not in UTC; set Exchange.timezone to UTC"
            else:
                by_student.setdefault(found[1], []).append((time, path.name))
    for student, submissions in sorted(by_student.items()):
        seen = {receipt.origin.path for receipt in load_history(course, assignment, student).receipts}
        yield [_arrival(inbound, name, student, time, seen) for time, name in sorted(submissions)]


def _time_in(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text.replace(" UTC", "Z").replace(" -", "-").replace(" +", "+"))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _objection(path: Path, student: str) -> str:
    if path.is_symlink() or not path.is_dir():
        return "it is not a folder"
    if not is_student_id(student):
        return ID_RULE
    owner = path.lstat().st_uid
    with suppress(KeyError):
        if owner not in (os.getuid(), pwd.getpwnam(student).pw_uid):
            return f"it was not sent from the account of {student}"
    if not os.path.lexists(path / TIMESTAMP):
        return "`nbgrader submit` has not finished writing it"
    return ""


def _arrival(inbound: Path, name: str, student: str, time: datetime, seen: Collection[str]) -> Arrival:
    arrival = Arrival(student, Origin(path=name, time=time))
    if name in seen:  # the student still owns the folder, and could change it after the deadline
        return arrival
    arrival.origin.changed = _last_change(inbound / name)
    for entry in list_folder(inbound, (name,)):
        inside = entry.path.removeprefix(f"{name}/")
        arrival.entries.append((inside, entry))
        if inside == SECRET and entry.size < 1000:
            with suppress(OSError):
                arrival.origin.secret = entry.read().decode(errors="replace")
        elif inside.endswith(".ipynb") and "/" not in inside:
            arrival.origin.notebooks.append(inside.removesuffix(".ipynb"))
    owner = (inbound / name).lstat().st_uid
    if owner != os.getuid() and (account := _account(owner)) != student:
        arrival.origin.notes.append(f"sent from the account {account}")
    return arrival


def _last_change(folder: Path) -> datetime:
    """By ctime, which an owner cannot set. A folder's moves when it is renamed, or a file in it is."""
    times = [folder.lstat().st_ctime]
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with suppress(OSError):
                times.append(Path(parent, name).lstat().st_ctime)
    return datetime.fromtimestamp(max(times), UTC)


def _account(user: int) -> str:
    try:
        return pwd.getpwuid(user).pw_name
    except KeyError:
        return str(user)


def deliver(course: Course, assignment: str, pages: dict[str, Path]) -> list[str]:
    """Offer each page to `nbgrader fetch_feedback`, and return the students who can fetch theirs."""
    reached: list[str] = []
    for student, page in pages.items():
        keys = _feedback_keys(course, assignment, student)
        if keys and not reached:
            _prepare(course)
        for key in keys:
            write_file(_folder(course, "feedback") / f"{key}.html", page.read_bytes(), 0o644)
        if keys:
            reached.append(student)
    return reached


def _feedback_keys(course: Course, assignment: str, student: str) -> list[str]:
    """The student's copy of nbgrader asks by the names that the notebooks had when they were sent."""
    folder = course.submitted(student, assignment)
    if not (secret := read_secret(folder)):
        return []
    origins = {r.origin.secret: r.origin for r in load_history(course, assignment, student).receipts}
    notebooks = origins[secret].notebooks if secret in origins else notebook_ids(folder)
    return [hashlib.md5((secret + name).encode(), usedforsecurity=False).hexdigest() for name in notebooks]
