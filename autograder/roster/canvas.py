"""Canvas's gradebook, read as a roster and kept for the upload."""

from pathlib import Path

from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.roster.names import words
from autograder.roster.tables import Row, Table, read_table

_TEST_STUDENT = {
    "student test",
    "aluno teste",
    "aluno testar",
    "aluno de teste",
    "de estudante teste",
    "estudante teste",
}


def is_gradebook(table: Table) -> bool:
    """There, ID is Canvas's own number, and the student's id is the SIS User ID."""
    starts = [label.casefold() for label in table.header[:3]]
    shaped = starts[:2] == ["student", "id"] or starts == ["lastname", "firstname", "id"]
    return table.has("id") and (
        (shaped and table.has("section")) or any(label.upper().startswith("SIS ") for label in table.header)
    )


def is_student(row: Row) -> bool:
    name = " ".join(sorted(words(f"{row['name']} {row['first']} {row['last']}")))
    if name in _TEST_STUDENT and not row["number"]:
        return False
    return bool(row["id"] or row["number"] or row["login"] or name not in ("", "points possible"))


def _kept(course: Course) -> Path:
    return course.received / "canvas-gradebook.csv"


def keep_gradebook(course: Course, table: Table) -> None:
    write_file(_kept(course), table.as_csv())


def kept_rows(course: Course) -> dict[str, Row]:
    """Of the gradebook that was last imported, by Canvas id."""
    return {row["id"]: row for row in read_table(_kept(course)).rows} if _kept(course).exists() else {}
