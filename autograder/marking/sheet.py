"""Marking in a spreadsheet, for a marker with no access to the machine."""

import io
import re
import secrets
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase as LETTERS

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill

from autograder.core.errors import LinlabError
from autograder.core.files import digest, write_file
from autograder.course.rubric import RubricItem
from autograder.gradebook.database import connect, transaction
from autograder.gradebook.marks import Answer, Entry, Refused, give_mark, load_answer, total
from autograder.gradebook.rubrics import load_rubric
from autograder.marking.desk import MarkingDesk
from autograder.roster.names import fold
from autograder.roster.tables import as_number, as_text, read_number, read_table, write_csv

_WIDTHS = {"student": 12, "question": 20, "answer": 70, "items": 8, "points": 8, "comment": 36}
_WIDTHS |= {"max_points": 11, "rubric": 55, "note": 24, "asked": 60, "model_answer": 70, "key": 10}
_TO_FILL = ("items", "points", "comment")
_MAX_CELL = 32_000  # Excel refuses a few characters more
_MAX_NAMED = 20
_ADVICE = "Use the sheet that `linlab mark ASSIGNMENT --to FILE` wrote, with its header."


@dataclass(frozen=True)
class _Row:
    number: int
    cells: dict[str, str]

    @property
    def key(self) -> list[str]:
        """Which answer it is, and digests of that answer, its mark and its rubric as they were written."""
        return [*self.cells["key"].strip().lower().split("-"), "", "", ""][:4]


