"""All that a result depends on, besides the hand-in."""

import platform
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

from autograder.core.files import digest, digest_files, read_tree
from autograder.course.layout import Course
from autograder.sandbox import libraries

_FOLDERS = ("core", "checks", "intake", "sandbox", "testing", "kinds")
_FILES = ("course/master.py", "course/questions.py")


@cache
def engine_digest() -> str:
    """Of the code that decides a grade."""
    package = Path(__file__).parents[1]
    files = [file for folder in _FOLDERS for file in (package / folder).rglob("*.py")]
    files += [package / name for name in _FILES]
    return digest(path.read_bytes() for path in sorted(files))


def fingerprint_of(course: Course, assignment: str, translated: tuple[str, ...] = ()) -> str:
    """`translated` are the endings of the released files that change with the course's language."""
    rules = course.settings.model_dump_json(include={"seed", "limits", "follow_through", "libraries"})
    rules += str(
        [platform.python_version(), version("hypothesis"), libraries.versions(course.settings.libraries)]
    )
    rules += "".join(course.settings.choices(assignment).digest_parts)
    # The sandbox reads the released data, which lags behind the source until the next build.
    source, released = read_tree(course.source(assignment)), read_tree(course.released(assignment))
    source = {name: content for name, content in source.items() if not re.search(r"\.[pm]o~?$", name)}
    released = {name: content for name, content in released.items() if not name.endswith(translated)}
    return digest([engine_digest(), rules, digest_files(source), digest_files(released)])
