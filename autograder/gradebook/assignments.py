"""Keeping the gradebook's record of an assignment equal to its notebooks, even after hand-ins exist."""

import json
import sqlite3

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.course.master import Json, text_of
from autograder.gradebook.database import back_up, row_id, transaction
from autograder.gradebook.due_dates import show_due_dates
from autograder.gradebook.set_aside import bring_back, reweight, set_aside
from autograder.gradebook.shared_marks import memberships, unshared

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
_FLAGS = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}


def _released(course: Course, name: str) -> dict[str, Json]:
    return {p.stem: json.loads(p.read_bytes()) for p in sorted(course.released(name).glob("*.ipynb"))}


def cell_order(course: Course, name: str) -> dict[str, int]:
    """The place of each cell, named as in a result. The gradebook knows only which was recorded first."""
    notebooks = _released(course, name)
    names = [
        f"{notebook}/{grade_id}" if len(notebooks) > 1 else grade_id
        for notebook, content in notebooks.items()
        for cell in content["cells"]
        if (grade_id := cell["metadata"].get("nbgrader", {}).get("grade_id"))
    ]
    return {name: place for place, name in enumerate(names)}


def record_assignment(course: Course, db: sqlite3.Connection, name: str) -> None:
    """Record the released notebooks. A cell keeps its marks for as long as it keeps its id."""
    notebooks = _released(course, name)
    if not notebooks:
        raise LinlabError(f"{name} has not been built. Run `linlab build {name}`.")
    wanted = {
        (notebook, tags["grade_id"], kind)
        for notebook, content in notebooks.items()
        for cell in content["cells"]
        if (tags := cell["metadata"].get("nbgrader"))
        for kind, flag in _FLAGS.items()
        if tags.get(flag)
    }
    rows = db.execute(
        """SELECT n.name, c.name, c.type, c.id FROM base_cell c JOIN notebook n ON n.id = c.notebook_id
           JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ?""",
        (name,),
    )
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
        before = _worths(db, assignment)
        for notebook, content in notebooks.items():
            _record_notebook(db, assignment, notebook, content)
        stored = dict(db.execute("SELECT name, id FROM notebook WHERE assignment_id = ?", (assignment,)))
        for old in (stored[notebook] for notebook in stored.keys() - notebooks.keys()):
            for table in ("source_cell", "submitted_notebook"):
                db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", (old,))
            db.execute("DELETE FROM notebook WHERE id = ?", (old,))
        add_missing_rows(db, assignment)
        if changed := _worths(db, assignment).items() - before.items():
            with unshared(db, name, memberships(db, name)):
                for cell, _ in changed:
                    bring_back(db, cell, is_new=cell not in before)
    show_due_dates(course, db)


def _worths(db: sqlite3.Connection, assignment: str) -> dict[str, float | None]:
    rows = db.execute(
        """SELECT c.id, coalesce(g.max_score, t.max_score) FROM base_cell c
           JOIN notebook n ON n.id = c.notebook_id LEFT JOIN grade_cells g ON g.id = c.id
           LEFT JOIN task_cells t ON t.id = c.id WHERE n.assignment_id = ?""",
        (assignment,),
    )
    return dict(rows)


def _record_notebook(db: sqlite3.Connection, assignment: str, name: str, content: Json) -> None:
    kernel = json.dumps(content["metadata"].get("kernelspec", {}), sort_keys=True)
    notebook = _put(db, "notebook", {"assignment_id": assignment, "name": name}, {"kernelspec": kernel})
    sources = []
    for cell in content["cells"]:
        tags = cell["metadata"].get("nbgrader", {})
        if "grade_id" not in tags:
            continue
        key = {"notebook_id": notebook, "name": tags["grade_id"]}
        for kind, flag in _FLAGS.items():
            if tags.get(flag):
                scored = {"max_score": tags.get("points"), "cell_type": cell["cell_type"]}
                cell_id = _put(db, "base_cell", key | {"type": kind}, {})
                if flag != "solution":
                    _flag_if_reweighted(db, _TABLES[kind], cell_id, tags.get("points"))
                _put(db, _TABLES[kind], {"id": cell_id}, {} if flag == "solution" else scored)
        locked = not tags.get("solution") and bool(tags.get("grade") or tags.get("locked"))
        source = {"cell_type": cell["cell_type"], "locked": locked, "source": text_of(cell)}
        sources.append(_put(db, "source_cell", key, source | {"checksum": tags.get("checksum")}))
    db.execute(
        "DELETE FROM source_cell WHERE notebook_id = ? AND id NOT IN (SELECT value FROM json_each(?))",
        (notebook, json.dumps(sources)),
    )


def _flag_if_reweighted(db: sqlite3.Connection, table: str, cell: str, points: float) -> None:
    if db.execute(f"SELECT 1 FROM {table} WHERE id = ? AND max_score != ?", (cell, points)).fetchone():
        reweight(db, cell, points)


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
