"""Marks that a change of an assignment takes out of the count. They come back when the change is undone."""

import sqlite3

_RESULT = """linlab_result r JOIN submissions s ON s.assignment = r.assignment AND s.student_id = r.student
    JOIN submitted_notebook n ON n.assignment_id = s.id"""
# Each grade of a cell, with the cell's worth and the digest of the answer that was last graded.
_GRADES = f"""SELECT g.*, c.label AS name, c.worth,
        (SELECT json_extract(r.result, '$.digests."' || c.label || '"') FROM {_RESULT}
         WHERE n.id = g.notebook_id) AS answer
    FROM grade g JOIN cells c ON c.id = g.cell_id WHERE c.id = ?"""


def set_aside(db: sqlite3.Connection, cell: str) -> None:
    """Call it before a cell is removed or reweighted. A mark that still waits keeps its first record."""
    db.execute(
        f"""INSERT INTO linlab_set_aside
            SELECT notebook_id, name, worth, auto_score, manual_score, extra_credit, needs_manual_grade,
                answer, NULL FROM ({_GRADES}) WHERE true
            ON CONFLICT DO UPDATE SET (worth, auto_score, manual_score, extra_credit, pending, answer) =
                (excluded.worth, excluded.auto_score, excluded.manual_score, excluded.extra_credit,
                 excluded.pending, excluded.answer)
            WHERE coalesce(manual_score, extra_credit) IS NULL
                OR (excluded.worth AND NOT (excluded.pending AND excluded.manual_score IS manual_score))""",
        (cell,),
    )
    db.execute(
        """INSERT INTO linlab_set_aside (notebook_id, name, comment)
           SELECT m.notebook_id, c.name, m.manual_comment FROM comment m JOIN base_cell c ON c.id = m.cell_id
           WHERE c.id = ? ON CONFLICT DO UPDATE SET comment = excluded.comment""",
        (cell,),
    )


def reweight(db: sqlite3.Connection, cell: str, points: float) -> None:
    """A mark out of 2 says something else out of 5, so it needs another look. Out of 0, it must not count."""
    set_aside(db, cell)
    change = "needs_manual_grade = 1" if points else "manual_score = NULL"
    db.execute(f"UPDATE grade SET {change} WHERE cell_id = ? AND manual_score IS NOT NULL", (cell,))


def bring_back(db: sqlite3.Connection, cell: str, is_new: bool) -> None:
    """Call it once a new or reweighted cell has its rows."""
    if is_new:
        db.execute(
            """UPDATE comment SET manual_comment = (SELECT o.comment FROM linlab_set_aside o, base_cell c
               WHERE c.id = ?1 AND o.name = c.name AND o.notebook_id = comment.notebook_id)
               WHERE cell_id = ?1""",
            (cell,),
        )
    rows = db.execute(
        f"""SELECT g.id, g.notebook_id, g.name, g.worth, g.manual_score, g.needs_manual_grade, g.answer,
                o.worth, o.auto_score, o.manual_score, o.extra_credit, o.pending, o.answer
            FROM ({_GRADES}) g JOIN linlab_set_aside o USING (notebook_id, name) WHERE o.worth IS NOT NULL""",
        (cell,),
    ).fetchall()
    for grade, notebook, name, worth, mark, waits, answer, *earlier in rows:
        old_worth, auto, old_mark, extra, waited, old_answer = earlier
        if is_new:
            db.execute(
                "UPDATE grade SET auto_score = ?, extra_credit = ?, needs_manual_grade = ? WHERE id = ?",
                (auto, extra, waited, grade),
            )
        if worth and old_mark is not None and (mark is None or waits):
            is_as_it_was = worth == old_worth and old_answer is not None and answer in (None, old_answer)
            db.execute(
                "UPDATE grade SET manual_score = ?, needs_manual_grade = ? WHERE id = ?",
                (old_mark, waited or not is_as_it_was, grade),
            )
        if old_answer is not None and answer is None:
            # By this, the next grading sees whether the answer has changed in the meantime.
            db.execute(
                f"""UPDATE linlab_result SET result = json_insert(result, ?, ?)
                    WHERE rowid = (SELECT r.rowid FROM {_RESULT} WHERE n.id = ?)""",
                (f'$.digests."{name}"', old_answer, notebook),
            )
        if worth == old_worth:
            db.execute(
                """UPDATE linlab_set_aside SET worth = NULL, manual_score = NULL, extra_credit = NULL
                   WHERE notebook_id = ? AND name = ?""",
                (notebook, name),
            )
