"""`linlab init`: a private copy of the course for one term."""

import secrets
import shutil
from collections.abc import Collection
from pathlib import Path
from string import Template

from autograder.authoring.bundled import (
    BUNDLED,
    PACKAGE,
    PARTS,
    bundled_source,
    copy_assignment,
    record_version,
    version_of,
)
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree, write_file
from autograder.course.layout import Course
from autograder.course.translations import load_language
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import connect
from autograder.kinds.open import open_assignment

TEMPLATES = PACKAGE / "authoring" / "templates"


def from_template(template: str, **values: str) -> str:
    return Template((TEMPLATES / f"{template}.txt").read_text(encoding="utf-8")).safe_substitute(values)


def bundled_assignment(name: str | None) -> str:
    """The one named, if a new course would hold it, or else the first."""
    return BUNDLED.require(name) if name else BUNDLED.assignments()[0]


def create_course(
    root: Path, only: Collection[str] | None = None, seed: str | None = None, language: str = "en"
) -> Course:
    """A course with no students, and with every assignment or `only` some."""
    root, names = root.resolve(), BUNDLED.assignments()
    if only is not None:
        by_lower = {name.lower(): name for name in names}
        names = list(dict.fromkeys(BUNDLED.require(by_lower.get(name.lower(), name)) for name in only))
    load_language(BUNDLED, code=language)
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise LinlabError(f"{root} is not an empty folder. Name a new or empty one.")
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return _fill(root, names, seed or secrets.token_hex(16), language)
    except BaseException:
        # It was empty, and half a course would make the next try refuse it.
        for path in root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _fill(root: Path, assignments: Collection[str], seed: str, language: str) -> Course:
    write_file(root / "course.toml", from_template("course.toml", seed=seed, language=language), 0o600)
    course = Course.open(root)  # which makes the folder private, before it holds any solution
    for part in PARTS:
        (root / part).mkdir()
    for name in assignments:
        copy_assignment(course, name, source := bundled_source(name, topics=assignments))
        record_version(course, name, version_of(name, source))
        if source != read_tree(BUNDLED.source(name)):
            open_assignment(course, name).build()
        elif language != "en":
            open_assignment(course, name).translate()
    write_file(root / "nbgrader_config.py", from_template("nbgrader_config.py"))
    write_file(course.order, BUNDLED.order.read_bytes())
    with connect(course) as db:
        for name in assignments:
            record_assignment(course, db, name)
    return course
