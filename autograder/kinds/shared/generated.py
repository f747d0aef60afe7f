"""The folders that a build fills."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.files import DEBRIS, read_tree, walk_files, write_tree
from autograder.course.layout import Course


def refuse_links(course: Course, name: str, ignored: Sequence[str] = ()) -> None:
    """What a link leads to could be a secret, and could change without the grades going out of date."""
    links, skipped = [], (".*", *DEBRIS, *ignored)
    for parent, folders, files in os.walk(course.source(name)):
        kept = {entry for entry in folders + files if not any(fnmatch(entry, rule) for rule in skipped)}
        folders[:] = kept.intersection(folders)
        links += [path for entry in kept if (path := Path(parent, entry)).is_symlink()]
    if links:
        names = ", ".join(str(link.relative_to(course.root)) for link in sorted(links)[:10])
        raise LinlabError(
            f"A link cannot be part of an assignment: {names}. "
            "Put a copy of the file or folder in its place (`cp -rL` makes one), and build again."
        )


def released_files(course: Course, name: str) -> dict[str, bytes]:
    """All but the notebooks, `private/`, hidden files and editors' backups."""
    return {
        file: content
        for file, content in read_tree(course.source(name)).items()
        if not re.search(r"(?i)(^|/)(private/|\.)|\.ipynb$|~$", file)
    }


def mirror(folder: Path, files: dict[str, bytes], mode: int | None = None) -> list[Path]:
    """Make a generated folder hold exactly `files`, and return what changed."""
    stale = [path for path in walk_files(folder) if path.relative_to(folder).as_posix() not in files]
    for path in stale:
        path.unlink()
    return stale + write_tree(folder, files, mode)


def check_name(
    name: str, pattern: str = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", allowed: str = "ASCII letters, digits"
) -> None:
    """nbgrader splits exchange names at "+", globs and matches them unescaped, and skips some folders."""
    if name in ("feedback", "private") or not re.fullmatch(pattern, name):
        raise LinlabError(
            f"nbgrader cannot handle an assignment named {name!r}. Start with a letter or a digit, use only "
            f"{allowed}, _ and -, and avoid the names feedback and private."
        )
