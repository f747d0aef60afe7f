"""File operations that must survive a kill or a full disk."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DEBRIS = {".ipynb_checkpoints", "__pycache__", "__MACOSX", ".DS_Store", ".hypothesis", ".git"}


def write_file(path: Path, content: str | bytes, mode: int | None = None) -> bool:
    """Replace `path` in one step, unless it already holds `content`. Say whether it changed.

    With a `mode`, the file has exactly that one, whatever the umask.
    """
    data = content.encode() if isinstance(content, str) else content
    same = path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    if same and mode in (None, path.stat().st_mode & 0o777):
        return False
    with replacing(path) as draft:
        if mode is not None:
            draft.touch(mode)
            with suppress(PermissionError):  # a memory stick keeps no modes
                draft.chmod(mode)
        draft.write_bytes(data)
    return True


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_zip(path: Path, files: Iterable[tuple[str, bytes]]) -> None:
    with replacing(path) as draft:
        zip_into(draft, files)


def zip_into(target: Path | BinaryIO, files: Iterable[tuple[str, bytes]]) -> None:
    """One file at a time, and with no dates, so that the same files give the same zip."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def as_file_name(text: str) -> str:
    """A name that a person gave to something, as a part of a file's name."""
    return re.sub(r"\W+", "-", text)[:40].strip("-")


def walk_files(folder: Path) -> Iterator[Path]:
    """The regular files under `folder`, in a fixed order. Links are left out: they can point anywhere."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - DEBRIS)
        for name in sorted(names):
            path = Path(parent, name)
            if name not in DEBRIS and not name.startswith("._") and not path.is_symlink() and path.is_file():
                yield path


def read_tree(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in walk_files(folder)}


def write_tree(folder: Path, files: dict[str, bytes], mode: int | None = None) -> list[Path]:
    """Return the files that changed. Others in the folder are left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    return [folder / name for name, content in files.items() if write_file(folder / name, content, mode)]


def digest(parts: Iterable[str | bytes]) -> str:
    summary = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="replace") if isinstance(part, str) else part
        summary.update(b"%d:" % len(data))
        summary.update(data)
    return summary.hexdigest()[:32]


def digest_files(files: dict[str, bytes]) -> str:
    return digest(part for name in sorted(files) for part in (name, files[name]))
