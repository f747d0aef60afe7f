"""Laying a hand-in's cells onto the current master, and noting each repair."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from autograder.core import chunks
from autograder.core.files import digest, digest_files
from autograder.core.messages import Message
from autograder.course.master import Master, MasterCell
from autograder.intake.borrow import (
    EXPECT,
    HAS_CHECKS,
    WRITTEN_OUT_HELPERS,
    borrowed,
    offers_of,
    statement_keys,
    without,
)
from autograder.intake.cells import Cell, Pictures
from autograder.intake.match import Matcher, lines_of, reads_as_code, squeeze
from autograder.intake.mend import mend_cells, plain_spaces
from autograder.intake.script import written_in

GIVEN = Message("a given cell")
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """Something that the student wrote, and the cell of the master where it belongs or that it follows."""

    anchor: str
    inside: bool
    is_code: bool
    text: str
    pictures: Pictures = field(default_factory=dict)
    question: str = ""  # the written question that it answers


@dataclass(frozen=True)
class Code:
    label: Message  # how messages name the cell
    text: str
    given: bool = False


@dataclass
class Work:
    program: list[Code] = field(default_factory=list)  # in the order that it runs
    pieces: list[Piece] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    repairs: list[Message] = field(default_factory=list)
    modules: dict[str, bytes] = field(default_factory=dict)  # the student's own .py files
    names: dict[str, str] = field(default_factory=dict)  # proper ones, of the notebook and of those
    revived: list[Code] = field(default_factory=list)  # the part of `program` that was in text cells
    recognised: bool = False  # whether any of the master's answer cells is there
    touched: bool = False  # whether any answer differs from the released notebook

    @property
    def digest(self) -> str:
        """Equal for two hand-ins with the same answers, whatever their outputs and metadata."""
        own = [code.text.strip() for code in self.program if not code.given]
        return digest([*own, *self.written.values()])

    def answers_digest(self) -> str:
        """Filling in one's name afterwards changes no answer."""
        work = replace(self, program=[code for code in self.program if not _is_identity(code.text)])
        bundles = (bundle for piece in self.pieces if piece.inside for bundle in piece.pictures.values())
        return digest([work.digest, digest_files(self.modules), *(d for b in bundles for d in b.values())])

    def proper_names(self) -> dict[str, str]:
        return self.names

    def digests_by_cell(self, exercises: list[str]) -> dict[str, str]:
        """One for each exercise and written question, which changes when its answer does."""
        cells = [(code.text.strip(), chunks.bound_names(code.text)) for code in self.program]
        digests = {name: digest(text for text, names in cells if name in names) for name in exercises}
        for name, text in self.written.items():
            pictures = [piece.pictures for piece in self.pieces if piece.question == name]
            digests[name] = digest([text, *(str(picture) for picture in pictures if picture)])
        return digests


