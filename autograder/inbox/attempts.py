"""Blackboard's and Brightspace's zips, which hold every attempt, each with its time in its name."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from autograder.gradebook.receipts import Origin
from autograder.inbox.arrival import Bundle
from autograder.inbox.dates import read_time
from autograder.inbox.download import READ_ERRORS, Entry
from autograder.roster.directory import Directory

_BLACKBOARD = re.compile(
    r"(?P<label>(?P<account>(?P<above>.*?/)??(?P<name>[^/]+?_[^/]+?))_(?:attempt|tentativa|intento)_"
    r"(?P<time>\d{4}(?:-\d\d){5}))(?:_(?P<file>.+)|\.txt)",
    re.DOTALL,
)
_BRIGHTSPACE = re.compile(
    r"(?P<label>(?P<account>(?P<above>.*?/)??\d+-\d+ ?- (?P<name>[^/]+?)) ?- "
    r"(?P<time>(?:(?! - )[^/]){0,30}?\d{4},? \d\d?[_:]?\d\d(?:\s?[AaPp][Mm])?))(?:/| ?- )(?P<file>.+)",
    re.DOTALL,
)
_NAME_IN_RECEIPT = re.compile(r"(?m)^(?:Name|Nome|Nombre): *(.+?) *\([^()\n]*\)\s*$")


def sort_attempts(entries: list[Entry], directory: Directory) -> tuple[list[Bundle], list[Entry]]:
    """A bundle for each account, and the files that belong to none."""
    accounts: dict[str, list[tuple[re.Match[str], Entry]]] = defaultdict(list)
    loose = []
    for entry in entries:
        found = _BLACKBOARD.fullmatch(entry.path) or _BRIGHTSPACE.fullmatch(entry.path)
        if (
            found
            and "_assignsubmission_" not in found["label"]
            and not directory.in_path(found["above"] or "")
        ):
            accounts[found["account"]].append((found, entry))
        else:
            loose.append(entry)
    title = _title([files[0][0]["name"] for files in accounts.values() if files[0][0].re is _BLACKBOARD])
    bundles = [_bundle(files, title, directory) for files in accounts.values()]
    # Brightspace adds a page that lists the comments.
    return bundles, [entry for entry in loose if not (accounts and entry.path.endswith("index.html"))]


def _title(names: list[str]) -> str:
    """Blackboard writes `<title>_<username>`, and either may hold an underscore."""
    title = min(names, default="").rpartition("_")[0]
    while "_" in title and not all(name.startswith(f"{title}_") for name in names):
        title = title.rpartition("_")[0]
    return title


def _bundle(files: list[tuple[re.Match[str], Entry]], title: str, directory: Directory) -> Bundle:
    first = files[0][0]
    bundle = Bundle(first["name"], Origin(path=first["account"]))
    if first.re is _BLACKBOARD:
        parts = first["name"].split("_")
        endings = ("_".join(parts[start:]) for start in range(1, len(parts)))
        bundle.name = bundle.login = next(
            filter(directory.by_login, endings), first["name"].removeprefix(f"{title}_")
        )
    attempts: dict[str, Bundle] = {}
    for found, entry in files:
        if found["file"]:
            origin = Origin(path=found["label"], time=_time(found))
            origin.notes += ["the time in its name cannot be read"] * (origin.time is None)
            attempts.setdefault(found["label"], Bundle("", origin)).entries.append((found["file"], entry))
            bundle.entries.append((found["file"], entry))
        elif entry.size < 100_000:
            with suppress(*READ_ERRORS):
                named = _NAME_IN_RECEIPT.search(entry.read().decode("utf-8-sig", "replace"))
                bundle.name = named[1] if named else bundle.name
    bundle.attempts = sorted(attempts.values(), key=lambda attempt: attempt.origin.time or datetime.max)
    if not attempts:  # only typed text, which is in Blackboard's own file
        bundle.entries = [(entry.path.rpartition("/")[2], entry) for _, entry in files]
    return bundle


def _time(found: re.Match[str]) -> datetime | None:
    with suppress(ValueError):
        if found.re is _BLACKBOARD:
            return datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        return read_time(re.sub(r"(\d{4},? \d\d?)[_:]?(\d\d)(?!\d)", r"\1:\2", found["time"]))
    return None
