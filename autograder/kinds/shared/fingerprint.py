"""All that a result depends on, besides the hand-in."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from autograder.core.files import digest, digest_files, read_tree
from autograder.course.layout import Course
from autograder.sandbox import libraries

_DECIDING = (
    "core",
    "checks",
    "intake",
    "sandbox",
    "testing",
    "kinds",
    "course/master.py",
    "course/questions.py",
)


@cache
def engine_digest() -> str:
    """Of the code that decides a grade."""
    package = Path(__file__).parents[2]
    files = (file for part in _DECIDING for file in package.glob(part if "." in part else f"{part}/**/*.py"))
    return digest(path.read_bytes() for path in sorted(files))


def fingerprint_of(course: Course, assignment: str) -> str:
    rules = course.settings.model_dump_json(include={"seed", "limits", "follow_through", "libraries"})
    rules += str(
        [platform.python_version(), version("hypothesis"), libraries.versions(course.settings.libraries)]
    )
    rules += "".join(course.settings.choices(assignment).digest_parts)
    # The sandbox reads the released data, which lags behind the source until the next build.
    folders = (course.source(assignment), course.released(assignment))
    return digest([engine_digest(), rules, *(digest_files(read_tree(folder)) for folder in folders)])
