"""nbgrader's exchange, read directly: its own `collect` follows links, and takes seconds to start."""

import os
import pwd
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.times import read_iso
from autograder.course.layout import Course
from autograder.gradebook.receipts import Origin, load_history
from autograder.inbox.arrival import Arrival
from autograder.inbox.download import list_folder
from autograder.intake.handin import SECRET, TIMESTAMP
from autograder.roster.names import ID_RULE, is_student_id


def waiting(course: Course, assignment: str, unplaced: dict[str, str]) -> Iterator[list[Arrival]]:
    """Each student's submissions, oldest first. What cannot be taken goes into `unplaced`, with the cause."""
    inbound = course.in_exchange("inbound")
    if not inbound.is_dir():
        raise LinlabError(
            f"Nothing was released to the exchange at {course.exchange}. Run `linlab release {assignment}`, "
            "or name the zip or folder to collect from."
        )
    pattern = re.compile(rf"(.+)\+{re.escape(assignment)}\+(\d{{4}}-.+?)(\+[\w=-]{{12}})?")
    by_student: dict[str, list[tuple[datetime, str]]] = {}
    for path in inbound.iterdir():
        if found := pattern.fullmatch(path.name):
            time = read_iso(found[2], UTC)
            if (cause := _objection(path, found[1])) or not time:
                unplaced[path.name] = cause or "its time is not in UTC; set Exchange.timezone to UTC"
            else:
                by_student.setdefault(found[1], []).append((time, path.name))
    for student, submissions in sorted(by_student.items()):
        seen = {receipt.origin.path for receipt in load_history(course, assignment, student).receipts}
        yield [_arrival(inbound, name, student, time, seen) for time, name in sorted(submissions)]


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
    account = str(owner := (inbound / name).lstat().st_uid)
    with suppress(KeyError):
        account = pwd.getpwuid(owner).pw_name
    if owner != os.getuid() and account != student:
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
