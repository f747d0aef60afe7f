"""Recognising which cell of the master each cell of a hand-in once was."""

from autograder.chunks import bound_names
from autograder.course.master import Master, MasterCell
from autograder.intake.cells import Cell


def squeeze(text: str) -> str:
    return "".join(text.split())


def lines_of(text: str) -> set[str]:
    return {squeeze(line) for line in text.split("\n")} - {""}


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
        self._lines = [
            (cell, lines_of(cell.text)) for cell in master.cells if cell.role not in ("answer", "written")
        ]

    def by_label(self, cell: Cell) -> MasterCell | None:
        return self._by_grade_id.get(cell.grade_id) or self._by_id.get(cell.id)

    def by_content(self, cell: Cell) -> MasterCell | None:
        if same := self._by_text.get(squeeze(cell.text)):
            return same
        lines = lines_of(cell.text)
        best, share = None, 0.5
        for candidate, its_lines in self._lines:
            if cell.is_code == (candidate.role != "text"):
                common = sum(map(len, lines & its_lines)) / max(1, sum(map(len, its_lines)))
                if common > share:
                    best, share = candidate, common
        defined = bound_names(cell.text)
        answer = next((found for name, found in self._answers.items() if name in defined), None)
        if answer and (cell.is_code or _reads_as_code(cell.text)):
            return answer
        return best


def _reads_as_code(text: str) -> bool:
    """Prose that quotes a definition is not an answer; a cell that opens with code is."""
    first = next(
        (line for line in text.split("\n") if line.strip() and not line.startswith(("#", "```"))), ""
    )
    return first.startswith(("def ", "import ", "from ", "@")) or bool(bound_names(first))
