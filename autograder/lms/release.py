"""`linlab release`: an assignment goes to the exchange, and into a zip to upload."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.master import has_master, load_master
from autograder.errors import LinlabError
from autograder.files import read_tree
from autograder.lms.exchange import publish
from autograder.lms.zips import write_zip


@dataclass(frozen=True)
class Released:
    in_exchange: Path
    zip: Path


def release(course: Course, assignment: str) -> Released:
    if has_master(course, course.require(assignment)):
        load_master(course, assignment)  # refuses notebooks that are older than their master
    files = read_tree(course.released(assignment))
    if not any(name.endswith(".ipynb") for name in files):
        raise LinlabError(f"{assignment} has not been built. Run `linlab build {assignment}`.")
    path = course.outbox / f"{assignment}.zip"
    write_zip(path, ((f"{assignment}/{name}", content) for name, content in files.items()))
    return Released(publish(course, assignment, files), path)
