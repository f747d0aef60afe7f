"""Recognising which cell of the master each cell of a hand-in once was."""

import re
from dataclasses import replace

from autograder.core.chunks import bound_names
from autograder.core.files import digest
from autograder.course.master import Master, MasterCell
from autograder.intake.cells import Cell

_DEFINED = re.compile(
    r"^[ \t]*(?:(?:def|class)[ \t]+(\w+)[ \t]*[(\[:]|(\w+)[ \t]*=[ \t]*lambda\b)", re.MULTILINE
)
_POINTS_IN_LABEL = re.compile(r"(?:\*\*|### )[^*\n]*?(?P<points> \([\d.,]+ [^\d()]+\))")  # in any language
_DIGEST_LABEL = re.compile(r"(given|shown|text)-([0-9a-f]{8})(?:-\d+)?")


def squeeze(text: str) -> str:
    return "".join(text.split())


def lines_of(text: str) -> set[str]:
    return {squeeze(line) for line in text.split("\n")} - {""}


def _without_points(line: str) -> str:
    found = _POINTS_IN_LABEL.match(line[:500])
    return line[: found.start("points")] + line[found.end() :] if found else line


class Matcher:
    def __init__(self, master: Master) -> None:
        self._by_grade_id = {
            tags["grade_id"]: cell
            for cell in master.cells
            if (tags := cell.released["metadata"].get("nbgrader"))
        }
        self._by_id = {cell.released["id"]: cell for cell in master.cells}
        # Every written question has the same placeholder, so its text identifies none.
        self._by_text = {squeeze(cell.text): cell for cell in master.cells if cell.role != "written"}
        self._answers = {cell.name: cell for cell in master.having("answer")}
        # An answer may be a variable. An assignment to a function's name is only scratch work.
        self._variables = {name for name, cell in self._answers.items() if not _DEFINED.search(cell.text)}
        self._labels = {
            _without_points(line): line
            for cell in master.having("text")
            for line in cell.text.split("\n")
            if _POINTS_IN_LABEL.match(line)
        }
        self._lines = [
            (cell, lines := lines_of(cell.text), max(1, sum(map(len, lines))))
            for cell in master.cells
            if cell.role not in ("answer", "written")
        ]

    def in_current_words(self, cell: Cell) -> Cell:
        """An earlier translation, or a question's old worth, must not be taken for the student's own text."""
        if (
            cell.is_stamped
            and (origin := self.by_label(cell))
            and cell.is_code == (origin.released["cell_type"] == "code")
        ):
            return replace(cell, text=origin.text)
        if cell.is_code:
            return cell
        lines = (self._labels.get(_without_points(line), line) for line in cell.text.split("\n"))
        return replace(cell, text="\n".join(lines))

    def by_label(self, cell: Cell) -> MasterCell | None:
        return self._by_grade_id.get(cell.grade_id) or self._by_id.get(cell.id)

    def by_content(self, cell: Cell) -> MasterCell | None:
        if same := self._by_text.get(squeeze(cell.text)):
            return same
        if (answer := self.answer_in(cell.text)) and (cell.is_code or reads_as_code(cell.text)):
            return answer
        lines = lines_of(cell.text)
        best, share = None, 0.5
        for candidate, its_lines, size in self._lines:
            alike = cell.is_code == (candidate.role != "text")
            if alike and (common := sum(map(len, lines & its_lines)) / size) > share:
                best, share = candidate, common
        return best

    def answer_in(self, text: str) -> MasterCell | None:
        """The cell of the first exercise that `text` defines."""
        names = [function or variable for function, variable in _DEFINED.findall(text)]
        names += sorted(self._variables & bound_names(text)) if self._variables else []
        return next((self._answers[name] for name in names if name in self._answers), None)

    def role_in_older_build(self, cell: Cell) -> str:
        """For an unedited cell that this master no longer has, known by the digest in its label."""
        label = _DIGEST_LABEL.fullmatch(cell.grade_id or cell.id)
        is_old = (
            label
            and label[0] not in self._by_id
            and (cell.is_stamped or digest([cell.text]).startswith(label[2]))
        )
        return label[1] if label and is_old else ""


def reads_as_code(text: str) -> bool:
    """Prose that quotes a definition is not an answer; a cell that opens with code is."""
    lines = (line.strip() for line in text.split("\n"))
    first = next((line for line in lines if line and not line.startswith(("#", "```", "%"))), "")
    return first.startswith(("def ", "import ", "from ", "@")) or bool(bound_names(first))
