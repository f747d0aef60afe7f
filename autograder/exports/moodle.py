"""What goes back to Moodle: the grades, and the zip of feedback files."""

import re
from collections import Counter
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.files import as_file_name, write_zip
from autograder.course.layout import Course
from autograder.exports.grades import Grades
from autograder.exports.uploads import with_the_others
from autograder.gradebook.receipts import History, load_histories
from autograder.gradebook.sections import load_sections
from autograder.gradebook.standing import Student
from autograder.inbox import moodle
from autograder.inbox.kept import Matched, match_worksheets
from autograder.roster.directory import Directory
from autograder.roster.names import fold, is_anonymous, words
from autograder.roster.tables import Row, as_text, write_csv


def fill_worksheets(
    course: Course, grades: Grades, provisional: bool, warnings: list[str]
) -> dict[str, bytes]:
    """An upload for each worksheet that has a grade to send, by the start of its file's name."""
    directory = Directory(line.student for line in grades.lines.values())
    sheets = _by_section(course, grades.assignment, directory, load_histories(course, grades.assignment))
    if not sheets:
        raise LinlabError(
            "Moodle takes grades only in its own worksheet. Download it, and run "
            f"`linlab collect {grades.assignment} ZIP --worksheet CSV`."
        )
    if not all(sheet.has("maximum") for sheet, _, _ in sheets.values()):
        raise LinlabError(
            f"In Moodle, {grades.assignment} is graded on a scale, and a scale takes no points. "
            "Export the plain CSV, or set its grade type to Point and collect again with a new worksheet."
        )
    shares = grades.to_upload(provisional)
    files = {name: _fill(matched, shares, warnings) for name, matched in sheets.items()}
    listed = {student for matched in sheets.values() for student in matched.students.values()}
    if unlisted := [student for student in shares if student not in listed]:
        warnings.append(f"Left out, as no row of the worksheet is theirs: {', '.join(unlisted)}.")
    return {name: content for name, content in files.items() if content}


def _by_section(
    course: Course, assignment: str, directory: Directory, histories: dict[str, History]
) -> dict[str, Matched]:
    """A worksheet is named after the section of most of its students. One who moved is only in theirs."""
    sheets, sections = match_worksheets(course, assignment, directory, histories), load_sections(course)
    counts = [Counter(sections.get(s, "") for s in matched.students.values()) for matched in sheets]
    names = [max(sorted(count), key=count.__getitem__, default="") for count in counts]
    at_home = {
        s
        for name, m in zip(names, sheets, strict=True)
        for s in m.students.values()
        if sections.get(s) == name
    }
    endings, found = [as_file_name(name) for name in names], {}
    for name, ending, (sheet, rows, students) in zip(names, endings, sheets, strict=True):
        moved = {n for n, student in students.items() if student in at_home and sections[student] != name}
        is_clear = ending and [other.casefold() for other in endings].count(ending.casefold()) == 1
        ending += "" if is_clear else f"{'-' * bool(ending)}from-participant-{min(rows, key=int)}"
        while f"{assignment}-{ending}" in found:
            ending += "-again"
        found[f"{assignment}-{ending}" if sheets[1:] else assignment] = Matched(
            sheet,
            {n: row for n, row in rows.items() if n not in moved},
            {n: student for n, student in students.items() if n not in moved},
        )
    return dict(sorted(found.items()))


def _fill(matched: Matched, shares: dict[str, float], warnings: list[str]) -> bytes | None:
    """Only the rows and columns that we set: Moodle would take the rest for changes. None with no row."""
    sheet, rows, students = matched
    columns = [c for role in ("participant", "grade", "graded at") if (c := sheet.column(role)) is not None]
    lines, locked = [], []
    for number, row in rows.items():
        if (student := students.get(number, "")) not in shares:
            continue
        if fold(row["unlocked"]) in ("no", "nao"):
            locked.append(student)
            continue
        if shares[student] > 1:
            warnings.append(f"{student} gets Moodle's maximum, as it skips any grade above that.")
        grade = _spell(min(max(shares[student], 0), 1) * moodle.maximum(row), row)
        lines.append([grade if c == sheet.column("grade") else as_text(row.cells[c]) for c in columns])
    unmatched = [
        row["participant"] for n, row in rows.items() if n not in students and moodle.is_submitted(row)
    ]
    left_out = {"Moodle has locked their grades": locked, "nothing of theirs was collected": unmatched}
    warnings += [f"Left out, as {why}: {', '.join(who)}." for why, who in left_out.items() if who]
    return write_csv([[sheet.header[c] for c in columns], *lines]) if lines else None


def _spell(grade: float, row: Row) -> str:
    """Moodle reads a number in its own language, whatever a spreadsheet did to the maximum."""
    marks, decimals = moodle.decimal_marks(row.table), re.search(r"[.,](\d*)$", row["maximum"])
    has_comma = marks == "," or ("," in marks and "," in row["maximum"])
    return f"{grade:.{max(2, len(decimals[1]) if decimals else 0)}f}".replace(".", "," if has_comma else ".")


def write_feedback_zips(
    course: Course, assignment: str, pages: dict[str, Path], students: dict[str, Student], for_some: bool
) -> dict[Path, list[str]]:
    """A zip for each assignment in Moodle, with the students in it. One `for_some` keeps the others."""
    directory, histories = Directory(students.values()), load_histories(course, assignment)
    sheets = {name: m.students for name, m in _by_section(course, assignment, directory, histories).items()}
    listed = {student for own in sheets.values() for student in own.values()}
    # Without the worksheet, only a folder's name shows that its number is a student's and not a team's.
    sure = {
        receipt.origin.participant
        for student, history in histories.items()
        for receipt in history.receipts
        if (name := receipt.origin.path.rpartition("/")[2].rpartition(f"_{receipt.origin.participant}_")[0])
        and (is_anonymous(name) or student in directory.by_name(name))
    }
    matched = moodle.match_rows({}, directory, histories)
    unlisted = {
        number: student for number, student in matched.items() if number in sure and student not in listed
    }
    sheets[assignment] = unlisted | sheets.get(assignment, {})
    zips = {}
    for name, own in sheets.items():
        path = course.outbox / f"{name}-feedback-moodle.zip"
        if numbers := {student: number for number, student in own.items() if student in pages}:
            # Only the number counts, and an underscore in the name would hide it.
            names = {s: "-".join(words(students.get(s, Student(s)).name))[:60] or "student" for s in numbers}
            files = (
                (f"{names[s]}_{number}_assignsubmission_file_/feedback.html", pages[s].read_bytes())
                for s, number in sorted(numbers.items())
            )
            write_zip(path, with_the_others(files, path) if for_some else files)
            zips[path] = list(numbers)
        elif sheets.keys() != {name} and not for_some:  # an earlier one would pass for today's
            path.unlink(missing_ok=True)
    return zips
