"""`linlab roster`: adding and updating students from a spreadsheet."""

import re
import sqlite3
from collections import Counter
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.gradebook.roster import store_students
from autograder.gradebook.sections import load_sections, store_sections
from autograder.gradebook.standing import Student, students
from autograder.roster import canvas
from autograder.roster.directory import Directory, the_one
from autograder.roster.names import ID_RULE, fold, is_stand_in, is_student_id
from autograder.roster.stand_ins import hand_over
from autograder.roster.tables import Row, Table, read_table

_SUFFIXES = {"jr", "sr", "junior", "filho", "neto", "ii", "iii", "iv"}
_SCIENTIFIC = re.compile(r"\d[.,]\d+E\+?\d+|\dE\+\d+", re.IGNORECASE)


@dataclass
class RosterChanges:
    added: list[Student] = field(default_factory=list)
    updated: dict[str, str] = field(default_factory=dict)  # what changed, by id
    unchanged: int = 0
    absent: list[str] = field(default_factory=list)  # known, but not in this file
    notes: list[str] = field(default_factory=list)


def import_roster(course: Course, path: Path) -> RosterChanges:
    table, changes = read_table(path), RosterChanges()
    listed = read_students(table, changes.notes)
    in_file = [row["section"] for row in _students_rows(table)]
    with connect(course) as db:
        known = Directory(students(db).values())
        to_store, seen, sections, moves = [], set(), load_sections(course), {}
        for new, old, section in zip(listed, _as_known(listed, known), in_file, strict=True):
            merged = _merge(old, new) if old else new
            seen.add(merged.id)
            if old and old.id != new.id:
                changes.notes.append(f"{new.id} is already known as {old.id}, and keeps that id.")
            if section and section != sections.get(merged.id):
                moves[merged.id] = section
            elif merged == old:
                changes.unchanged += 1
                continue
            to_store.append(merged)
            if old:
                changes.updated[old.id] = _differences(old, merged, sections.get(old.id), moves.get(old.id))
            else:
                changes.added.append(new)
        store_students(db, to_store)
        store_sections(course, moves)
        changes.notes += _settle_stand_ins(course, db)
    if canvas.is_gradebook(table):
        canvas.keep_gradebook(course, table)
    changes.absent = sorted(s for s in known.students.keys() - seen if not is_stand_in(s))
    return changes


def _settle_stand_ins(course: Course, db: sqlite3.Connection) -> list[str]:
    """A Canvas id settles whose the work is. Anything less is for `collect` to weigh."""
    directory, notes, left = Directory(students(db).values()), [], ""
    for stand_in in sorted(filter(is_stand_in, {folder.name for folder in course.received.glob("*/*/")})):
        if student := the_one([directory.by_canvas_id(stand_in.removeprefix("canvas-"))]):
            notes += hand_over(course, db, stand_in, student)
        else:
            left = left or stand_in
    if left:
        notes.append(f"Some work is under ids such as {left}. To pass it to its students, collect again.")
    return notes


def _students_rows(table: Table) -> list[Row]:
    return list(filter(canvas.is_student, table.rows)) if canvas.is_gradebook(table) else table.rows


def read_students(table: Table, notes: list[str]) -> list[Student]:
    is_canvas = canvas.is_gradebook(table)
    if not table.has("id", "number", "login", "email"):
        raise LinlabError(
            f"{table.name} has no column of ids or e-mail addresses among {', '.join(table.header)}. "
            "Call the column of ids 'id'."
        )
    if (
        not is_canvas
        and (one := table.column("id")) is not None
        and (other := table.column("number")) is not None
    ):
        raise table.ambiguous(one, other, "id")
    rows = _students_rows(table)
    if not rows:
        raise LinlabError(f"{table.name} lists no student under its header. Check the file.")
    mailboxes = Counter(row["email"].lower().partition("@")[0] for row in rows)
    listed: list[Student] = []
    first_seen: dict[tuple[str, str], int] = {}
    for row in rows:
        student = _read_student(row, is_canvas, mailboxes)
        for kind, key in {"id": student.id, "Canvas id": student.lms_user_id}.items():
            # To macOS, ids that differ only in letter case are one folder.
            if key and (first := first_seen.setdefault((kind, key.casefold()), row.number)) != row.number:
                raise row.error(f"the {kind} {key} is in row {first} too. Mend or delete one of them")
        listed.append(student)
    if made := sum(not (row["id"] or row["number"] or row["login"]) for row in rows):
        notes.append(f"{made} of the ids were made from e-mail addresses, as the file gives no other.")
    return listed