class Grafter:
    def __init__(self, master: Master) -> None:
        self.master = master
        self.matcher = Matcher(master)
        # A written answer may be anywhere from its prompt to the next cell of the master.
        self._question_at = {
            anchor.released["id"]: cell
            for before, cell in pairwise(master.cells)
            if cell.role == "written"
            for anchor in (before, cell)
        }

        self._question_before = {
            after.released["id"]: cell for cell, after in pairwise(master.cells) if cell.role == "written"
        }
        skipped = [cell.text for cell in master.having("shown", "check")]
        self._skipped = {essence for text in skipped for essence in statement_keys(text)}
        given = offers_of(cell.text for cell in master.having("given"))
        supplied = {*master.exercises, *(name for name, _ in given)}
        self._offers = [offer for offer in [EXPECT, *offers_of(skipped)] if offer[0] not in supplied]
        self._prose = [cell.text for cell in master.having("text") if "\n" in cell.text]

    def graft(self, cells: list[Cell]) -> Work:
        work = Work()
        older = [(self.matcher.role_in_older_build(cell), cell) for cell in cells]
        cells, helpers = self._without_older_helpers(cells)
        cells = [self.matcher.in_current_words(cell) for cell in mend_cells(cells, work.repairs)]
        labelled = [self.matcher.by_label(cell) for cell in cells]
        origins = [
            found or self.matcher.by_content(cell) for cell, found in zip(cells, labelled, strict=True)
        ]
        if len(cells) > 1 and not any(labelled):
            work.repairs.append(
                Message("The cells had lost their labels, so they were recognised by their content.")
            )
        outdated = {cell.number for role, cell in older if role}
        if outdated:
            work.repairs.append(
                Message("This is an earlier version of the notebook. It was laid onto the current one.")
            )
        anchor = ""
        for cell, origin in zip(cells, origins, strict=True):
            anchor = origin.released["id"] if origin else anchor
            if cell.number in outdated:
                continue
            if origin is None or origin.role == "written":
                self._take_free(cell, origin, anchor, work)
            elif origin.role in ("answer", "identity") or _answers_a_given_exercise(cell, origin):
                self._take_answer(cell, origin, work)
            else:
                self._take_edits(cell, origin, work)
        for script in (cell for cell in cells if cell.is_script):
            answers = written_in(script.text, self.master)
            for question in self.master.having("written"):
                self._add_written(question, answers[question.name], {}, work)
        self._complete(work, older + helpers)
        work.recognised = any(o and o.name and o.role in ("answer", "given") for o in labelled)
        if len(cells) > 1:
            work.repairs += self._count_cells(labelled, origins)
        return work

    def _without_older_helpers(self, cells: list[Cell]) -> tuple[list[Cell], list[tuple[str, Cell]]]:
        """They are not the student's work, but an answer may borrow from them as from a shown cell."""
        kept, helpers = [], []
        for cell in cells:
            found = WRITTEN_OUT_HELPERS.search(cell.text) if cell.is_code else None
            if found and not statement_keys(found[0]) <= self._skipped:
                helpers.append(("shown", replace(cell, text=found[0])))
                cell = replace(cell, text=cell.text.replace(found[0], "\n" * found[0].count("\n")))
            kept.append(cell)
        return kept, helpers

    def _complete(self, work: Work, older: list[tuple[str, Cell]]) -> None:
        """Put first what anything real in a code cell must override, the course's own code included."""
        offers = offers_of(cell.text for role, cell in older if role == "shown") + self._offers
        lent = borrowed(offers, (code.text for code in work.program + work.revived if not code.given))
        old = [cell.text for role, cell in older if role == "given"]
        texts = [lent, *old, *(cell.text for cell in self.master.having("given"))]
        work.program[:0] = [*map(_given, filter(None, texts)), *work.revived]
        for cell in self.master.having("written"):
            work.written[cell.name] = "\n\n".join(p.text for p in work.pieces if p.question == cell.name)

    def _take_answer(self, cell: Cell, origin: MasterCell, work: Work) -> None:
        text = cell.text if cell.is_code else plain_spaces(_FENCE.sub("", cell.text))
        work.pieces.append(Piece(origin.released["id"], True, True, text))
        # A script, or cells that were merged, hold the course's figures and checks as well.
        code = Code(cell.label, without(self._skipped, text) if HAS_CHECKS.search(text) else text)
        (work.program if cell.is_code else work.revived).append(code)
        if origin.role == "answer":
            work.touched |= squeeze(cell.text) != squeeze(origin.text)
            if not cell.is_code:
                work.repairs.append(
                    Message("The answer to {name} was in a text cell, and was run as code.", name=origin.name)
                )

    def _take_free(self, cell: Cell, origin: MasterCell | None, anchor: str, work: Work) -> None:
        """A cell that the student added, or a written answer."""
        if not cell.text.strip():
            return
        if cell.is_code:
            work.program.append(Code(cell.label, cell.text))
            work.touched = True
        question = self._question_at.get(anchor)
        if question is None:
            work.pieces.append(Piece(anchor, False, cell.is_code, cell.text, cell.pictures))
            return
        text = self._own_words(cell.text, question)
        if text and cell.is_code:
            figures = "".join(f"\n\n![figure](attachment:{name})" for name in cell.pictures)
            text = textwrap.indent(text, "    ") + figures
        if text and origin is None:
            note = Message("Cell {number} was taken as part of the written answer {name}.")
            work.repairs.append(note.with_fields(number=cell.number, name=question.name))
        self._add_written(question, text, cell.pictures, work)

    def _own_words(self, text: str, question: MasterCell) -> str:
        """Without the placeholder, or the course's text that was merged with it."""
        for known in (*self._prose, question.text):
            text = text.replace(known, "")
        return text.strip()

    def _add_written(self, question: MasterCell, text: str, pictures: Pictures, work: Work) -> None:
        if text:
            work.pieces.append(Piece(question.released["id"], True, False, text, pictures, question.name))
            work.touched = True

    def _take_edits(self, cell: Cell, origin: MasterCell, work: Work) -> None:
        """A cell of the course: the master's version counts, plus whatever the student typed into it."""
        anchor = origin.released["id"]
        if origin.role == "given" and work.program:
            work.program.append(_given(origin.text))
        if cell.text.strip() == origin.text.strip():
            return
        if not cell.is_code:
            self._take_typed_text(cell, origin, work)
            return
        added = without(statement_keys(origin.text), cell.text)
        if added.strip():
            work.program.append(Code(cell.label, added))
            work.pieces.append(Piece(anchor, False, True, added.strip("\n")))
            work.touched = True
        if origin.role != "shown":
            note = Message("Cell {number} belongs to the course. It was restored.")
            kept = Message(
                "Cell {number} belongs to the course. It was restored, and the code typed into it was kept."
            )
            work.repairs.append((kept if added.strip() else note).with_fields(number=cell.number))

    def _take_typed_text(self, cell: Cell, origin: MasterCell, work: Work) -> None:
        anchor, known = origin.released["id"], lines_of(origin.text)
        above, intact, below = cell.text.partition(origin.text)
        added = above + below
        if reads_as_code(added) and (answer := self.matcher.answer_in(added)):
            self._take_answer(Cell(cell.number, False, added), answer, work)
            return
        if intact and (earlier := self._question_before.get(anchor)):
            self._add_written(earlier, self._own_words(above, earlier), cell.pictures, work)
            added = below
        added = "\n".join(line for line in added.split("\n") if squeeze(line) not in known).strip()
        if question := self._question_at.get(anchor):
            if added := self._own_words(added, question):
                note = Message("Text typed into the prompt of {name} was taken as its answer.")
                work.repairs.append(note.with_fields(name=question.name))
                self._add_written(question, added, cell.pictures, work)
        elif added:
            work.pieces.append(Piece(anchor, False, False, added, cell.pictures))

    def _count_cells(
        self, labelled: list[MasterCell | None], origins: list[MasterCell | None]
    ) -> list[Message]:
        copies = Counter(cell.released["id"] for cell in labelled if cell)
        present = {cell.released["id"] for cell in origins if cell}
        note = Message("The answer to {name} was in {count} cells. They ran in order; the last one counts.")
        repairs = [
            note.with_fields(name=cell.name, count=count)
            for cell in self.master.having("answer")
            if (count := copies[cell.released["id"]]) > 1
        ]
        lost = [cell for cell in self.master.having("given", "check") if cell.released["id"] not in present]
        if lost:
            names = (
                Message("the check of {name}", name=c.name) if c.role == "check" else Message("given code")
                for c in lost
            )
            repairs.append(Message("Missing cells were restored: {names}.", names=list(dict.fromkeys(names))))
        return repairs


def _given(text: str) -> Code:
    return Code(GIVEN, text, given=True)


def _answers_a_given_exercise(cell: Cell, origin: MasterCell) -> bool:
    """As a notebook does that was fetched before the exercise was given."""
    return origin.role == "given" and bool(origin.name) and squeeze(cell.text) != squeeze(origin.text)


def _is_identity(code: str) -> bool:
    lines = [line for line in code.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    return 0 < len(lines) <= 2 and all(chunks.bound_names(line) & {"NAME", "STUDENT_ID"} for line in lines)
