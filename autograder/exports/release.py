"""`linlab release`: an assignment goes to the exchange, and into a zip to upload."""

from dataclasses import dataclass
from pathlib import Path

from autograder.core.files import read_tree, write_zip
from autograder.course.layout import Course
from autograder.exports.exchange import publish
from autograder.kinds.open import open_assignment


@dataclass(frozen=True)
class Released:
    in_exchange: Path
    zip: Path


def release(course: Course, assignment: str) -> Released:
    open_assignment(course, assignment).require_built()
    files = read_tree(course.released(assignment))
    path = course.outbox / f"{assignment}.zip"
    write_zip(path, ((f"{assignment}/{name}", content) for name, content in files.items()))
    return Released(publish(course, assignment, files), path)
