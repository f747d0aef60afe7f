"""Intake for a plain nbgrader assignment: the student's cells in their order, with the course's restored."""

import ast
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.core import chunks
from autograder.core.chunks import bound_names
from autograder.core.errors import Unreadable
from autograder.core.files import digest, digest_files
from autograder.core.messages import Message, sentences, verbatim
from autograder.intake.borrow import statement_keys, without
from autograder.intake.cells import Cell, Pictures, is_script, read_cells
from autograder.intake.files import damaged_files, found_elsewhere, read_notebook_files, rival_files
from autograder.intake.handin import HandIn, is_notebook
from autograder.intake.match import squeeze
from autograder.intake.mend import mend_cells
from autograder.kinds.plain.built import PlainCell, PlainNotebook

EDITABLE = ("answer", "written", "free")


@dataclass
class Slot:
    """A cell of the notebook that is graded."""

    origin: PlainCell | None  # None for a cell that the student added
    is_code: bool
    text: str
    label: Message
    pictures: Pictures = field(default_factory=dict)
    runs: bool = True
    copy_of: PlainCell | None = None

    @property
    def is_students(self) -> bool:
        """Whether the student wrote any of it."""
        released = self.origin or self.copy_of
        return squeeze(self.text) not in ("", squeeze(released.text) if released else "")


@dataclass(frozen=True)
class Copy:
    file: str
    cells: list[Cell]


@dataclass(frozen=True)
class Copies:
    """The student's copies of the released notebooks."""

    hand_in: HandIn
    found: dict[str, Copy]  # by the released notebook's file name
    repairs: list[Message]

    def answers_digest(self) -> str:
        texts = [
            part for proper, copy in self.found.items() for part in (proper, *(c.text for c in copy.cells))
        ]
        modules = {name: content for name, content in self.hand_in.files.items() if name.endswith(".py")}
        return digest([*texts, digest_files(modules)])

    def proper_names(self) -> dict[str, str]:
        moves = {copy.file: proper for proper, copy in self.found.items() if not is_script(copy.file)}
        # The student's own files must stay beside the notebook.
        for parent in sorted({PurePosixPath(name).parent for name in moves} - {PurePosixPath()}):
            for path in map(PurePosixPath, self.hand_in.files):
                if path.is_relative_to(parent) and str(path.relative_to(parent)) not in moves.values():
                    moves.setdefault(str(path), str(path.relative_to(parent)))
        return moves


def find_notebooks(notebooks: list[PlainNotebook], hand_in: HandIn) -> Copies:
    """The student's copy of each notebook: the file of its name, or else the one that holds its cells."""
    readable, causes = read_notebook_files(hand_in, read_cells)
    damaged = {file: cause for file, cause in causes.items() if is_notebook(file) or len(hand_in.files) == 1}
    if not readable and not damaged:
        readable = read_notebook_files(hand_in, read_cells, list(filter(is_script, hand_in.files)))[0]
    owners = {file: _owner(file, cells, notebooks) for file, cells in readable.items()}
    found, repairs = {}, []
    for notebook in notebooks:
        if notebook.file in damaged:
            raise damaged_files({notebook.file: damaged[notebook.file]})
        copies = [Copy(file, cells) for file, cells in readable.items() if owners[file] is notebook]
        started = [copy for copy in copies if any(s.is_students for s in restore(notebook, copy.cells, []))]
        choices = [copy for copy in started if copy.file == notebook.file] or started or copies[:1]
        if len({tuple(cell.text for cell in copy.cells) for copy in choices}) > 1:
            raise rival_files([copy.file for copy in choices], notebook.file)
        # A damaged file may be the work that is lacking, which must not become a plain zero.
        if not started and damaged:
            raise damaged_files(damaged)
        if choices:
            found[notebook.file] = choices[0]
            if choices[0].file != notebook.file:
                repairs.append(found_elsewhere(choices[0].file, notebook.file))
        elif notebook.file in readable:
            raise Unreadable(
                "{file}: it holds none of the cells of the released notebook", file=notebook.file
            )
        else:
            repairs.append(Message("{file} was not handed in.", file=notebook.file))
    if not found:
        raise Unreadable(
            "no notebook of this assignment is in the hand-in, which holds {files}", files=hand_in.listed
        )
    return Copies(hand_in, found, repairs)


def _owner(file: str, cells: list[Cell], notebooks: list[PlainNotebook]) -> PlainNotebook | None:
    """The notebook that this file is most like."""
    if is_script(file):
        defined = bound_names(cells[0].text) if cells else set()
        answers = ((book, cell) for book in notebooks for cell in book.cells if cell.role == "answer")
        return next((book for book, cell in answers if defined & bound_names(cell.text)), None)

    def likeness(notebook: PlainNotebook) -> tuple[float, bool]:
        named = PurePosixPath(file).name == notebook.file
        known = {place for place in _places(notebook, cells) if place is not None}
        # A shared header is in every assignment's notebooks, so it shows nothing alone.
        if not any(notebook.cells[place].role != "free" for place in known):
            return float(named and all(cell.role == "free" for cell in notebook.cells)), named
        return len(known) / len(notebook.cells) + named / 2, named

    best = max(notebooks, key=likeness)
    return best if likeness(best)[0] else None