def write_sheet(desk: MarkingDesk, path: Path) -> int:
    """Return the number of answers."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise LinlabError(f"The name {path.name} must end in .xlsx or .csv.")
    rows = []
    with connect(desk.course) as db:
        if _has_unread_marks(db, desk, path):
            raise LinlabError(
                f"{path.name} holds marks that differ from the gradebook's. "
                f"Read it with --from, or choose another name."
            )
        for pile in desk.piles(db).values():
            rubric = load_rubric(db, pile.question.cell)
            guide = {"asked": pile.question.prompt, "model_answer": pile.question.model}
            for answer in (load_answer(db, answer_id) for answer_id in pile.order):
                if answer.id not in pile.blank or answer.mark.points is not None:
                    rows.append(_cells(desk, answer, rubric) | guide)
                    guide = dict.fromkeys(guide, "")  # once for each question
    if not rows:
        raise LinlabError(f"{desk.assignment} has no written answer to mark. Collect and grade first.")
    grid = [list(_WIDTHS), *([_inert(row[column]) for column in _WIDTHS] for row in rows)]
    write_file(path, _xlsx(grid) if path.suffix.lower() == ".xlsx" else write_csv(grid))
    return len(rows)


def _cells(desk: MarkingDesk, answer: Answer, rubric: list[RubricItem]) -> dict[str, str]:
    shown, mark = desk.notebooks.answer(answer), answer.mark
    text = "\n\n".join(part for cell in shown for part in (cell.text, cell.code, cell.printed) if part)
    notes = [f"Marked by {mark.marker or 'formgrader'}."] * (mark.points is not None)
    if mark.pending and mark.points is not None:
        notes.append(f"It had {mark.points:g}, but the answer or its question has changed since.")
    notes += ["It has a picture, which only the marking page shows."] * any(cell.pictures for cell in shown)
    notes += ["It is cut short here. The marking page shows all of it."] * (len(text) > _MAX_CELL)
    items = (
        f"{letter} ({item.points:+g}): {item.text}" for letter, item in zip(LETTERS, rubric, strict=False)
    )
    return _mark_cells(answer, rubric) | {
        "student": answer.student,
        "question": answer.name,
        # A program that expects another separator starts a cell after each of these.
        "answer": re.sub(r"(?<=[;\t\n])(?==)", " ", text),
        "max_points": as_number(answer.max_points),
        "rubric": "\n".join(items),
        "note": " ".join(notes),
        "key": "-".join(_key(answer, rubric)),
    }


def _mark_cells(answer: Answer, rubric: list[RubricItem]) -> dict[str, str]:
    mark = Entry() if answer.mark.pending else answer.mark
    letters = [letter for letter, item in zip(LETTERS, rubric, strict=False) if item.id in mark.items]
    return {"items": " ".join(letters), "points": as_number(mark.points), "comment": answer.mark.comment}


def _key(answer: Answer, rubric: list[RubricItem]) -> list[str]:
    """It starts with a letter, as a spreadsheet must not take it for a number."""
    mark = [*_mark_cells(answer, rubric).values(), str(answer.mark.points), str(answer.max_points)]
    parts = ([answer.mark.answer], mark, [f"{item.id} {item.points}" for item in rubric])
    return [f"k{answer.id}", *(digest(part)[:8] for part in parts)]


def _inert(text: str) -> str:
    return as_text(ILLEGAL_CHARACTERS_RE.sub("", text)[:_MAX_CELL])


def _xlsx(grid: list[list[str]]) -> bytes:
    book, content = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Marks", "C2"
    wrapped, yellow = Alignment(vertical="top", wrap_text=True), PatternFill("solid", fgColor="FFF8DC")
    for number, row in enumerate(grid, 1):
        for place, (column, text) in enumerate(zip(_WIDTHS, row, strict=True), 1):
            cell = sheet.cell(number, place, text or None)
            if number > 1 and column.endswith("points"):
                cell.value = read_number(text) if text else None
            else:
                cell.data_type, cell.number_format = "s", "@"
            cell.alignment = wrapped if column != "key" else Alignment(vertical="top")
            if number == 1:
                cell.font, sheet.column_dimensions[cell.column_letter].width = (
                    Font(bold=True),
                    _WIDTHS[column],
                )
            elif column in _TO_FILL:
                cell.fill = yellow
    sheet.auto_filter.ref = sheet.dimensions
    book.save(content)
    return content.getvalue()


def read_sheet(desk: MarkingDesk, path: Path, marker: str) -> int:
    """Store all its marks or none, and return the number of answers whose mark or comment changed."""
    rows, change = _read_rows(path), secrets.token_hex(16)
    faults, count, places = [], 0, dict[str, int]()
    with connect(desk.course) as db, transaction(db):
        for row in rows:
            try:
                answer = _answer_of(db, desk, row)
                if places.setdefault(answer.id, row.number) != row.number:
                    raise Refused(f"It repeats row {places[answer.id]}.")
                _require_same_row(row, answer)
                rubric = load_rubric(db, answer.cell)
                wanted, is_marked = _wanted(row, answer, rubric)
                if _require_unchanged(row, answer, rubric, wanted, is_marked):
                    is_new = is_marked and not _is_same_mark(wanted, answer)
                    give_mark(db, answer, rubric, replace(wanted, change=change, marker=marker), not is_new)
                    count += 1
            except Refused as fault:
                whose = ", ".join(
                    filter(None, (row.cells.get(c, "").strip() for c in ("student", "question")))
                )
                faults.append(f"Row {row.number} ({whose}): {fault}")
        if faults:
            more = [f"And {len(faults) - _MAX_NAMED} more."] * (len(faults) > _MAX_NAMED)
            lead = f"{path.name}: nothing was stored. Correct or delete these rows, and read it again."
            raise LinlabError("\n".join([lead, *faults[:_MAX_NAMED], *more]))
    return count


def _read_rows(path: Path) -> list[_Row]:
    table, known = read_table(path, _ADVICE), {fold(column): column for column in _WIDTHS}
    columns = [known.get(fold(label), "") for label in table.header]
    for column in ("key", *_TO_FILL):
        if columns.count(column) > 1 or (column in ("key", "points") and column not in columns):
            raise LinlabError(f"{path.name} needs exactly one column named {column}. {_ADVICE}")
    return [_Row(row.number, dict(zip(columns, row.cells, strict=True))) for row in table.rows]


def _answer_of(db: sqlite3.Connection, desk: MarkingDesk, row: _Row) -> Answer:
    if not all(row.key):
        raise Refused("Its key is missing or damaged.")
    return desk.load(db, row.key[0].removeprefix("k"))


def _require_same_row(row: _Row, answer: Answer) -> None:
    """Excel may rewrite an id, as a number or a date, so only one that is plainly another's counts."""
    student, question = (row.cells.get(column, "").strip().lstrip("'") for column in ("student", "question"))
    is_rewritten = answer.student.isdigit() and not re.fullmatch(r"\d{1,14}", student)
    is_other = student and fold(student).lstrip("0") != fold(answer.student).lstrip("0") and not is_rewritten
    if is_other or (question and fold(question) != fold(answer.name)):
        raise Refused(f"Its key belongs to {answer.student}, {answer.name}. Were only some columns sorted?")


