"""Comparing names as people write them, and choosing names that are safe on disk."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

ID_RULE = "an id becomes a folder's name, so it may hold only letters, digits and . _ - + @ '"
_ID = re.compile(r"\w([\w.@+'-]{0,98}\w)?")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_MAX_NAME_BYTES = 120
_MAX_FOLDERS = 6


def words(text: str) -> list[str]:
    """Without accents, letter case or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters))


def fold(text: str) -> str:
    return "".join(words(text))


def is_student_id(text: str) -> bool:
    return bool(_ID.fullmatch(text)) and len(text.encode()) <= _MAX_NAME_BYTES


def is_stand_in(student: str) -> bool:
    """An id made from a Moodle or Canvas account, for work whose student is not known."""
    return bool(re.fullmatch(r"(participant|canvas)-\d+|anonymous-[A-Za-z0-9]+", student))


def is_anonymous(name: str) -> bool:
    """As Moodle names an account under anonymous marking."""
    return fold(name) in ("participant", "participante")


def safe_paths(paths: Iterable[str]) -> list[str]:
    """Distinct relative paths that any file system takes, without the folders that wrap them all."""
    split = [[_safe_part(part) for part in path.split("/") if part.strip(". ")] or ["file"] for path in paths]
    wrapping = 0
    while split and all(len(p) > wrapping + 1 and p[wrapping] == split[0][wrapping] for p in split):
        wrapping += 1
    # A folder must not take the name of a file that is written beside it later.
    split = [
        [*(re.sub(r"(?i)\.(ipynb|txt|py)$", r"_\1", f) for f in p[wrapping:-1][:_MAX_FOLDERS]), p[-1]]
        for p in split
    ]
    taken = {"/".join(parts[:end]).casefold() for parts in split for end in range(1, len(parts))}
    return [claim_name("/".join(parts), taken) for parts in split]


def claim_name(name: str, taken: set[str]) -> str:
    """`name`, numbered if need be, and added to `taken`, which is in lower case."""
    path, copies = PurePosixPath(name), 1
    while name.casefold() in taken:
        copies += 1
        name = str(path.with_stem(f"{path.stem} ({copies})"))
    taken.add(name.casefold())
    return name


def _safe_part(part: str) -> str:
    data = unicodedata.normalize("NFC", _UNSAFE.sub("_", part)).encode()
    short = data if len(data) <= _MAX_NAME_BYTES else data[: _MAX_NAME_BYTES - 20] + data[-20:]
    return short.decode(errors="ignore")