def _places(notebook: PlainNotebook, cells: list[Cell]) -> list[int | None]:
    """Where in the released notebook each cell comes from: by its label or, if that is lost, by its text."""
    numbered = list(enumerate(notebook.cells))
    by_grade_id = {cell.grade_id: place for place, cell in numbered if cell.grade_id}
    by_id = {cell.released["id"]: place for place, cell in numbered if cell.released.get("id")}
    labelled = [by_grade_id.get(cell.grade_id, by_id.get(cell.id)) for cell in cells]
    taken = set(labelled)
    by_text: dict[str, list[int]] = {}
    for place, released in numbered:
        if place not in taken and released.text.strip():
            by_text.setdefault(squeeze(released.text), []).append(place)
    places: list[int | None] = []
    last = -1
    for cell, found in zip(cells, labelled, strict=True):
        if found is None and (alike := by_text.get(squeeze(cell.text))):
            # Placeholders repeat, so take the next one after the last cell that is known.
            found = next((place for place in alike if place > last), alike[0])
            alike.remove(found)
        places.append(found)
        last = last if found is None else found
    return places


def restore(notebook: PlainNotebook, cells: list[Cell], repairs: list[Message]) -> list[Slot]:
    cells = mend_cells(cells, repairs)
    places = _places(notebook, cells)
    taken = _names_in_use(notebook, cells, places)
    last_copy = {place: index for index, place in enumerate(places) if place is not None}
    early, late = _missing(notebook, set(last_copy), repairs)
    slots = early.get(-1, [])
    for index, (cell, place) in enumerate(zip(cells, places, strict=True)):
        label = cell.label
        origin = None if place is None else notebook.cells[place]
        if place is None or origin is None or last_copy[place] != index:
            # A script holds all the cells of its notebook, so an error must cost only its statement.
            parts = [part for _, part in chunks.split(cell.text)] if cell.is_script else [cell.text]
            slots += [Slot(None, cell.is_code, part, label, cell.pictures, copy_of=origin) for part in parts]
            continue
        typed = ""
        if origin.role in EDITABLE:
            is_code = cell.is_code if origin.role == "free" else origin.is_code
            slot = Slot(origin, is_code, cell.text, label, cell.pictures)
        else:
            slot = Slot(origin, origin.is_code, origin.text, label)
            if squeeze(cell.text) != squeeze(origin.text):
                typed = _typed_into(origin, cell.text, taken) if origin.is_code and cell.is_code else ""
                note = Message("{name} differed from the course's cell, and was restored.", name=origin.name)
                repairs.append(
                    sentences(note, Message("The code typed into it was kept.")) if typed else note
                )
        own = [Slot(None, True, typed, label)] if typed else []
        pair = [*own, slot] if origin.role == "test" else [slot, *own]
        slots += [*late.get(place, []), *pair, *early.get(place, [])]
    for place, count in Counter(places).items():
        if place is not None and count > 1 and notebook.cells[place].grade_id:
            note = Message("{name} was in {count} cells. All were kept, in order.")
            repairs.append(note.with_fields(name=notebook.cells[place].name, count=count))
    return slots + late.get(len(notebook.cells), [])


def _names_in_use(notebook: PlainNotebook, cells: list[Cell], places: list[int | None]) -> set[str]:
    """Those that the course's code or the student's answers set. An untouched stub sets none."""
    texts = [cell.text for cell in notebook.cells if cell.role == "locked" and cell.is_code]
    for cell, place in zip(cells, places, strict=True):
        origin = None if place is None else notebook.cells[place]
        is_answer = origin and origin.role in EDITABLE and squeeze(cell.text) != squeeze(origin.text)
        if cell.is_code and (origin is None or origin.role == "free" or is_answer):
            texts.append(cell.text)
    return {name for text in texts for name in _set_by(text)}


def _typed_into(origin: PlainCell, text: str, taken: set[str]) -> str:
    """The imports and new definitions. An edit of the course's code, or scratch work, must change nothing."""
    kept, its_own = [], _set_by(origin.text)
    for _, part in chunks.split(without(statement_keys(origin.text), text)):
        names = _set_by(part)
        is_import = part.lstrip().startswith(("import ", "from "))
        if names and not names & its_own and (is_import or not names & taken):
            kept.append(part.strip("\n"))
    return "\n".join(kept)


def _set_by(code: str) -> set[str]:
    """The names that its top-level statements import, define or assign."""
    names = set()
    for tree in filter(None, (chunks.parse(part) for _, part in chunks.split(code))):
        for node in tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                names |= {alias.asname or alias.name for alias in node.names}  # a.b is not a.c
            else:
                names.update(chunks.defined_by(node))
    return names


def _missing(
    notebook: PlainNotebook, present: set[int], repairs: list[Message]
) -> tuple[dict[int, list[Slot]], dict[int, list[Slot]]]:
    """Lost cells, by the cell that they go after (early) or before (late).

    The student's unlabelled cells lie between the two, so that they follow given code and precede tests.
    """
    early: dict[int, list[Slot]] = {}
    late: dict[int, list[Slot]] = {}
    before, is_late = -1, False
    for place, cell in enumerate(notebook.cells):
        if place in present:
            before, is_late = place, False
        elif cell.role != "free":
            # A stub must not replace the student's definition, wherever that now is.
            slot = Slot(cell, cell.is_code, cell.text, verbatim(cell.name), runs=cell.role not in EDITABLE)
            if is_late or cell.role == "test":
                after = min((other for other in present if other > place), default=len(notebook.cells))
                late.setdefault(after, []).append(slot)
            else:
                early.setdefault(before, []).append(slot)
            is_late |= cell.role in ("test", *EDITABLE)
    if lost := [slot.label for slots in (*early.values(), *late.values()) for slot in slots]:
        repairs.append(
            Message("Cells that were missing or had lost their labels were restored: {names}.", names=lost)
        )
    return early, late


def answer_to(question: Slot, slots: list[Slot]) -> list[Slot]:
    """What the student wrote in a cell that a person marks, in its copies, and in new cells under it."""
    parts, under = [], False
    for slot in slots:
        under = slot is question or (under and slot.origin is None and slot.copy_of is None)
        if (under or slot.copy_of is question.origin) and slot.is_students:
            parts.append(slot)
    return parts
