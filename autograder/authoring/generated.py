"""The folders that a build fills."""

import re
from pathlib import Path

from autograder.course.layout import Course
from autograder.files import read_tree, walk_files, write_file


def released_files(course: Course, name: str) -> dict[str, bytes]:
    """All but the notebooks, `private/`, hidden files and editors' backups."""
    return {
        file: content
        for file, content in read_tree(course.source(name)).items()
        if not re.search(r"(?i)(^|/)(private/|\.)|\.ipynb$|~$", file)
    }


def mirror(folder: Path, files: dict[str, bytes]) -> list[Path]:
    """Make a generated folder hold exactly `files`, and return what changed."""
    stale = [path for path in walk_files(folder) if path.relative_to(folder).as_posix() not in files]
    for path in stale:
        path.unlink()
    return stale + [folder / file for file, content in files.items() if write_file(folder / file, content)]
