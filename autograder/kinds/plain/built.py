"""A built plain nbgrader assignment, whose tests are in its cells, read back without nbgrader."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autograder.core.errors import LinlabError
from autograder.core.files import digest_files, read_tree
from autograder.course.layout import Course
from autograder.course.master import Json, text_of

# A person marks `written` and `task` cells. Students may change `answer`, `written` and `free` ones.
PlainRole = Literal["test", "answer", "written", "task", "locked", "free"]


class BuildRecord(BaseModel):
    """What grading needs and the release lacks. nbgrader keeps the tests in its gradebook instead."""

    version: Literal[1] = 1
    built_from: str
    tests: dict[str, dict[str, str]]  # by notebook and grade id, hidden parts included
    editable: list[str]  # released files of which the student's copy counts
    ignored_stderr: str  # a pattern, or empty
    cell_seconds: float = 30  # nbgrader's limit on one cell


@dataclass(frozen=True)
class PlainCell:
    role: PlainRole
    name: str  # as a Result names it
    released: Json
    code: str  # with its hidden tests

    @property
    def text(self) -> str:
        return text_of(self.released)

    @property
    def is_code(self) -> bool:
        return bool(self.released["cell_type"] == "code")

    @property
    def grade_id(self) -> str:
        return "" if self.role == "free" else str(self.released["metadata"]["nbgrader"]["grade_id"])

    @property
    def points(self) -> float:
        return float(self.released["metadata"]["nbgrader"]["points"])


@dataclass(frozen=True)
class PlainNotebook:
    file: str
    released: Json
    cells: tuple[PlainCell, ...]


def built_path(course: Course, assignment: str) -> Path:
    return course.private(assignment) / "built.json"


def source_digest(course: Course, assignment: str) -> str:
    files = read_tree(course.source(assignment))
    return digest_files({name: data for name, data in files.items() if not name.startswith("private/")})


def load_plain(course: Course, assignment: str) -> tuple[BuildRecord, list[PlainNotebook]]:
    rebuild = f"Run `linlab build {assignment}`."
    try:
        built = BuildRecord.model_validate_json(built_path(course, assignment).read_bytes())
        if built.built_from != source_digest(course, assignment):
            raise LinlabError(f"source/{assignment} has changed since it was built. {rebuild}")
        paths = [course.released(assignment) / f"{name}.ipynb" for name in built.tests]
        return built, read_notebooks(paths, built.tests)
    except (FileNotFoundError, ValueError, KeyError):
        raise LinlabError(f"{assignment} has not been built, or its build is damaged. {rebuild}") from None


def read_notebooks(paths: list[Path], tests: dict[str, dict[str, str]]) -> list[PlainNotebook]:
    """A test cell that is not in `tests` has only its visible part."""
    notebooks = []
    for path in paths:
        released, prefix = json.loads(path.read_bytes()), f"{path.stem}/" if len(paths) > 1 else ""
        cells = tuple(_cell(cell, prefix, tests.get(path.stem, {})) for cell in released["cells"])
        notebooks.append(PlainNotebook(path.name, released, cells))
    return notebooks


def model_solution(course: Course, assignment: str, notebook: PlainNotebook) -> bytes:
    """The released notebook with the instructor's answers, as a student would hand it in."""
    source = json.loads((course.source(assignment) / notebook.file).read_bytes())
    answers = {
        cell["metadata"]["nbgrader"]["grade_id"]: {"source": cell["source"]}
        for cell in source["cells"]
        if role_of(cell) in ("answer", "written")
    }
    cells = [cell.released | answers.get(cell.grade_id, {}) for cell in notebook.cells]
    return json.dumps(notebook.released | {"cells": cells}).encode()


def role_of(cell: Json) -> PlainRole:
    tags = cell["metadata"].get("nbgrader", {})
    if tags.get("solution"):
        return "written" if tags.get("grade") else "answer"
    if tags.get("grade") and cell["cell_type"] == "code":
        return "test"
    return "task" if tags.get("task") or tags.get("grade") else "locked" if tags.get("locked") else "free"


def _cell(cell: Json, prefix: str, tests: dict[str, str]) -> PlainCell:
    role, grade_id = role_of(cell), cell["metadata"].get("nbgrader", {}).get("grade_id", "")
    return PlainCell(role, prefix + grade_id, cell, tests.get(grade_id, text_of(cell)))