def _wanted(row: _Row, answer: Answer, rubric: list[RubricItem]) -> tuple[Entry, bool]:
    """What the row says, and whether it gives a mark. With no items and no points, it does not."""
    stored, by_letter = _mark_cells(answer, rubric), dict(zip(LETTERS, rubric, strict=False))
    letters = sorted(set(re.findall(r"\w", row.cells.get("items", stored["items"]).upper())))
    if set(letters) - by_letter.keys():
        raise Refused(f"{row.cells['items']!r} does not name items. Use the letters {', '.join(by_letter)}.")
    items, points = tuple(by_letter[letter].id for letter in letters), _points(row.cells["points"])
    comment = row.cells.get("comment", stored["comment"]).replace("\r\n", "\n").strip()
    if _plain(comment) in (_plain(stored["comment"]), _plain(_inert(stored["comment"]), "cp1252")):
        comment = stored["comment"]
    else:
        comment = re.sub(r"^'(?=[=+@-])", "", comment)
    if "items" not in row.cells and points is None:
        items = ()
    adjustment = None
    if points is not None:
        adjustment = round(points - (total(rubric, items, 0) or 0), 4) or (None if items else 0.0)
    has_new_items = items and letters != stored["items"].split()
    if (
        has_new_items
        and as_number(points) == stored["points"]
        and adjustment not in (None, answer.mark.adjustment)
    ):
        raise Refused("Its items changed, but its points did not. Empty the points, or type the new mark.")
    points = total(rubric, items, adjustment)
    return Entry(items=items, adjustment=adjustment, points=points, comment=comment), points is not None


def _plain(text: str, encoding: str = "utf-8") -> str:
    """Without what a spreadsheet changes unasked. Excel's plain CSV turns Greek letters into "?"."""
    return " ".join(text.encode(encoding, "replace").decode(encoding).removeprefix("'").split())


def _points(text: str) -> float | None:
    if not (text := text.strip().lstrip("'+")):
        return None
    size = text.lstrip("-−")
    number = read_number("0" * size.startswith((".", ",")) + size, marks=".,") if " " not in size else None
    if number is None:
        raise Refused(f"The points {text!r} are not a number.")
    return number if size == text else -number


def _is_same_mark(wanted: Entry, answer: Answer) -> bool:
    mark = answer.mark
    return not mark.pending and (set(wanted.items), wanted.points) == (set(mark.items), mark.points)


def _require_unchanged(
    row: _Row, answer: Answer, rubric: list[RubricItem], wanted: Entry, is_marked: bool
) -> bool:
    """Refuse a row that is out of date, and say whether it has anything to store."""
    then, now = row.key, _key(answer, rubric)
    if then[1] != now[1]:
        raise Refused("The answer has changed since the sheet was written.")
    has_same_comment = wanted.comment == answer.mark.comment
    if has_same_comment and (_is_same_mark(wanted, answer) if is_marked else answer.mark.points is None):
        return False  # as when a sheet is read twice
    if then[2] != now[2]:
        points = "no mark" if answer.mark.points is None else f"{answer.mark.points:g}"
        raise Refused(
            f"The mark or its comment has changed since the sheet was written. It now has {points}."
        )
    if wanted.items and then[3] != now[3]:
        raise Refused("The rubric has changed since the sheet was written.")
    return is_marked or not has_same_comment


def _has_unread_marks(db: sqlite3.Connection, desk: MarkingDesk, path: Path) -> bool:
    """Whether writing over the file could lose a marker's work."""
    rows: list[_Row] = []
    with suppress(LinlabError):
        rows = _read_rows(path)
    for row in rows:
        if any(row.cells.get(column, "").strip() for column in _TO_FILL):
            try:
                answer = _answer_of(db, desk, row)
                rubric = load_rubric(db, answer.cell)
                wanted, is_marked = _wanted(row, answer, rubric)
            except Refused:
                return True
            if wanted.comment != answer.mark.comment or (is_marked and not _is_same_mark(wanted, answer)):
                return True
    return False
