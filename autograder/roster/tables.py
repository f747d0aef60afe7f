"""Reading and writing the spreadsheets of a class: CSV with any separator, and xlsx."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from autograder.core.errors import LinlabError
from autograder.roster.names import fold

MAX_TABLE_MB = 20
MAX_ROWS = 50_000
_HEADER_WITHIN = 50
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")

# What a column means, by its English, Portuguese and Spanish headers.
_LABELS = {
    "id": "ID",
    "number": "ID number, Student ID, Student number, Student no, SIS User ID, Registration number, "
    "Número de identificação, Matrícula, Número de matrícula, Nº de matrícula, Nº matrícula, RA, "
    "Registro acadêmico, ID do aluno, Número do aluno, Número de aluno, Número USP, Nº USP, NUSP, DRE, "
    "Número de ID",
    "login": "Username, Login, Login ID, SIS Login ID, NetID, User ID, Usuário, Nome de usuário, "
    "Identificação de usuário, Nome de utilizador, Nombre de usuario",
    "first": "First name, First, Given name, Forename, Primeiro nome, Prenome, Nome próprio",
    "last": "Last name, Last, Surname, Family name, Sobrenome, Último nome, Apelido, Apellido, Apellidos",
    "name": "Name, Nome, Student, Aluno, Aluno(a), Estudante, Discente, Nombre",
    "full name": "Full name, Student name, Nome completo, Nome do aluno, Nome do estudante, Nombre completo",
    "email": "Email, Email address, Student email, Endereço de email, Email institucional, "
    "Correio eletrônico, Dirección de correo, Dirección Email, Correo electrónico",
    "canvas id": "lms_user_id, Canvas ID, Canvas user ID",
    "section": "Section, Sections, Turma, Seção, Secção, Sección",
    "group": "Group, Grupo, Group name, Nome do grupo, Team, Team name, Equipe, Equipa, Equipo, Dupla",
    "participant": "Identifier, Identificador",
    "status": "Status, Estado, Estatus",
    "grade": "Grade, Nota, Calificación",
    "maximum": "Maximum grade, Nota máxima, Calificación máxima",
    "scale": "Scale, Escala",
    "unlocked": "Grade can be changed, Nota pode ser alterada, A nota pode ser alterada, "
    "La calificación puede ser cambiada, La calificación puede cambiarse",
    "due": "Due date, Data de entrega, Data limite, Data limite para submeter trabalhos, Fecha de entrega",
    "handed in": "Last modified (submission), Última modificação (envio), Última modificação (submissão), "
    "Última atualização (submissão), Última modificación (entrega), Última modificación (envío), "
    "Handed in, Submitted at, Entregue em",
    "graded at": "Last modified (grade), Última modificação (nota), Última modificação (avaliação), "
    "Última atualização (avaliação), Última modificación (calificación)",
}
_IDS = ("id", "number", "canvas id")
_ROLES = {fold(label): role for role, labels in _LABELS.items() for label in labels.split(", ")}


@dataclass(frozen=True)
class Row:
    table: "Table"
    number: int  # as a spreadsheet shows it
    cells: list[str]

    def __getitem__(self, role: str) -> str:
        """Without stray spaces, or the marks that keep a cell as text; empty if there is no such column."""
        return self._text(role, self.table.column(role))

    def every(self, role: str) -> list[str]:
        """Where several columns may mean the same."""
        return [self._text(role, column) for column in self.table.columns(role)]

    def _text(self, role: str, column: int | None) -> str:
        text = "" if column is None else " ".join(unicodedata.normalize("NFC", self.cells[column]).split())
        if role in _IDS:  # a program that took the ids for numbers writes 50311.0
            text = re.sub(r"^(\d+)[.,]0$", r"\1", text)
        return re.sub(r"""^="(.*)"$|^'(?=[=+@\d-])""", lambda found: found[1] or "", text)

    def error(self, cause: str) -> LinlabError:
        return LinlabError(f"{self.table.name}, row {self.number}: {cause}.")


class Table:
    def __init__(self, name: str, grid: list[list[str]]) -> None:
        self.name = name
        start = _header_of(grid)[1]
        self.header = [cell.strip() for cell in grid[start]]
        while not self.header[-1]:
            self.header.pop()
        self._columns: dict[str, list[int]] = {}
        for index, label in enumerate(self.header):
            self._columns.setdefault(_ROLES.get(fold(label), ""), []).append(index)
        width = len(grid[start])
        self.rows = []
        for number, cells in enumerate(grid[start + 1 :], start + 2):
            row = Row(self, number, (cells + [""] * width)[: len(self.header)])
            if "".join(cells[width:]).strip():
                raise row.error(
                    "it has more cells than the header; put quotes round text that holds a separator"
                )
            if "".join(cells).strip() and cells != grid[start]:
                self.rows.append(row)

    def has(self, *roles: str) -> bool:
        return any(role in self._columns for role in roles)

    def columns(self, role: str) -> list[int]:
        return self._columns.get(role, [])

    def column(self, role: str) -> int | None:
        found = self.columns(role)
        if len(found) > 1:
            raise self.ambiguous(found[0], found[1], role)
        return found[0] if found else None

    def ambiguous(self, one: int, other: int, meaning: str) -> LinlabError:
        meaning = "student's id" if meaning in _IDS else meaning
        return LinlabError(
            f"{self.name}: the columns {self.header[one]!r} and {self.header[other]!r} could both be the "
            f"{meaning}. Rename or delete the wrong one."
        )

    def as_csv(self) -> bytes:
        return write_csv([self.header, *(row.cells for row in self.rows)])


