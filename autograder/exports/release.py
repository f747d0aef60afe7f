"""`linlab release`: an assignment goes to the exchange, into a zip to upload, and into one notebook."""

from dataclasses import dataclass
from pathlib import Path

from autograder.core.files import read_tree, write_file, write_zip
from autograder.course.layout import Course
from autograder.exports.exchange import publish
from autograder.kinds.open import open_assignment


@dataclass(frozen=True)
class Released:
    in_exchange: Path
    zip: Path
    one_file: Path | None


def release(course: Course, assignment: str) -> Released:
    opened = open_assignment(course, assignment)
    opened.require_releasable()
    notebook, alone = opened.one_file(), course.outbox / f"{assignment}.ipynb"
    if notebook:
        write_file(alone, notebook)
    files = read_tree(course.released(assignment))
    path = course.outbox / f"{assignment}.zip"
    write_zip(path, ((f"{assignment}/{name}", content) for name, content in files.items()))
    return Released(publish(course, assignment, files), path, alone if notebook else None)
