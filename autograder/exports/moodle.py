"""What goes back to Moodle: the grades, and the zip of feedback files."""

import re
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.files import write_zip
from autograder.course.layout import Course
from autograder.exports.grades import Grades
from autograder.gradebook.receipts import load_histories
from autograder.gradebook.standing import Student
from autograder.inbox import moodle
from autograder.roster.directory import Directory
from autograder.roster.names import fold, is_anonymous, words
from autograder.roster.tables import Row, as_text, write_csv


def fill_worksheet(course: Course, grades: Grades, provisional: bool, warnings: list[str]) -> bytes | None:
    """Only the rows and columns that we set: Moodle would take the rest for changes. None with no row."""
    sheet = moodle.kept_worksheet(course, grades.assignment)
    if sheet is None:
        raise LinlabError(
            "Moodle takes grades only in its own worksheet. Download it, and run "
            f"`linlab collect {grades.assignment} ZIP --worksheet CSV`."
        )
    if not sheet.has("maximum"):
        raise LinlabError(
            f"In Moodle, {grades.assignment} is graded on a scale, and a scale takes no points. "
            "Export the plain CSV, or set its grade type to Point and collect again with a new worksheet."
        )
    rows, directory = moodle.participants(sheet), Directory(line.student for line in grades.lines.values())
    matched = moodle.match_rows(rows, directory, load_histories(course, grades.assignment))
    shares = grades.to_upload(provisional)
    columns = [c for role in ("participant", "grade", "graded at") if (c := sheet.column(role)) is not None]
    lines, locked = [], []
    for number, row in rows.items():
        if (student := matched.get(number, "")) not in shares:
            continue
        if fold(row["unlocked"]) in ("no", "nao"):
            locked.append(student)
            continue
        if shares[student] > 1:
            warnings.append(f"{student} gets Moodle's maximum, as it skips any grade above that.")
        grade = _spell(min(max(shares[student], 0), 1) * moodle.maximum(row), row)
        lines.append([grade if c == sheet.column("grade") else as_text(row.cells[c]) for c in columns])
    listed = {student for number, student in matched.items() if number in rows}
    unmatched = [
        row["participant"] for n, row in rows.items() if n not in matched and moodle.is_submitted(row)
    ]
    left_out = {
        "Moodle has locked their grades": locked,
        "no row of the worksheet is theirs": [student for student in shares if student not in listed],
        "nothing of theirs was collected": unmatched,
    }
    warnings += [f"Left out, as {why}: {', '.join(who)}." for why, who in left_out.items() if who]
    return write_csv([[sheet.header[c] for c in columns], *lines]) if lines else None


def _spell(grade: float, row: Row) -> str:
    """Moodle reads a number in its own language, whatever a spreadsheet did to the maximum."""
    marks, decimals = moodle.decimal_marks(row.table), re.search(r"[.,](\d*)$", row["maximum"])
    has_comma = marks == "," or ("," in marks and "," in row["maximum"])
    return f"{grade:.{max(2, len(decimals[1]) if decimals else 0)}f}".replace(".", "," if has_comma else ".")


def write_feedback_zip(
    course: Course, assignment: str, pages: dict[str, Path], students: dict[str, Student]
) -> tuple[Path | None, list[str]]:
    """The zip, unless nobody came through Moodle, and the students in it."""
    sheet, directory = moodle.kept_worksheet(course, assignment), Directory(students.values())
    rows, histories = moodle.participants(sheet) if sheet else {}, load_histories(course, assignment)
    # Without the worksheet, only a folder's name shows that its number is a student's and not a team's.
    sure = rows.keys() | {
        receipt.origin.participant
        for student, history in histories.items()
        for receipt in history.receipts
        if (name := receipt.origin.path.rpartition("/")[2].rpartition(f"_{receipt.origin.participant}_")[0])
        and (is_anonymous(name) or student in directory.by_name(name))
    }
    matched = moodle.match_rows(rows, directory, histories)
    numbers = {
        matched[n]: n for n in sorted(matched, key=rows.__contains__) if matched[n] in pages and n in sure
    }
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
