"""Laying a hand-in's cells onto the current master, and noting each repair."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field, replace

from autograder import chunks
from autograder.course.master import Master, MasterCell
from autograder.files import digest
from autograder.intake.cells import Cell, Pictures
from autograder.intake.match import Matcher, lines_of, squeeze

_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_LEAVES_FUNCTION = re.compile(r"^[ \t]+return\b", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """Something that the student wrote, and the cell of the master where it belongs or that it follows."""

    anchor: str
    inside: bool
    is_code: bool
    text: str
    pictures: Pictures = field(default_factory=dict)


@dataclass(frozen=True)
class Code:
    label: str  # how messages name the cell
    text: str
    given: bool = False


@dataclass
class Work:
    program: list[Code] = field(default_factory=list)  # in the order that it runs
    pieces: list[Piece] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    modules: dict[str, bytes] = field(default_factory=dict)  # the student's own .py files
    recognised: bool = False  # whether any of the master's answer cells is there
    touched: bool = False  # whether any answer differs from the released notebook

    @property
    def digest(self) -> str:
        """Equal for two hand-ins with the same answers, whatever their outputs and metadata."""
        return digest(
            [*(code.text.strip() for code in self.program if not code.given), *self.written.values()]
        )

    def answer_digests(self, exercises: list[str]) -> dict[str, str]:
        """One for each exercise and written question, which changes when its answer does."""
        cells = [(code.text.strip(), chunks.bound_names(code.text)) for code in self.program]
        digests = {name: digest(text for text, names in cells if name in names) for name in exercises}
        for name, text in self.written.items():
            pictures = [piece.pictures for piece in self.pieces if piece.inside and piece.text in text]
            digests[name] = digest([text, *(str(picture) for picture in pictures if picture)])
        return digests


class Grafter:
    def __init__(self, master: Master) -> None:
        self.master = master
        self.matcher = Matcher(master)
        # A written answer may be anywhere from its prompt to the next cell of the master.
        self._question_at = {
            anchor.released["id"]: cell
            for before, cell in zip(master.cells, master.cells[1:], strict=False)
            if cell.role == "written"
            for anchor in (before, cell)
        }

    def graft(self, cells: list[Cell]) -> Work:
        work = Work(written={cell.name: "" for cell in self.master.having("written")})
        cells = _rejoin(cells, work.repairs)
        labelled = [self.matcher.by_label(cell) for cell in cells]
        origins = [
            found or self.matcher.by_content(cell) for cell, found in zip(cells, labelled, strict=True)
        ]
        if len(cells) > 1 and not any(labelled):
            work.repairs.append("The cells had lost their labels, so they were recognised by their content.")
        revived: list[Code] = []
        anchor = ""
        for cell, origin in zip(cells, origins, strict=True):
            anchor = origin.released["id"] if origin else anchor
            if origin is None or origin.role == "written":
                self._take_free(cell, origin, anchor, work)
            elif origin.role in ("answer", "identity"):
                self._take_answer(cell, origin, work, revived)
            else:
                self._take_edits(cell, origin, work)
        # Given code comes first in case it was moved or deleted. Answers revived from text cells come next,
        # so that any real definition in a code cell still wins.
        work.program[:0] = [*(_given(cell) for cell in self.master.having("given")), *revived]
        work.recognised = any(origin and origin.role == "answer" for origin in origins)
        if len(cells) > 1:
            work.repairs += self._count_cells(labelled, origins)
        return work

    def _take_answer(self, cell: Cell, origin: MasterCell, work: Work, revived: list[Code]) -> None:
        code = Code(f"cell {cell.number}", cell.text if cell.is_code else _FENCE.sub("", cell.text))
        work.pieces.append(Piece(origin.released["id"], True, True, code.text))
        (work.program if cell.is_code else revived).append(code)
        if origin.role == "answer":
            work.touched |= squeeze(cell.text) != squeeze(origin.text)
            if not cell.is_code:
                work.repairs.append(f"The answer to {origin.name} was in a text cell, and was run as code.")

    def _take_free(self, cell: Cell, origin: MasterCell | None, anchor: str, work: Work) -> None:
        """A cell that the student added, or a written answer."""
        if not cell.text.strip():
            return
        if cell.is_code:
            work.program.append(Code(f"cell {cell.number}", cell.text))
            work.touched = True
        question = self._question_at.get(anchor)
        if question is None:
            work.pieces.append(Piece(anchor, False, cell.is_code, cell.text, cell.pictures))
            return
        text = cell.text.replace(question.text, "").strip()
        if text and cell.is_code:
            figures = "".join(f"\n\n![figure](attachment:{name})" for name in cell.pictures)
            text = textwrap.indent(text, "    ") + figures
        if text and origin is None:
            work.repairs.append(
                f"Cell {cell.number} was taken as part of the written answer {question.name}."
            )
        self._add_written(question, text, cell.pictures, work)

    def _add_written(self, question: MasterCell, text: str, pictures: Pictures, work: Work) -> None:
        if text:
            work.written[question.name] = f"{work.written[question.name]}\n\n{text}".strip("\n")
            work.pieces.append(Piece(question.released["id"], True, False, text, pictures))
            work.touched = True

    def _take_edits(self, cell: Cell, origin: MasterCell, work: Work) -> None:
        """A cell of the course: the master's version counts, plus whatever the student typed into it."""
        anchor = origin.released["id"]
        if origin.role == "given" and work.program:
            work.program.append(_given(origin))
        if cell.text.strip() == origin.text.strip():
            return
        if not cell.is_code:
            known = lines_of(origin.text)
            added = "\n".join(line for line in cell.text.split("\n") if squeeze(line) not in known).strip()
            if added and (question := self._question_at.get(anchor)):
                work.repairs.append(f"Text typed into the prompt of {question.name} was taken as its answer.")
                self._add_written(question, added, cell.pictures, work)
            elif added:
                work.pieces.append(Piece(anchor, False, False, added, cell.pictures))
            return
        known = {_essence(chunk.text) for chunk in chunks.split(origin.text)}
        # Blank lines stand in for the course's code, so that errors keep the student's line numbers.
        added = "\n".join(
            "\n" * chunk.text.count("\n") if _essence(chunk.text) in known else chunk.text
            for chunk in chunks.split(cell.text)
        )
        if added.strip():
            work.program.append(Code(f"cell {cell.number}", added))
            work.pieces.append(Piece(anchor, False, True, added.strip("\n")))
            work.touched = True
        if origin.role != "shown":
            kept = ", and the code typed into it was kept" if added.strip() else ""
            work.repairs.append(f"Cell {cell.number} belongs to the course. It was restored{kept}.")

    def _count_cells(self, labelled: list[MasterCell | None], origins: list[MasterCell | None]) -> list[str]:
        copies = Counter(cell.released["id"] for cell in labelled if cell)
        present = {cell.released["id"] for cell in origins if cell}
        repairs = [
            f"The answer to {cell.name} was in {count} cells. They ran in order; the last one counts."
            for cell in self.master.having("answer")
            if (count := copies[cell.released["id"]]) > 1
        ]
        lost = [cell for cell in self.master.having("given", "check") if cell.released["id"] not in present]
        if lost:
            names = ", ".join(
                dict.fromkeys(f"the check of {c.name}" if c.name else "given code" for c in lost)
            )
            repairs.append(f"Missing cells were restored: {names}.")
        return repairs


