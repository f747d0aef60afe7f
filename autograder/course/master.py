"""A built assignment, read back from its notebooks as plain JSON: importing nbformat costs seconds."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from autograder.core.chunks import bound_names
from autograder.core.errors import LinlabError
from autograder.core.files import digest
from autograder.course.layout import Course

Json = dict[str, Any]
# `given` code runs in the sandbox; `shown` code (figures, data) and visible checks do not.
MasterRole = Literal["text", "identity", "given", "shown", "answer", "check", "written"]
# What a question is worth, in the bold label or the heading that opens it: "**Question 1 (2 points).**"
POINTS_IN_LABEL = re.compile(r"(?m)^(?:\*\*|### )[^*\n]*?(?P<points> \([\d.]+ points?(?:, optional)?\))")
HELPERS = "check-helpers"  # the label of the cell that carries the checks
PACKED = re.compile(r"""linlab_unpack\(\s*["']([A-Za-z0-9+/=]*)["'],?\s*\)""")


def bare(code: str) -> str:
    """Without what `build` adds for the checks' sake: their zip, and their own name for `check`."""
    return PACKED.sub('linlab_unpack("")', code).replace("@linlab_check(", "@check(")


def text_of(cell: Json) -> str:
    return "".join(cell["source"])


def tags(cell: Json) -> Json:
    """What nbgrader knows of it."""
    return dict(cell["metadata"].get("nbgrader", {}))


def notebooks_in(folder: Path) -> dict[str, Json]:
    return {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.ipynb"))}


def code_cell(source: str, outputs: Sequence[Json] = ()) -> Json:
    return {"cell_type": "code", "source": source, "outputs": list(outputs), "execution_count": None}


def dump_notebook(notebook: Json) -> str:
    """The text that Jupyter would save, so that opening a notebook leaves no difference."""
    cells = [cell | {"source": text_of(cell).splitlines(keepends=True)} for cell in notebook["cells"]]
    return json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


@dataclass(frozen=True)
class Exercise:
    name: str
    points: float
    section: str  # the heading of the lesson that teaches it
    helpers: tuple[str, ...]
    bans: tuple[str, ...]
    form: Literal["function", "class", "variable"] = "function"


@dataclass(frozen=True)
class MasterCell:
    role: MasterRole
    name: str  # of its exercise or written question
    released: Json
    solution: str

    @cached_property
    def text(self) -> str:
        return bare(text_of(self.released))


@dataclass(frozen=True)
class Master:
    name: str
    title: str
    cells: tuple[MasterCell, ...]
    exercises: dict[str, Exercise]
    off_limits: tuple[str, ...]
    notebook: Json  # as released
    source: Json = field(default_factory=dict)

    @property
    def words(self) -> list[str]:
        """The lone words in its shown code that are for people to read, and so are translated."""
        return list(self.source["metadata"]["linlab"].get("words", []))

    @property
    def max_points(self) -> float:
        return sum(exercise.points for exercise in self.exercises.values())

    @property
    def given_exercises(self) -> dict[str, MasterCell]:
        """Those that course.toml hands out solved. They are given code, and not among `exercises`."""
        return {cell.name: cell for cell in self.having("given") if cell.name}

    @property
    def variables(self) -> list[str]:
        named = [cell for cell in self.having("given", "answer") if cell.name]
        return [cell.name for cell in named if form_of(cell.name, cell.text) == "variable"]

    def having(self, *roles: MasterRole) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.role in roles]

    def model_solution(self) -> list[str]:
        return [cell.solution for cell in self.having("given", "answer")]

    def given_names(self) -> frozenset[str]:
        return frozenset(name for cell in self.having("given") for name in bound_names(cell.text))


def master_digest(course: Course, assignment: str) -> str:
    """Of the files and the choices that the notebooks are built from."""
    paths = [course.master_script(assignment), *sorted(course.private(assignment).glob("*.toml"))]
    contents = [path.read_bytes().replace(b"\r\n", b"\n") for path in paths]
    return digest([*contents, *course.settings.choices(assignment).digest_parts])


def load_master(course: Course, assignment: str) -> Master:
    """In English, in which all grading is done, whatever language it was released in."""
    rebuild = f"Run `linlab build {assignment}`."
    try:
        source, released = (
            json.loads((folder / f"{assignment}.ipynb").read_bytes())
            for folder in (course.source(assignment), course.released(assignment))
        )
        if source["metadata"]["linlab"]["built_from"] != master_digest(course, assignment):
            raise LinlabError(
                f"The master of {assignment}, or its section of course.toml, has changed since it was built. "
                + rebuild
            )
        is_translated = "language" in released["metadata"].get("linlab", {})
        return assemble_master(source, released_from(source) if is_translated else released)
    except (FileNotFoundError, ValueError, KeyError):
        raise LinlabError(f"The notebooks of {assignment} are missing or damaged. {rebuild}") from None


def released_from(source: Json) -> Json:
    """The English notebook that students get: cell for cell the source notebook, without its solutions."""
    cells = []
    for full in source["cells"]:
        metadata = json.loads(json.dumps(full["metadata"]))
        text = metadata.pop("linlab").get("released", text_of(full))
        cells.append(with_checksum(full | {"metadata": metadata, "source": text}))
    about = {"assignment": source["metadata"]["linlab"]["assignment"]}
    return source | {"cells": cells, "metadata": source["metadata"] | {"linlab": about}}


def with_checksum(cell: Json) -> Json:
    """As nbgrader.utils.compute_checksum has it, which `nbgrader validate` compares against."""
    if tags := cell["metadata"].get("nbgrader"):
        parts = [text_of(cell), cell["cell_type"], tags["grade"], tags["solution"], tags["locked"]]
        parts += [tags["grade_id"], float(tags["points"]) if tags["grade"] else ""]
        checksum = hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()
        tags |= {"checksum": checksum, "cell_type": cell["cell_type"]}
    return cell


def assemble_master(source: Json, released: Json) -> Master:
    cells, exercises = [], {}
    for full, blank in zip(source["cells"], released["cells"], strict=True):
        tags = full["metadata"]["linlab"]
        name = tags.get("name", "")
        cells.append(MasterCell(tags["role"], name, blank, bare(text_of(full))))
        if tags["role"] == "answer":
            helpers, bans = tuple(tags["helpers"]), tuple(tags["bans"])
            form = form_of(name, text_of(blank))
            exercises[name] = Exercise(name, tags["points"], tags["section"], helpers, bans, form)
    about = source["metadata"]["linlab"]
    off_limits = tuple(about["off_limits"])
    return Master(about["assignment"], about["title"], tuple(cells), exercises, off_limits, released, source)


def form_of(exercise: str, code: str) -> Literal["function", "class", "variable"]:
    opening = re.search(rf"^(def|class) +{exercise}\b", code, re.MULTILINE)
    return "variable" if not opening else "class" if opening[1] == "class" else "function"


def model_answers(master: Master) -> dict[str, str]:
    """To the exercises, without the master's markers."""
    return {
        cell.name: "\n".join(line for line in cell.solution.split("\n") if not line.endswith(" SOLUTION"))
        for cell in master.having("answer")
    }
