"""The files of one hand-in, read once and never changed."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from autograder.core.files import digest, digest_files, walk_files
from autograder.core.messages import NOTHING, Message
from autograder.core.times import read_iso

MAX_NOTEBOOK_MB = 100
MAX_HAND_IN_MB = 250
TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"


@dataclass(frozen=True)
class HandIn:
    files: dict[str, bytes]
    refused: dict[str, Message]  # files that were not read, with the reason

    @property
    def listed(self) -> list[str] | Message:
        return list(self.files)[:5] or Message("no files")

    @cached_property
    def digest(self) -> str:
        return digest([digest_files(self.files), *self.refused, *map(str, self.refused.values())])


def read_folder(folder: Path) -> HandIn:
    paths = {path.relative_to(folder).as_posix(): path for path in walk_files(folder)}
    return read_files({name: path for name, path in paths.items() if name not in (TIMESTAMP, SECRET)})


def read_files(paths: dict[str, Path]) -> HandIn:
    files, refused = {}, {}
    room = MAX_HAND_IN_MB << 20
    # Notebooks first, so that a pile of data files cannot crowd them out.
    for name, path in sorted(paths.items(), key=lambda item: not is_notebook(item[0])):
        size = path.stat().st_size
        if cause := size_refusal(size, room):
            refused[name] = cause
        else:
            files[name] = path.read_bytes()
            room -= size
    return HandIn(files, refused)


def size_refusal(size: int, room: int) -> Message:
    """Why a file is not read, when `room` bytes are left of its hand-in's limit; empty if it fits."""
    if size > MAX_NOTEBOOK_MB << 20:
        cause = Message("it has {size} MB, and the limit is {limit} MB (clear its outputs)")
        return cause.with_fields(size=size >> 20, limit=MAX_NOTEBOOK_MB)
    if size > room:
        return Message("the hand-in passes the limit of {limit} MB in all", limit=MAX_HAND_IN_MB)
    return NOTHING


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def handed_in_at(folder: Path) -> datetime | None:
    """The time in nbgrader's timestamp.txt, in UTC; None where it is unknown."""
    path = folder / TIMESTAMP
    time = read_iso(path.read_text(errors="replace"), UTC) if path.is_file() else None
    return time and time.astimezone(UTC)
