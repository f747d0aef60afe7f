"""Listing the files of a folder or zip, and of the zips inside it, without unpacking any to disk."""

import io
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath

from autograder.core.errors import LinlabError
from autograder.core.files import DEBRIS
from autograder.intake.handin import MAX_HAND_IN_MB

MAX_FILES = 200_000
MAX_FILES_IN_HAND_IN = 5_000
MAX_NESTED_ZIPS = 3
MAX_UNPACKED_MB = 2_000  # of one inner zip
# What reading a damaged, encrypted or exotic zip can raise.
READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_IGNORED = DEBRIS | {"Thumbs.db", "desktop.ini", ".venv", "site-packages", ".virtual_documents"}
_NAMES = "cp850"  # as Windows zips them in Western Europe and Brazil; it has the accents of cp437, and more
_LINK = "it is a link or a device, not a file"


@dataclass(frozen=True, eq=False)
class Entry:
    path: str  # a zip counts as a folder
    size: int = 0
    read: Callable[[], bytes] = bytes
    refused: str = ""  # why it cannot be read


@contextmanager
def open_download(source: Path) -> Iterator[list[Entry]]:
    if source.is_dir():
        yield _at_most(list_folder(source), source)
    elif not source.exists():
        raise LinlabError(f"There is no {source}. Name the downloaded zip, or a folder.")
    elif source.suffix.lower() == ".ipynb":
        yield [Entry(source.name, source.stat().st_size, source.read_bytes)]
    else:
        try:
            archive = zipfile.ZipFile(source, metadata_encoding=_NAMES)
        except READ_ERRORS:
            raise LinlabError(
                f"{source} is not a zip, or is cut short. Download it again, or name a folder."
            ) from None
        with archive:
            yield _at_most(_list_zip(lambda: archive, "", 0), source)


def _at_most(entries: Iterator[Entry], source: Path) -> list[Entry]:
    listed = list(islice(entries, MAX_FILES + 1))
    if len(listed) > MAX_FILES:
        raise LinlabError(f"{source} holds more than {MAX_FILES:,} files. Collect it in parts.")
    return sorted(listed, key=lambda entry: entry.path)


def list_folder(root: Path, inside: tuple[str, ...] = ()) -> Iterator[Entry]:
    """No link below `root` is followed: a student's could point at the solutions."""
    try:
        with _opened(root, inside) as folder:
            found = {name: os.lstat(name, dir_fd=folder) for name in sorted(os.listdir(folder))}  # noqa: PTH208
    except OSError as error:
        yield Entry("/".join(inside), refused=f"it cannot be opened ({error.strerror})")
        return
    for name, status in found.items():
        parts = (*inside, name)
        path = "/".join(parts).encode(errors="replace").decode()
        if _is_debris(name):
            continue
        if stat.S_ISDIR(status.st_mode) and len(parts) < 50:
            yield from list_folder(root, parts)
        elif stat.S_ISREG(status.st_mode):
            yield from _expand(Entry(path, status.st_size, partial(_read, root, parts, status.st_size)), 0)
        else:
            yield Entry(path, refused=_LINK)


@contextmanager
def _opened(root: Path, parts: tuple[str, ...]) -> Iterator[int]:
    """One step at a time, so that a folder swapped for a link after it was listed is refused too."""
    descriptor = os.open(root, os.O_RDONLY)
    try:
        for part in parts:
            inner = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = inner
        yield descriptor
    finally:
        os.close(descriptor)


def _read(root: Path, parts: tuple[str, ...], size: int) -> bytes:
    with _opened(root, parts) as descriptor, open(descriptor, "rb", closefd=False) as file:
        return file.read(size) or b""


def _list_zip(archive: Callable[[], zipfile.ZipFile], prefix: str, depth: int) -> Iterator[Entry]:
    for member in archive().infolist():
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:
            with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
                name = name.encode(_NAMES).decode()
        if name.endswith("/") or any(map(_is_debris, name.split("/"))):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            yield Entry(prefix + name, refused=_LINK)
        else:
            entry = Entry(prefix + name, member.file_size, partial(_read_member, archive, member))
            yield from _expand(entry, depth)


def _read_member(archive: Callable[[], zipfile.ZipFile], member: zipfile.ZipInfo) -> bytes:
    with archive().open(member) as file:
        return file.read(member.file_size + 1)  # a size in the call bounds what is inflated


def _expand(entry: Entry, depth: int) -> list[Entry]:
    """A zip that may hold work stands for its files. Its limits are checked on the sizes that it declares."""
    if not entry.path.lower().endswith(".zip"):
        return [entry]
    if entry.size > MAX_HAND_IN_MB << 20:
        return [replace(entry, refused=f"it passes the limit of {MAX_HAND_IN_MB} MB for an inner zip")]
    if depth == MAX_NESTED_ZIPS:
        return [replace(entry, refused=f"zips are opened only {MAX_NESTED_ZIPS} deep")]
    inner, size = [], 0
    with suppress(*READ_ERRORS):  # a damaged zip stays a file, and its hand-in is unreadable
        for found in _list_zip(partial(_inner_zip, entry), f"{entry.path}/", depth + 1):
            inner.append(found)
            size += found.size
            if len(inner) > MAX_FILES_IN_HAND_IN or size > MAX_UNPACKED_MB << 20:
                limits = f"{MAX_FILES_IN_HAND_IN:,} files or {MAX_UNPACKED_MB:,} MB"
                return [replace(entry, refused=f"it unpacks to more than {limits}")]
    suffixes = {end for found in inner for end in PurePosixPath(found.path.lower()).suffixes or [""]}
    return inner if suffixes & {".ipynb", ".py", ".zip", ""} else [entry]


@lru_cache(maxsize=1)
def _inner_zip(entry: Entry) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(entry.read()), metadata_encoding=_NAMES)


def _is_debris(name: str) -> bool:
    return name in _IGNORED or name.startswith("._")
