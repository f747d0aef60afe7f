"""Sorting a download's files by the Moodle or Canvas account that sent them."""

import re
from dataclasses import dataclass, field

from autograder.gradebook.receipts import Origin
from autograder.inbox.download import Entry
from autograder.roster.directory import Directory

_MOODLE = re.compile(
    r"(?P<label>(?P<above>.*?/)??(?P<name>[^/]*?)_(?P<number>\d+)_assignsubmission_[a-z]+)"
    r"(?:_?/|_)(?P<file>.+)",
    re.DOTALL,
)
_CANVAS = re.compile(
    r"(?P<label>(?P<above>.*?/)??(?P<name>[^/ ]*?)(?P<late>_LATE|_late)?_(?P<number>[1-9]\d*))"
    r"_(?:(?P<serial>\d{1,18})_(?=.)|(?=(?:link|text)\.html$))(?P<file>.+)",
    re.DOTALL,
)
_CANVAS_COPY = re.compile(r"-\d+(?=\.\w+$)")  # what it adds to a name that was uploaded before


@dataclass
class Bundle:
    """The files of one account."""

    name: str
    origin: Origin
    entries: list[tuple[str, Entry]] = field(default_factory=list)


def sort_by_account(entries: list[Entry], directory: Directory) -> tuple[list[Bundle], list[Entry]]:
    """The accounts' bundles, and the files that belong to none."""
    named = [(entry, _canvas_name(entry.path, directory)) for entry in entries]
    if _is_canvas([found for _, found in named], directory):
        return _from_canvas(named)
    return _from_moodle(entries, directory)


def _from_moodle(entries: list[Entry], directory: Directory) -> tuple[list[Bundle], list[Entry]]:
    bundles: dict[str, Bundle] = {}
    loose = []
    for entry in entries:
        if found := _site_name(_MOODLE, entry.path, directory):
            bundle = Bundle(found["name"], Origin(path=found["label"], participant=found["number"]))
            bundles.setdefault(found["number"], bundle).entries.append((found["file"], entry))
        else:
            loose.append(entry)
    return list(bundles.values()), loose


def _site_name(pattern: re.Pattern[str], path: str, directory: Directory) -> re.Match[str] | None:
    """Inside a student's own folder or zip, a name in a site's style vouches for nothing."""
    found = pattern.fullmatch(path)
    return None if found and directory.in_path(found["above"] or "") else found


def _canvas_name(path: str, directory: Directory) -> re.Match[str] | None:
    found = _site_name(_CANVAS, path, directory)
    return None if found and "_assignsubmission_" in found["label"] else found


def _is_canvas(named: list[re.Match[str] | None], directory: Directory) -> bool:
    """Its pattern is loose enough to fit `ana_2026_03_work.ipynb`, so it takes more than a fit."""
    accounts = {(found["name"], found["number"]) for found in named if found}
    if any(directory.by_canvas_id(number) for _, number in accounts):
        return True
    if len({number for _, number in accounts}) < len(accounts):
        return False
    if any(directory.by_id(number) for _, number in accounts):
        return False
    if directory.is_empty:
        return all(found and len(found["serial"] or "none") > 2 for found in named)
    return any(directory.by_name(name) for name, _ in accounts)


def _from_canvas(named: list[tuple[Entry, re.Match[str] | None]]) -> tuple[list[Bundle], list[Entry]]:
    bundles: dict[str, Bundle] = {}
    files = [(int(found["serial"] or 0), found, entry) for entry, found in named if found]
    names = {(found["number"], found["file"]) for _, found, _ in files}
    # Newest first, as the first of two files with one name keeps it.
    for serial, found, entry in sorted(files, key=lambda file: -file[0]):
        origin = Origin(path=found["label"], canvas_id=found["number"], serial=serial or None)
        bundle = bundles.setdefault(found["number"], Bundle(found["name"], origin))
        first = _CANVAS_COPY.sub("", found["file"])
        # A module sent again needs the name that imports it.
        is_copy = first.endswith(".py") or (found["number"], first) in names
        bundle.entries.append((first if is_copy else found["file"], entry))
        if found["late"]:
            bundle.origin.notes = ["Canvas marked it late"]
    return list(bundles.values()), [entry for entry, found in named if not found]
