"""Keeping the gradebook's record of an assignment equal to its notebooks, even after hand-ins exist."""

import json
import sqlite3

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.course.master import Json, notebooks_in, tags, text_of
from autograder.gradebook.database import back_up, row_id, transaction
from autograder.gradebook.due_dates import show_due_dates
from autograder.gradebook.set_aside import bring_back, reweight, set_aside
from autograder.gradebook.shared_marks import memberships, unshared

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
_FLAGS = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}


def cell_order(course: Course, name: str) -> dict[str, int]:
    """The place of each cell, named as in a result. The gradebook knows only which was recorded first."""
    notebooks = notebooks_in(course.released(name))
    names = [
        f"{notebook}/{grade_id}" if len(notebooks) > 1 else grade_id
        for notebook, content in notebooks.items()
        for cell in content["cells"]
        if (grade_id := tags(cell).get("grade_id"))
    ]
    return {name: place for place, name in enumerate(names)}


def record_assignment(course: Course, db: sqlite3.Connection, name: str) -> None:
    """Record the released notebooks. A cell keeps its marks for as long as it keeps its id."""
    notebooks = notebooks_in(course.released(name))
    if not notebooks:
        raise LinlabError(f"{name} has not been built. Run `linlab build {name}`.")
    wanted = {
        (notebook, tags(cell)["grade_id"], kind)
        for notebook, content in notebooks.items()
        for cell in content["cells"]
        for kind, flag in _FLAGS.items()
        if tags(cell).get(flag)
    }
    rows = db.execute("SELECT notebook, label, type, id FROM cells WHERE assignment = ?", (name,))
    gone = [row[3] for row in rows if row[:3] not in wanted]
    used = "SELECT 1 FROM grade WHERE cell_id = ?1 UNION ALL SELECT 1 FROM comment WHERE cell_id = ?1"
    if any(db.execute(used, (cell,)).fetchone() for cell in gone):
        back_up(course, db)
    with transaction(db):
        for cell in gone:
            set_aside(db, cell)
            for table in ("grade", "comment"):
                db.execute(f"DELETE FROM {table} WHERE cell_id = ?", (cell,))
            for table in (*_TABLES.values(), "base_cell"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", (cell,))
        _put(db, "course", {"id": course.settings.course_id}, {})
        assignment = _put(db, "assignment", {"name": name}, {"course_id": course.settings.course_id})
        before = worths(db, name)
        for notebook, content in notebooks.items():
            _record_notebook(db, assignment, notebook, content, before)
        stored = dict(db.execute("SELECT name, id FROM notebook WHERE assignment_id = ?", (assignment,)))
        for old in (stored[notebook] for notebook in stored.keys() - notebooks.keys()):
            for table in ("source_cell", "submitted_notebook"):
                db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", (old,))
            db.execute("DELETE FROM notebook WHERE id = ?", (old,))
        add_missing_rows(db, assignment)
        if changed := worths(db, name).items() - before.items():
            with unshared(db, name, memberships(db, name)):
                for cell, _ in changed:
                    bring_back(db, cell, is_new=cell not in before)
    show_due_dates(course, db)


def worths(db: sqlite3.Connection, assignment: str) -> dict[str, float]:
    """By the id of each cell. One that takes only a comment is worth 0."""
    return dict(db.execute("SELECT id, coalesce(worth, 0) FROM cells WHERE assignment = ?", (assignment,)))


def _record_notebook(
    db: sqlite3.Connection, assignment: str, name: str, content: Json, worth_before: dict[str, float]
) -> None:
    kernel = json.dumps(content["metadata"].get("kernelspec", {}), sort_keys=True)
    notebook = _put(db, "notebook", {"assignment_id": assignment, "name": name}, {"kernelspec": kernel})
    sources = []
    for cell in content["cells"]:
        if "grade_id" not in (own := tags(cell)):
            continue
        key, points = {"notebook_id": notebook, "name": own["grade_id"]}, own.get("points", 0)
        for kind in (kind for kind, flag in _FLAGS.items() if own.get(flag)):
            scored = {} if kind == "SolutionCell" else {"max_score": points, "cell_type": cell["cell_type"]}
            cell_id = _put(db, "base_cell", key | {"type": kind}, {})
            if scored and worth_before.get(cell_id, points) != points:
                reweight(db, cell_id, points)
            _put(db, _TABLES[kind], {"id": cell_id}, scored)
        locked = not own.get("solution") and bool(own.get("grade") or own.get("locked"))
        source = {"cell_type": cell["cell_type"], "locked": locked, "source": text_of(cell)}
        sources.append(_put(db, "source_cell", key, source | {"checksum": own.get("checksum")}))
    db.execute(
        "DELETE FROM source_cell WHERE notebook_id = ? AND id NOT IN (SELECT value FROM json_each(?))",
        (notebook, json.dumps(sources)),
    )


def _put(db: sqlite3.Connection, table: str, key: dict[str, str], values: Json) -> str:
    """Insert or update a row, touching the file only if it differs, and return its id."""
    where = " AND ".join(f"{column} = ?" for column in key)
    query = f"SELECT {', '.join(['id', *values])} FROM {table} WHERE {where}"
    row = db.execute(query, [*key.values()]).fetchone()
    if row is None:
        new = {"id": row_id(table, *key.values())} | key | values
        db.execute(
            f"INSERT INTO {table} ({', '.join(new)}) VALUES ({', '.join('?' * len(new))})", [*new.values()]
        )
        return str(new["id"])
    if row[1:] != tuple(values.values()):
        changes = ", ".join(f"{column} = ?" for column in values)
        db.execute(f"UPDATE {table} SET {changes} WHERE id = ?", [*values.values(), row[0]])
    return str(row[0])


def add_missing_rows(db: sqlite3.Connection, assignment_id: str, student: str | None = None) -> None:
    """Give submissions the notebook, grade and comment rows that formgrader expects."""
    db.create_function("row_id", 2, row_id, deterministic=True)
    chosen = "s.assignment_id = ?" + ("" if student is None else " AND s.student_id = ?")
    values = [assignment_id] if student is None else [assignment_id, student]
    db.execute(
        f"""INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
            SELECT row_id(s.id, n.id), s.id, n.id, 0 FROM submitted_assignment s
            JOIN notebook n ON n.assignment_id = s.assignment_id WHERE {chosen}""",
        values,
    )
    cells = f"""FROM submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id
                JOIN base_cell c ON c.notebook_id = n.notebook_id WHERE {chosen}"""
    db.execute(
        f"""INSERT OR IGNORE INTO grade (id, notebook_id, cell_id, needs_manual_grade)
            SELECT row_id(n.id, c.id), n.id, c.id, 1 {cells} AND c.type != 'SolutionCell'""",
        values,
    )
    db.execute(
        f"""INSERT OR IGNORE INTO comment (id, notebook_id, cell_id)
            SELECT row_id(n.id, c.id), n.id, c.id {cells} AND c.type != 'GradeCell'""",
        values,
    )
