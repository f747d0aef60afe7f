"""Canvas's gradebook, read as a roster and written for its import."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.files import write_file
from autograder.lms.grades import Grades
from autograder.lms.names import words
from autograder.lms.sheets.tables import Row, Table, as_number, as_text, read_number, read_table, write_csv

_ASSIGNMENT_COLUMN = re.compile(r"(.+) \(\d+\)")
_TEST_STUDENT = {
    "student test",
    "aluno teste",
    "aluno testar",
    "aluno de teste",
    "de estudante teste",
    "estudante teste",
}


@dataclass(frozen=True)
class Column:
    title: str
    maximum: float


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


def fill_gradebook(course: Course, all_grades: list[Grades], warnings: list[str]) -> bytes:
    """Only the columns that Linlab grades, so that importing it touches no other."""
    if not all_grades:
        raise LinlabError(
            "Nothing has been handed in, so there is no grade for Canvas. Collect and grade first."
        )
    table = read_table(_kept(course)) if _kept(course).exists() else None
    rows = {row["id"]: row for row in table.rows} if table else {}
    columns = [_column_for(grades, table, warnings) for grades in all_grades]
    lines = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *(as_text(c.title) for c in columns)],
        ["    Points Possible", "", "", "", "", *(as_number(column.maximum) for column in columns)],
    ]
    everyone = {line.student.id: line.student for grades in all_grades for line in grades.lines.values()}
    for student in everyone.values():
        if student.lms_user_id:
            row = rows.get(student.lms_user_id)
            name = ", ".join(filter(None, [student.last_name, student.first_name])) or student.id
            about = [row["number"], row["login"], row["section"]] if row else ["", "", ""]
            scores = [g.scaled(student.id, c.maximum) for g, c in zip(all_grades, columns, strict=True)]
            lines.append(
                [*map(as_text, [name, student.lms_user_id, *about]), *(as_number(s, 2) for s in scores)]
            )
    advice = "Export the gradebook from Canvas, and run `linlab roster` on it."
    if len(lines) == 2:
        raise LinlabError(f"No student has a Canvas id. {advice}")
    if strangers := [student.id for student in everyone.values() if not student.lms_user_id]:
        warnings.append(f"Left out, as they have no Canvas id: {', '.join(strangers)}. {advice}")
    return write_csv(lines)


def _column_for(grades: Grades, table: Table | None, warnings: list[str]) -> Column:
    titles = {
        index: " ".join(words(found[1]))
        for index, label in enumerate(table.header if table else [])
        if (found := _ASSIGNMENT_COLUMN.fullmatch(label))
    }
    name = " ".join(words(grades.assignment))
    fits = [i for i, title in titles.items() if title == name]
    fits = fits or [i for i, title in titles.items() if f" {name} " in f" {title} "]
    if not (table and fits):
        warnings.append(
            f"Canvas will offer to create {grades.assignment}, as no column of its gradebook has that name."
        )
        return Column(grades.assignment, grades.max_points)
    if len(fits) > 1:
        raise LinlabError(
            f"Canvas's {table.header[fits[0]]!r} and {table.header[fits[1]]!r} could both be "
            f"{grades.assignment}. Delete the wrong column from its file, and run `linlab roster` on that."
        )
    title = table.header[fits[0]]
    if titles[fits[0]] != name:
        warnings.append(f"The grades of {grades.assignment} go in Canvas's column {title!r}.")
    # The import sets the maximum, so Canvas's own is kept and the grades are scaled to it.
    possible = [row.cells[fits[0]] for row in table.rows if words(row.cells[0]) == ["points", "possible"]]
    return Column(title, read_number("".join(possible).strip()) or grades.max_points)