def read_table(path: Path, advice: str = "Add a row such as id,first_name,last_name,email.") -> Table:
    """`advice` is for a file in which no header is recognised."""
    if not path.is_file():
        raise LinlabError(f"There is no file {path}. Name a CSV or xlsx file.")
    if path.stat().st_size > MAX_TABLE_MB << 20:
        raise LinlabError(f"{path.name} passes the limit of {MAX_TABLE_MB} MB. Save only the class's rows.")
    data = path.read_bytes()
    grid = _read_xlsx(path.name, data) if data.startswith(b"PK\x03\x04") else _read_csv(path.name, data)
    if len(grid) > MAX_ROWS:
        raise LinlabError(f"{path.name} passes the limit of {MAX_ROWS:,} rows. Save only the class's rows.")
    if not _header_of(grid)[0]:
        raise LinlabError(f"{path.name} has no header that Linlab knows. {advice}")
    return Table(path.name, grid)


def _header_of(grid: list[list[str]]) -> tuple[int, int]:
    """How many known labels the likeliest header has, and its place."""
    counts = [sum(fold(cell) in _ROLES for cell in row) for row in grid[:_HEADER_WITHIN]] or [0]
    return max(counts), counts.index(max(counts))


def _up_to_the_last(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """Without the empty rows at the end: formatting alone can make a sheet a million rows long."""
    count = 0
    for number, row in enumerate(rows):
        if "".join(row).strip():
            yield from repeat([], min(number, MAX_ROWS) - count)
            yield row
            if (count := number + 1) > MAX_ROWS:
                return


def _read_csv(name: str, data: bytes) -> list[list[str]]:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise LinlabError(f"{name} is neither CSV nor xlsx. Save it as CSV UTF-8, or as xlsx.")

    def reader(separator: str, strict: bool) -> Any:
        return csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
        )

    csv.field_size_limit(MAX_TABLE_MB << 20)  # Moodle puts a whole online text in one cell
    grid: list[list[str]] = []
    try:
        separator = max(",;\t|", key=lambda s: _header_of(list(islice(reader(s, False), _HEADER_WITHIN)))[0])
        grid.extend(_up_to_the_last(reader(separator, True)))
    except csv.Error as error:
        raise LinlabError(
            f"{name}, row {len(grid) + 1}: its quotes do not match ({error}). Mend them."
        ) from None
    return grid


def _read_xlsx(name: str, data: bytes) -> list[list[str]]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {s.title: _read_sheet(s) for s in book.worksheets if s.sheet_state == "visible"}
    except Exception:  # openpyxl lets out whatever its zip and XML readers raise
        raise LinlabError(f"{name} is not a readable xlsx file. Save it as xlsx or as CSV UTF-8.") from None
    tables = [title for title, grid in sheets.items() if _header_of(grid)[0] > 1]
    if len(tables) > 1:
        raise LinlabError(
            f"{name}: the sheets {tables[0]!r} and {tables[1]!r} both list students. "
            "Save each as its own file."
        )
    return max(sheets.values(), key=lambda grid: _header_of(grid)[0], default=[])


def _read_sheet(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs write a wrong size
    grid = list(_up_to_the_last([_as_shown(cell) for cell in row] for row in sheet.iter_rows()))
    width = max(map(len, grid), default=0)
    return [row + [""] * (width - len(row)) for row in grid]


def _as_shown(cell: Any) -> str:
    if isinstance(cell.value, int | float) and cell.value == int(cell.value):
        padded = re.fullmatch("0+", cell.number_format or "")  # how Excel shows an id's leading zeros
        return str(int(cell.value)).zfill(len(padded[0]) if padded else 0)
    return "" if cell.value is None else str(cell.value)


def as_text(cell: str | None) -> str:
    """So that no spreadsheet runs it as a formula."""
    return f"'{cell}" if cell and cell != "-" and _FORMULA.match(cell) else cell or ""


def as_number(value: float | None, places: int = 4) -> str:
    return "" if value is None else f"{value:.{places}f}".rstrip("0").removesuffix(".")


def read_number(text: str, marks: str = ".") -> float | None:
    """With a decimal point or comma. Before three digits, one not in `marks` could group thousands."""
    text = re.sub(r"[\s']|[.,](?=\d{3}[.,]\d)", "", text)
    found = re.fullmatch(r"\d+(?:([.,])(\d+))?(E[+-]?\d\d?)?", text, re.IGNORECASE)
    is_ambiguous = found and found[1] and found[1] not in marks and len(found[2]) == 3 and not found[3]
    return float(text.replace(",", ".")) if found and not is_ambiguous else None


def write_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """With the byte-order mark that Excel needs to show accents, and that Moodle and Canvas write too."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")
