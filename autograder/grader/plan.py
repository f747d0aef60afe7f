"""All that a worker needs to grade an assignment, settled once by the parent process."""

import platform
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from autograder.course.built import require_built
from autograder.course.layout import Course
from autograder.course.master import has_master
from autograder.files import digest, digest_files, read_tree
from autograder.grader.hidden.examples import Drawn, examples_for
from autograder.intake.choose import Sibling, siblings_of
from autograder.intake.handin import HandIn
from autograder.result import Result
from autograder.sandbox import libraries
from autograder.sandbox.client import ForkServer


@dataclass(frozen=True)
class Plan:
    course: Course
    assignment: str
    confined: bool
    drawn: Drawn = field(default_factory=dict)
    siblings: tuple[Sibling, ...] = ()


@dataclass(frozen=True)
class Graded:
    result: Result
    notebooks: dict[str, str]  # for formgrader, by file name


class Grader(Protocol):
    def grade(self, hand_in: HandIn, only: str | None = None) -> Graded: ...


def make_plan(course: Course, assignment: str, confined: bool) -> Plan:
    require_built(course, assignment)
    if not has_master(course, assignment):
        return Plan(course, assignment, confined)
    libraries.require_installed(course.settings.libraries)
    return Plan(
        course, assignment, confined, examples_for(course, assignment), siblings_of(course, assignment)
    )


def start_server(course: Course, assignment: str, confined: bool) -> ForkServer:
    settings = course.settings
    return ForkServer(course.root, course.released(assignment), settings.limits, confined, settings.libraries)


@cache
def engine_digest() -> str:
    """Of the code that decides a grade."""
    package = Path(__file__).parents[1]
    files = [package / name for name in ("chunks.py", "result.py", "course/master.py", "course/plain.py")]
    parts = ("intake", "sandbox", "testing", "quiz", "grader")
    files += [path for part in parts for path in (package / part).rglob("*.py")]
    return digest(path.read_bytes() for path in sorted(files))


def grading_digest(course: Course, assignment: str) -> str:
    """Of everything but the hand-in that a result depends on. Deadlines are not part of it."""
    rules = course.settings.model_dump_json(include={"seed", "limits", "follow_through", "libraries"})
    rules += str(
        [platform.python_version(), version("hypothesis"), libraries.versions(course.settings.libraries)]
    )
    # The sandbox reads the released data, which lags behind the source until the next build.
    folders = (course.source(assignment), course.released(assignment))
    return digest([engine_digest(), rules, *(digest_files(read_tree(folder)) for folder in folders)])
