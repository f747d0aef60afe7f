"""Sorting a download's files by the account that sent them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from autograder.gradebook.receipts import Origin
from autograder.gradebook.standing import Student
from autograder.gradebook.teams import label
from autograder.inbox.arrival import Bundle
from autograder.inbox.attempts import sort_attempts
from autograder.inbox.download import Entry
from autograder.roster.directory import Directory
from autograder.roster.names import fold, words

_MOODLE = re.compile(
    r"(?P<label>(?P<above>.*?/)??(?P<name>[^/]*?)_(?P<number>\d+)_assignsubmission_[a-z]+)"
    r"(?:_?/|_)(?P<file>.+)",
    re.DOTALL,
)
_CANVAS_FILE = r"_(?:(?P<serial>\d{1,18})_(?=.)|(?=(?:link|text)\.html$))(?P<file>.+)"
# What follows the name, which for a team can itself end in a number.
_CANVAS = re.compile(
    rf"(?<!_LATE)(?<!_late)(?=(?P<late>_LATE|_late)?_(?P<number>[1-9]\d*){_CANVAS_FILE})", re.DOTALL
)
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?anon_(?P<number>[A-Za-z0-9]{{3,12}}){_CANVAS_FILE}", re.DOTALL
)
_CANVAS_COPY = re.compile(r"-\d+(?=\.\w+$)")  # what it adds to a name that was uploaded before


class _CanvasFile(NamedTuple):
    label: str
    name: str
    number: str  # the user's id, or the anonymous one
    serial: str
    file: str
    is_late: bool
    is_anonymous: bool = False
    doubt: str = ""


def sort_by_account(
    entries: list[Entry], directory: Directory, teams: Collection[str] = ()
) -> tuple[list[Bundle], list[Entry]]:
    """The accounts' bundles, and the files that belong to none. `teams` are the labels of the known ones."""
    with_attempts, entries = sort_attempts(entries, directory)
    named = [(entry, _canvas_name(entry.path, directory, teams)) for entry in entries]
    is_canvas = _is_canvas([found for _, found in named], directory, teams)
    bundles, loose = _from_canvas(named) if is_canvas else _from_moodle(entries, directory)
    return with_attempts + bundles, loose


def is_named_after(name: str, student: Student) -> bool:
    """Whether Canvas's name for an account can be this student's, and need not be a team's."""
    return any(word in fold(name) for word in words(student.name) if word[2:]) or not student.first_name


def _from_moodle(entries: list[Entry], directory: Directory) -> tuple[list[Bundle], list[Entry]]:
    bundles: dict[tuple[str, str], Bundle] = {}
    loose = []
    for entry in entries:
        # Inside a student's own folder or zip, a name in a site's style vouches for nothing.
        if (found := _MOODLE.fullmatch(entry.path)) and not directory.in_path(found["above"] or ""):
            bundle = Bundle(found["name"], Origin(path=found["label"], participant=found["number"]))
            bundles.setdefault((found["number"], label(found["name"])), bundle).entries.append(
                (found["file"], entry)
            )
        else:
            loose.append(entry)
    return list(bundles.values()), loose


def _canvas_name(path: str, directory: Directory, teams: Collection[str]) -> _CanvasFile | None:
    for start in [0, *(slash.end() for slash in re.finditer("/", path))]:
        above, rest = path[:start], path[start:]
        if readings := list(_readings(above, rest, directory)):
            is_inside = directory.in_path(above) or "_assignsubmission_" in readings[0].label
            return None if is_inside else _likeliest(readings, directory, teams)
    return None


def _readings(above: str, rest: str, directory: Directory) -> Iterator[_CanvasFile]:
    """In `group_1_611_9001_x`, the user's id could be 1 or 611."""
    found = _CANVAS_ANONYMOUS.fullmatch(rest)
    if found and not directory.by_canvas_id(found["number"]):
        label = above + rest[: found.end("number")]
        yield _CanvasFile(
            label, "", found["number"], found["serial"], found["file"], bool(found["late"]), True
        )
        return
    for found in _CANVAS.finditer(rest):
        name, label = rest[: found.start()], above + rest[: found.end("number")]
        if re.search(
            r"[/ ]|_LATE_|_\d{3,}_\d{3,}(_|$)", name
        ):  # from here on, it is the student's own file name
            return
        yield _CanvasFile(label, name, found["number"], found["serial"], found["file"], bool(found["late"]))


def _likeliest(readings: list[_CanvasFile], directory: Directory, teams: Collection[str]) -> _CanvasFile:
    def fit(reading: _CanvasFile) -> tuple[bool, ...]:
        students = directory.by_canvas_id(reading.number)
        has_name = label(reading.name) in teams or bool(directory.by_name(reading.name))
        are_long = len(reading.number) > 2 and len(reading.serial or "none") > 2
        return reading.is_late, has_name and bool(students), has_name, are_long, bool(students)

    best, *others = sorted(readings, key=fit, reverse=True)
    owners = {s for r in [best, *others] if fit(r) == fit(best) for s in directory.by_canvas_id(r.number)}
    return best._replace(doubt=f"it could be from {' or '.join(sorted(owners))}") if len(owners) > 1 else best


def _is_canvas(named: list[_CanvasFile | None], directory: Directory, teams: Collection[str]) -> bool:
    """Its pattern is loose enough to fit `ana_2026_03_work.ipynb`, so it takes more than a fit."""
    accounts = {(found.name, found.number) for found in named if found}
    if any(directory.by_canvas_id(number) for _, number in accounts) or any(
        f and f.is_anonymous for f in named
    ):
        return True
    if len({number for _, number in accounts}) < len(accounts):
        return False
    if any(directory.by_id(number) for _, number in accounts):
        return False
    if directory.is_empty:
        return all(found and len(found.serial or "none") > 2 for found in named)
    return any(directory.by_name(name) or label(name) in teams for name, _ in accounts)


def _from_canvas(named: list[tuple[Entry, _CanvasFile | None]]) -> tuple[list[Bundle], list[Entry]]:
    bundles: dict[tuple[str, str], Bundle] = {}
    files = [(int(found.serial or 0), found, entry) for entry, found in named if found]
    names = {(found.number, found.file) for _, found, _ in files}
    # Newest first, as the first of two files with one name keeps it.
    for serial, found, entry in sorted(files, key=lambda file: -file[0]):
        origin = Origin(path=found.label, serial=serial or None, group=label(found.name))
        if found.is_anonymous:
            origin.anonymous = f"anonymous-{found.number}"
        else:
            origin.canvas_id = found.number
        account = found.number, found.label if found.doubt else ""
        bundle = bundles.setdefault(account, Bundle(found.name, origin, doubt=found.doubt))
        first = _CANVAS_COPY.sub("", found.file)
        # A module sent again needs the name that imports it.
        is_copy = first.endswith(".py") or (found.number, first) in names
        bundle.entries.append((first if is_copy else found.file, entry))
        if found.file.lower().endswith(".ipynb") and "/" not in found.file:
            bundle.origin.notebook_serial = bundle.origin.notebook_serial or serial
        if found.is_late:
            bundle.origin.notes = ["Canvas marked it late"]
    return list(bundles.values()), [entry for entry, found in named if not found]