def _read_student(row: Row, is_canvas: bool, mailboxes: Counter[str]) -> Student:
    email = row["email"].lower()
    if email and not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise row.error(
            f"{row['email']!r} is not an e-mail address. Mend it, or check that the columns line up"
        )
    mailbox = email.partition("@")[0]
    ids = [row["number"], row["login"], row["id"]] if is_canvas else [row["id"], row["number"], row["login"]]
    student = next(filter(None, ids), mailbox if mailboxes[mailbox] == 1 else email)
    first, last = _read_name(row, is_canvas)
    if not student:
        raise row.error("it has no id and no e-mail address. Add one, or delete the row if it is no student")
    if row.table.has("first", "last", "name", "full name") and not (first or last or email):
        raise row.error(f"{student!r} has no name. Add it, or delete the row if it is no student")
    if _SCIENTIFIC.fullmatch(student):
        raise row.error(
            f"a spreadsheet has rounded the id to {student}. Export the file again, with ids as text"
        )
    if not is_student_id(student):
        raise row.error(f"{student!r} cannot be an id: {ID_RULE}")
    canvas_id = row["id"] if is_canvas else row["canvas id"]
    return Student(student, first or None, last or None, email or None, canvas_id or None)


def _read_name(row: Row, is_canvas: bool) -> tuple[str, str]:
    if row["first"] or (row["last"] and not row["full name"]):
        return row["first"] or row["name"], row["last"]
    whole = row["full name"] or row["name"]
    last, comma, first = whole.rpartition(",")
    if comma and (is_canvas or fold(first) not in _SUFFIXES):
        return first.strip(), last.strip()
    first, _, last = whole.partition(" ")
    return first, last


def _as_known(listed: list[Student], known: Directory) -> list[Student | None]:
    """Another file may know a student by another id, and must not enrol them twice."""
    found = [known.students.get(student.id) for student in listed]
    taken = {student.id for student in found if student}
    for index, new in enumerate(listed):
        if found[index] is None:
            # Excel drops leading zeros, but 7 and 007 can be two people.
            same_id = {
                other
                for other in known.by_id(new.id)
                if other.casefold() == new.id.casefold() or other in known.by_name(new.name)
            }
            clues = [same_id, known.by_canvas_id(new.lms_user_id or ""), known.by_email(new.email or "")]
            if old := the_one(clue - taken for clue in clues):
                found[index] = known.students[old]
                taken.add(old)
    return found


def _merge(old: Student, new: Student) -> Student:
    """An empty cell erases nothing, and nor does a name that is only split in another place."""
    merged = replace(old, email=new.email or old.email, lms_user_id=new.lms_user_id or old.lms_user_id)
    if (new.first_name or new.last_name) and new.name != old.name:
        return replace(merged, first_name=new.first_name, last_name=new.last_name)
    return merged


def _differences(old: Student, new: Student, left: str | None, joined: str | None) -> str:
    pairs = {item.name: (getattr(old, item.name), getattr(new, item.name)) for item in fields(Student)}
    pairs["section"] = left, joined or left
    return "; ".join(
        f"{name.replace('lms_user', 'Canvas').replace('_', ' ')}: {before or '(none)'} -> {after or '(none)'}"
        for name, (before, after) in pairs.items()
        if before != after
    )
