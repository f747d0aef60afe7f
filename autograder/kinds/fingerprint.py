"""All that a result depends on, besides the hand-in."""

import json
import platform
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from autograder.core.files import digest, digest_files, read_tree
from autograder.course.layout import Course
from autograder.course.master import bare, text_of
from autograder.sandbox import libraries

_FOLDERS = ("core", "checks", "intake", "sandbox", "testing", "kinds")
_FILES = ("course/master.py", "course/questions.py")
_TRANSLATED = (".ipynb", ".py", ".md")


@cache
def engine_digest() -> str:
    """Of the code that decides a grade."""
    package = Path(__file__).parents[1]
    files = [file for folder in _FOLDERS for file in (package / folder).rglob("*.py")]
    files += [package / name for name in _FILES]
    return digest(path.read_bytes() for path in sorted(files))


def fingerprint_of(course: Course, assignment: str, has_master: bool = False) -> str:
    rules = course.settings.model_dump_json(include={"seed", "limits", "follow_through", "libraries"})
    rules += str(
        [platform.python_version(), version("hypothesis"), libraries.versions(course.settings.libraries)]
    )
    rules += "".join(course.settings.choices(assignment).digest_parts)
    # The sandbox reads the released data, which lags behind the source until the next build.
    source, released = read_tree(course.source(assignment)), read_tree(course.released(assignment))
    source = {name: content for name, content in source.items() if not re.search(r"\.[pm]o~?$", name)}
    if has_master:
        # These change with the course's language, and the source notebook has the digest of their originals.
        released = {name: content for name, content in released.items() if not name.endswith(_TRANSLATED)}
        # The grader never runs a notebook's own checks, whose records differ between machines.
        with suppress(KeyError, TypeError, ValueError):  # a missing or damaged notebook counts as it stands
            notebook = json.loads(source[name := f"{assignment}.ipynb"])
            for cell in notebook["cells"]:
                cell["source"] = bare(text_of(cell))
            source[name] = json.dumps(notebook).encode()
    return digest([engine_digest(), rules, digest_files(source), digest_files(released)])
