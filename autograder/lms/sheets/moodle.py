"""Moodle's grading worksheet, and the zip that it takes feedback files from."""

import re
from collections import Counter
from pathlib import Path

from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.files import write_file
from autograder.gradebook.standing import Student
from autograder.lms.directory import Directory, the_one
from autograder.lms.grades import Grades
from autograder.lms.inbox.arrival import Arrival
from autograder.lms.inbox.receipts import History, load_histories
from autograder.lms.names import fold, is_stand_in, words
from autograder.lms.sheets.tables import Row, Table, as_text, read_number, read_table, write_csv
from autograder.lms.zips import write_zip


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


def match_rows(rows: dict[str, Row], directory: Directory, histories: dict[str, History]) -> dict[str, str]:
    """The student of each participant: by an earlier hand-in, else by id or e-mail, else by name."""
    by_id = {number: _by_id(row, directory) for number, row in rows.items()}
    # Where several students hold one account's work, a real id wins, then the worksheet, then the latest.
    held = sorted(
        (not is_stand_in(s), s == the_one(by_id.get(number, [])), receipt is history.receipts[-1], s, number)
        for s, history in histories.items()
        for receipt in history.receipts
        if (number := receipt.origin.participant)
    )
    matched = {number: student for *_, student, number in held}
    by_name = {n: [*by_id[n], directory.by_name(row["full name"])] for n, row in rows.items()}
    for clues in (by_id, by_name):
        found = {number: the_one(clues[number]) for number in rows if number not in matched}
        claims = Counter(
            [*found.values(), *(student for number, student in matched.items() if number in rows)]
        )
        matched |= {number: student for number, student in found.items() if student and claims[student] == 1}
    return matched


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
    return fold(row["status"]).startswith(("draft", "rascunho"))


def is_submitted(row: Row) -> bool:
    return fold(row["status"]).startswith(("submitted", "enviado", "submetido"))


def _kept(course: Course, assignment: str) -> Path:
    return course.received / f"{assignment}-worksheet.csv"


def keep_worksheet(course: Course, assignment: str, sheet: Table) -> None:
    write_file(_kept(course, assignment), sheet.as_csv())


def kept_worksheet(course: Course, assignment: str) -> Table | None:
    return read_table(_kept(course, assignment)) if _kept(course, assignment).exists() else None


def check_worksheet(sheet: Table) -> None:
    for role, label in {"grade": "Grade", "maximum": "Maximum grade"}.items():
        if sheet.column(role) is None:
            raise LinlabError(f"{sheet.name} has no column {label!r}. Download the grading worksheet again.")
    for row in sheet.rows:
        _maximum(row)


def _maximum(row: Row) -> float:
    if maximum := read_number(row["maximum"]):
        return maximum
    raise row.error(
        f"the maximum grade {row['maximum']!r} is not clearly a number. Write it as 10.00 or 10,00"
    )


def fill_worksheet(course: Course, grades: Grades, warnings: list[str]) -> bytes:
    """Moodle's import wants its own headers, and erases a comment that comes back blank."""
    sheet = kept_worksheet(course, grades.assignment)
    if sheet is None:
        raise LinlabError(
            "Moodle takes grades only in its own worksheet. Download it, and run "
            f"`linlab collect {grades.assignment} ZIP --worksheet CSV`."
        )
    check_worksheet(sheet)
    rows, directory = participants(sheet), Directory(line.student for line in grades.lines.values())
    matched = match_rows(rows, directory, load_histories(course, grades.assignment))
    lines = [sheet.header]
    for number, row in rows.items():
        cells = [cell if i == sheet.column("comment") else as_text(cell) for i, cell in enumerate(row.cells)]
        line = grades.lines.get(matched.get(number, ""))
        if line and line.state != "missing":
            score = grades.scaled(line.student.id, _maximum(row))
            if score is not None and score > _maximum(row):
                warnings.append(f"{line.student.id} gets Moodle's maximum, as it skips any grade above that.")
            cells[sheet.column("grade") or 0] = (
                "" if score is None else _spell(min(score, _maximum(row)), row)
            )
        lines.append(cells)
    listed = {student for number, student in matched.items() if number in rows}
    if strangers := [s for s, line in grades.lines.items() if line.score is not None and s not in listed]:
        warnings.append(f"Left out, as no row of the worksheet is theirs: {', '.join(strangers)}.")
    if unmatched := [row["participant"] for n, row in rows.items() if n not in matched and is_submitted(row)]:
        warnings.append(f"Not filled in, as nothing of theirs was collected: {', '.join(unmatched)}.")
    return write_csv(lines)


def _spell(grade: float, row: Row) -> str:
    """Moodle reads a number in its own language, whatever a spreadsheet did to the maximum."""
    is_portuguese = "nota" in map(fold, row.table.header)
    return f"{grade:.2f}".replace(".", "," if is_portuguese else ".")


def write_feedback_zip(
    course: Course, assignment: str, pages: dict[str, Path], students: dict[str, Student]
) -> tuple[Path | None, list[str]]:
    """The zip, unless nobody came through Moodle, and the students in it."""
    sheet = kept_worksheet(course, assignment)
    rows = participants(sheet) if sheet else {}
    matched = match_rows(rows, Directory(students.values()), load_histories(course, assignment))
    numbers = {matched[n]: n for n in sorted(matched, key=rows.__contains__) if matched[n] in pages}
    if not numbers:
        return None, []
    # Only the number counts, and an underscore in the name would hide it.
    names = {s: "-".join(words(students.get(s, Student(s)).name))[:60] or "student" for s in numbers}
    path = course.outbox / f"{assignment}-feedback-moodle.zip"
    write_zip(
        path,
        (
            (f"{names[student]}_{number}_assignsubmission_file_/feedback.html", pages[student].read_bytes())
            for student, number in sorted(numbers.items())
        ),
    )
    return path, list(numbers)
