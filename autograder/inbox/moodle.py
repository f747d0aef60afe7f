"""Moodle's grading worksheet: whose each row is, and what it says."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import datetime

from autograder.core.errors import LinlabError
from autograder.gradebook.receipts import History
from autograder.inbox.arrival import Arrival
from autograder.inbox.dates import is_day_first, read_time
from autograder.roster.directory import Directory, the_one
from autograder.roster.names import fold, is_stand_in
from autograder.roster.tables import Row, Table, read_number

LANGUAGE_ADVICE = (
    "Linlab reads Moodle's worksheet in English, Portuguese and Spanish; "
    "for any other, switch your language in Moodle and download it again."
)
# The only date in a status is an extension's, after a colon, whatever the language.
_EXTENSION = re.compile(r":\s+((?:(?! - ).)*\b\d{4}\b(?:(?! - ).)*)")


def participants(sheet: Table) -> dict[str, Row]:
    """The rows, by the number that Moodle gives each student in this one assignment."""
    rows: dict[str, Row] = {}
    for row in sheet.rows:
        found = re.fullmatch(r"\D*(\d+)", row["participant"])
        if not found:
            raise row.error(
                f"{row['participant']!r} is not like 'Participant 4821'. Download the worksheet again"
            )
        if rows.setdefault(found[1], row) is not row:
            raise row.error(
                f"participant {found[1]} is in row {rows[found[1]].number} too. Delete one of them"
            )
    return rows


def match_rows(
    rows: dict[str, Row], directory: Directory, histories: dict[str, History], others: Collection[str] = ()
) -> dict[str, str]:
    """The student of each participant: by an earlier hand-in, else by id or e-mail, else by name.

    `others` are the keys of the other sections' worksheets, whose numbers say nothing here.
    """
    by_id = {number: _by_id(row, directory) for number, row in rows.items()}
    # Where several students hold one account's work, a real id wins, then the worksheet, then the latest.
    held = sorted(
        (not is_stand_in(s), s == the_one(by_id.get(number, [])), receipt is history.receipts[-1], s, number)
        for s, history in histories.items()
        for receipt in history.receipts
        if (number := receipt.origin.participant) and receipt.origin.sheet not in others
    )
    matched = {number: student for *_, student, number in held}
    by_name = {n: [*by_id[n], directory.by_name(row["full name"])] for n, row in rows.items()}
    for clues in (by_id, by_name):
        found = {number: the_one(clues[number]) for number in rows if number not in matched}
        claims = Counter(
            [*found.values(), *(student for number, student in matched.items() if number in rows)]
        )
        matched |= {number: student for number, student in found.items() if student and claims[student] == 1}
    # The unnamed members of a team have no hand-in of their own.
    return {n: f"participant-{n}" for n in rows if f"participant-{n}" in directory.students} | matched


def _by_id(row: Row, directory: Directory) -> list[set[str]]:
    return [directory.by_id(row["number"]), directory.by_id(row["login"]), directory.by_email(row["email"])]


def contradictions(rows: dict[str, Row], directory: Directory, arrivals: list[Arrival]) -> list[str]:
    """An earlier match may have rested on a name, or on what a student typed."""
    return [
        f"{row['participant']} is {student} in the worksheet, but was collected as {arrival.student}. "
        "If that is wrong, collect again with --assign."
        for arrival in arrivals
        if (row := rows.get(arrival.origin.participant))
        and (student := the_one(_by_id(row, directory)))
        and student != arrival.student
    ]


def is_draft(row: Row) -> bool:
    return fold(row["status"]).startswith(("draft", "rascunho", "borrador"))


def is_submitted(row: Row) -> bool:
    return fold(row["status"]).startswith(("submitted", "enviado", "submetido"))


def check_worksheet(sheet: Table) -> None:
    out_of = "scale" if sheet.has("scale") else "maximum"
    for role, label in {"grade": "Grade", out_of: "Maximum grade"}.items():
        if sheet.column(role) is None:
            raise LinlabError(f"{sheet.name} has no column {label!r}. {LANGUAGE_ADVICE}")
    for row in sheet.rows if sheet.has("maximum") else ():
        maximum(row)
    deadlines(sheet)


def decimal_marks(sheet: Table) -> str:
    """Those of the worksheet's language. Spanish has either, by country."""
    return {"nota": ",", "calificacion": ",."}.get(fold(sheet.header[sheet.column("grade") or 0]), ".")


def maximum(row: Row) -> float:
    if most := read_number(row["maximum"], decimal_marks(row.table)):
        return most
    raise row.error(
        f"the maximum grade {row['maximum']!r} is not clearly a number. Write it as 10.00 or 10,00"
    )


def hand_in_times(sheet: Table) -> dict[int, datetime | None]:
    """By the number of the row."""
    return _read_times(sheet, [row["handed in"] for row in sheet.rows])


def deadlines(sheet: Table) -> dict[int, datetime | None]:
    """By the number of the row. An extension outranks the due date, which an override may have changed."""
    extensions = (_EXTENSION.search(row["status"]) for row in sheet.rows)
    texts = [found[1] if found else row["due"] for row, found in zip(sheet.rows, extensions, strict=True)]
    return _read_times(sheet, texts)


def _read_times(sheet: Table, texts: list[str]) -> dict[int, datetime | None]:
    day_first = is_day_first(
        row[role] for row in sheet.rows for role in ("handed in", "due", "graded at", "status")
    )
    times = {}
    for row, text in zip(sheet.rows, texts, strict=True):
        try:
            times[row.number] = None if text in ("", "-", "–") else read_time(text, day_first)
        except ValueError as error:
            raise row.error(f"{text!r} cannot be used, as {error}. Write it as 2026-03-10 23:59") from None
    return times
