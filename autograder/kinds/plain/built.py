"""Building a plain nbgrader assignment, and reading the build back without nbgrader."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autograder.core.errors import LinlabError
from autograder.core.files import digest_files, read_tree, write_file
from autograder.course.layout import Course
from autograder.course.master import Json, dump_notebook, tags, text_of
from autograder.kinds.shared.generated import mirror, refuse_links, released_files

# A person marks `written` and `task` cells. Students may change `answer`, `written` and `free` ones.
PlainRole = Literal["test", "answer", "written", "task", "locked", "free"]
LONGEST_CELL = 600  # seconds, where nbgrader is set to wait for ever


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
        return "" if self.role == "free" else str(tags(self.released)["grade_id"])

    @property
    def points(self) -> float:
        return float(tags(self.released)["points"])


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


def build_plain(course: Course, name: str) -> list[Path]:
    from autograder.kinds.plain.generate import Generator  # which takes seconds

    generator, source = Generator(course.root), course.source(name)
    refuse_links(course, name, generator.ignored_files)
    allowed, tests = generator.files_in(source), {}
    files = {file: data for file, data in released_files(course, name).items() if source / file in allowed}
    for path in sorted(source.glob("[!.]*.ipynb")):
        try:
            released, whole = generator.generate(path)
        except Exception as error:
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise LinlabError(f"source/{name}/{path.name}: {cause}. Mend it and build again.") from error
        files[path.name] = dump_notebook(released).encode()
        tests[path.stem] = {
            tags(cell)["grade_id"]: text_of(cell) for cell in whole if role_of(cell) == "test"
        }
    built = BuildRecord(
        built_from=source_digest(course, name),
        tests=tests,
        editable=generator.editable.get(name, []),
        ignored_stderr=generator.ignored_stderr,
        cell_seconds=generator.cell_seconds if generator.cell_seconds > 0 else LONGEST_CELL,
    )
    changed, path = mirror(course.released(name), files), built_path(course, name)
    return changed + [path] * write_file(path, built.model_dump_json(indent=1) + "\n")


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
    own = [cell for cell in source["cells"] if role_of(cell) in ("answer", "written")]
    answers = {tags(cell)["grade_id"]: {"source": cell["source"]} for cell in own}
    cells = [cell.released | answers.get(cell.grade_id, {}) for cell in notebook.cells]
    return json.dumps(notebook.released | {"cells": cells}).encode()


def role_of(cell: Json) -> PlainRole:
    has = tags(cell).get
    if has("solution"):
        return "written" if has("grade") else "answer"
    if has("grade") and cell["cell_type"] == "code":
        return "test"
    return "task" if has("task") or has("grade") else "locked" if has("locked") else "free"


def _cell(cell: Json, prefix: str, tests: dict[str, str]) -> PlainCell:
    role, grade_id = role_of(cell), tags(cell).get("grade_id", "")
    return PlainCell(role, prefix + grade_id, cell, tests.get(grade_id, text_of(cell)))
