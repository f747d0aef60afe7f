"""Grades for Canvas's gradebook import."""

import re
from dataclasses import dataclass

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.exports.grades import Grades
from autograder.roster.canvas import kept_rows
from autograder.roster.names import fold, words
from autograder.roster.tables import Table, as_number, as_text, read_number, write_csv

_ASSIGNMENT_COLUMN = re.compile(r"(.+) \(\d+\)")


@dataclass(frozen=True)
class Column:
    title: str
    maximum: float
    index: int | None = None  # in the kept gradebook


def fill_gradebook(course: Course, grades: Grades, provisional: bool, warnings: list[str]) -> bytes | None:
    """One column and no blank, which Canvas would take for an order to erase. None with no row."""
    advice = "Export the gradebook from Canvas, and run `linlab roster` on it."
    if not any(line.student.lms_user_id for line in grades.lines.values()):
        raise LinlabError(f"No student has a Canvas id. {advice}")
    rows = kept_rows(course)
    column = _column_for(grades, next((row.table for row in rows.values()), None), warnings)
    points = {
        name: as_number(share * column.maximum, 2) for name, share in grades.to_upload(provisional).items()
    }
    own_rows = {name: rows.get(grades.lines[name].student.lms_user_id or "?") for name in points}
    excused = [
        name
        for name, row in own_rows.items()
        if row and column.index and fold(row.cells[column.index]) in ("ex", "excused")
    ]
    for name in excused:
        del points[name]
    lines, strangers, uneven = [], [], {}
    for name, grade in points.items():
        student, team, row = grades.lines[name].student, grades.lines[name].team, own_rows[name]
        if team and any(points.get(member) != grade for member in team.members):
            uneven[team] = ", ".join(f"{member} {points.get(member, 'none')}" for member in team.members)
        elif not student.lms_user_id:
            strangers.append(name)
        else:
            full_name = ", ".join(filter(None, [student.last_name, student.first_name])) or name
            about = [row["number"], row["login"], row["section"]] if row else ["", "", ""]
            who = map(as_text, [full_name, student.lms_user_id, *about])
            lines.append([*who, grade])
    warnings += [
        f"Left out, as one row grades a whole group in Canvas and their grades differ: "
        f"{team.name or 'a team'} ({listed}). Enter these in Canvas by hand."
        for team, listed in uneven.items()
    ]
    if strangers:
        warnings.append(f"Left out, as they have no Canvas id: {', '.join(strangers)}. {advice}")
    if excused:
        warnings.append(f"Left out, as Canvas excuses them from {grades.assignment}: {', '.join(excused)}.")
    head = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(column.title)],
        ["    Points Possible", "", "", "", "", as_number(column.maximum)],
    ]
    return write_csv(head + lines) if lines else None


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
    possible = [row.cells[fits[0]] for row in table.rows if words(row.cells[0]) == ["points", "possible"]]
    return Column(title, read_number("".join(possible).strip()) or grades.max_points, fits[0])