def _given(cell: MasterCell) -> Code:
    return Code("a given cell", cell.text, given=True)


def _essence(text: str) -> str:
    return squeeze("".join(line for line in text.split("\n") if not line.lstrip().startswith("#")))


def _rejoin(cells: list[Cell], repairs: list[str]) -> list[Cell]:
    """Undo splits that fell inside a definition, where the parts cannot run on their own."""
    joined: list[Cell] = []
    for cell in cells:
        if joined and _continues(joined[-1], cell):
            first = joined[-1]
            repairs.append(
                f"Cell {cell.number} continues the code of cell {first.number}, so they were joined."
            )
            joined[-1] = replace(
                first, text=f"{first.text}\n{cell.text}", grade_id=first.grade_id or cell.grade_id
            )
        elif cell.text.strip() or cell.grade_id:
            joined.append(cell)
    return joined


def _continues(first: Cell, second: Cell) -> bool:
    opening = next((line for line in second.text.split("\n", 200) if line.strip()), "")
    if not (first.is_code and second.is_code and opening.startswith((" ", "\t", ")"))):
        return False
    if len(first.text) + len(second.text) > chunks.MAX_PARSED or "def " not in first.text:
        return False
    if first.grade_id and first.grade_id == second.grade_id:
        return True
    # IPython runs an indented cell as it is, so one that stands alone must stay alone.
    stands_alone = chunks.parse(textwrap.dedent(second.text)) is not None and (
        opening.lstrip().startswith("def ") or not _LEAVES_FUNCTION.search(second.text)
    )
    tail = chunks.split(first.text)[-1].text
    unfinished = chunks.parse(tail) is None or not _LEAVES_FUNCTION.search(tail)
    return "def " in tail and (unfinished or not stands_alone) and not opening.lstrip().startswith("def ")
