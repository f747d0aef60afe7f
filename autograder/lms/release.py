"""`linlab release`: an assignment goes to the exchange, and into a zip to upload."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.built import require_built
from autograder.course.layout import Course
from autograder.files import read_tree
from autograder.lms.exchange import publish
from autograder.lms.zips import write_zip


@dataclass(frozen=True)
class Released:
    in_exchange: Path
    zip: Path


def release(course: Course, assignment: str) -> Released:
    require_built(course, assignment)
    files = read_tree(course.released(assignment))
    path = course.outbox / f"{assignment}.zip"
    write_zip(path, ((f"{assignment}/{name}", content) for name, content in files.items()))
    return Released(publish(course, assignment, files), path)
