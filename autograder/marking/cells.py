"""Reading notebooks for a marker: the course's own, and the graded copy of a student's."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from autograder.core.errors import Unreadable
from autograder.core.result import MAX_WRITTEN, Result
from autograder.course.layout import Course
from autograder.course.master import Json, load_master, notebooks_in, tags, text_of
from autograder.gradebook.marks import Answer
from autograder.intake.cells import PICTURES, read_cells
from autograder.intake.handin import read_folder

_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\(attachment:[^\n]{1,200}?\)?\)")


@dataclass(frozen=True)
class Shown:
    """A cell as the page shows it."""

    text: str = ""  # Markdown
    code: str = ""
    printed: str = ""
    pictures: tuple[str, ...] = ()  # data: addresses


def read_notebooks(folder: Path) -> dict[str, list[Json]]:
    return {name: notebook["cells"] for name, notebook in notebooks_in(folder).items()}


def in_english(course: Course, assignment: str, folder: Path) -> dict[str, list[Json]]:
    """The released or the solved notebooks, with the texts that graded notebooks and rubrics have."""
    books, path = read_notebooks(folder), folder / f"{assignment}.ipynb"
    if assignment in books and "language" in json.loads(path.read_bytes())["metadata"].get("linlab", {}):
        master = load_master(course, assignment)
        english = (master.notebook if folder == course.released(assignment) else master.source)["cells"]
        pairs = zip(books[assignment], english, strict=True)
        books[assignment] = [cell | {"source": original["source"]} for cell, original in pairs]
    return books


def without_pictures(text: str) -> str:
    return _PICTURE.sub("", text).strip()


def as_typed(cell: Json) -> str:
    """The source of a student's text cell is HTML, for formgrader."""
    return without_pictures(cell["metadata"].get("linlab", {}).get("typed", text_of(cell)))


def outputs_of(cell: Json) -> Shown:
    outputs = cell.get("outputs", [])
    bundles = [*cell.get("attachments", {}).values(), *(output.get("data", {}) for output in outputs)]
    pictures = (f"data:{kind};base64,{''.join(b[kind])}" for b in bundles for kind in PICTURES if kind in b)
    texts = (
        output.get("text") or output.get("data", {}).get("text/plain", "")
        for output in outputs
        if not output.get("data", {}).keys() & PICTURES
    )
    return Shown(printed="".join(map("".join, texts)).rstrip(), pictures=tuple(pictures))


class Notebooks:
    """An assignment's graded notebooks, in which the released ones tell our cells from the student's."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.released = in_english(course, assignment, course.released(assignment))

    @cached_property
    def our_cells(self) -> list[Json]:
        """In English, and as students got them."""
        books = [*self.released.values(), *read_notebooks(self.course.released(self.assignment)).values()]
        return [cell for cells in books for cell in cells]

    @cached_property
    def _ours(self) -> set[str]:
        return {text_of(cell).strip() for cell in self.our_cells}

    def _is_own(self, cell: Json) -> bool:
        return text_of(cell).strip() not in self._ours and cell.get("id") != "identity"

    def own_cells(self, student: str, result: Result) -> list[Json]:
        """All that the student wrote, but for the cell with their name."""
        if result.status != "graded":
            return []
        books = read_notebooks(self.course.autograded(student, self.assignment)).values()
        notes = "added-0" if result.repairs or result.stopped else None  # the grader's
        return [
            cell for cells in books for cell in cells if self._is_own(cell) and cell.get("id", "") != notes
        ]

    def whole_work(self, student: str, result: Result) -> list[Shown]:
        return [_whole(cell) for cell in self.own_cells(student, result)]

    def new_work(self, student: str) -> list[Shown]:
        """The cells of the latest hand-in that the graded one lacks."""
        books = read_notebooks(self.course.autograded(student, self.assignment)).values()
        known = self._ours | {
            read(c).strip() for cells in books for c in cells for read in (text_of, as_typed)
        }
        new = []
        for name, content in read_folder(self.course.submitted(student, self.assignment)).files.items():
            with suppress(Unreadable):
                cells = read_cells(name, content) if name.lower().endswith((".ipynb", ".py")) else []
                new += [cell for cell in cells if cell.text.strip() not in known and cell.id != "identity"]
        return [Shown(code=cell.text) if cell.is_code else Shown(without_pictures(cell.text)) for cell in new]

    def code_of(self, student: str, result: Result, exercise: str) -> list[Shown]:
        """The cell of one exercise, or all the student's code where any of it may matter."""
        cells = [cell for cell in self.own_cells(student, result) if cell["cell_type"] == "code"]
        own = [cell for cell in cells if tags(cell).get("grade_id") == f"{exercise}-answer"]
        return [Shown(code=text_of(cell)) for cell in own or cells]

    def answer(self, answer: Answer) -> list[Shown]:
        """In full, with its pictures and what its code printed."""
        text = answer.result.written.get(answer.name)
        if text is None:  # a task, which may be done anywhere
            return self.whole_work(answer.student, answer.result)
        cells = self._cells_of(answer, without_pictures(text)) if text else []
        if cells and len(text) >= MAX_WRITTEN:  # a result keeps only the start
            return [_whole(cell) for cell in cells]
        return [Shown(text=without_pictures(text)), *map(outputs_of, cells)] if text else []

    def _cells_of(self, answer: Answer, text: str) -> list[Json]:
        """The question's cell, those added under it, and its copies elsewhere."""
        book, _, grade_id = answer.name.partition("/") if len(self.released) > 1 else ("", "", answer.name)
        books = read_notebooks(self.course.autograded(answer.student, self.assignment))
        cells = books.get(book or next(iter(self.released)), [])
        start = next(
            (n for n, cell in enumerate(cells) if tags(cell).get("grade_id") == grade_id), len(cells)
        )

        def is_added(cell: Json) -> bool:
            return self._is_own(cell) and not tags(cell).get("grade_id")

        under = [*cells[start : start + 1], *takewhile(is_added, cells[start + 1 :])]
        return [
            cell
            for cell in cells
            if cell in under or (is_added(cell) and as_typed(cell) and as_typed(cell) in text)
        ]


def _whole(cell: Json) -> Shown:
    outputs, is_code = outputs_of(cell), cell["cell_type"] == "code"
    text, code = ("", text_of(cell)) if is_code else (as_typed(cell), "")
    return Shown(text, code, outputs.printed, outputs.pictures)
