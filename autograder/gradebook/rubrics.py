"""The rubric that all markers of a question share. A change to it reaches every mark that has the item."""

import json
import sqlite3
from collections.abc import Sequence

from pydantic import TypeAdapter

from autograder.course.rubric import MAX_ITEMS, RubricItem
from autograder.gradebook.marks import CURRENT_ENTRY, Clash, Refused, total

_ITEMS = TypeAdapter(list[RubricItem])


def read_items(stored: str | None) -> list[RubricItem]:
    return _ITEMS.validate_json(stored) if stored else []


def load_rubric(db: sqlite3.Connection, cell: str) -> list[RubricItem]:
    row = db.execute("SELECT items FROM linlab_rubric WHERE cell_id = ?", (cell,)).fetchone()
    return read_items(row and row[0])


def start_rubric(db: sqlite3.Connection, cell: str, items: list[RubricItem]) -> None:
    """A rubric follows the master until a marker uses or edits it."""
    db.execute(
        """INSERT INTO linlab_rubric VALUES (?1, ?2, 0) ON CONFLICT (cell_id) DO UPDATE SET items = ?2
           WHERE items != ?2 AND NOT is_edited AND NOT EXISTS (SELECT 1 FROM grade g
               JOIN linlab_mark m ON m.grade_id = g.id WHERE g.cell_id = ?1 AND m.items != '[]')""",
        (cell, _ITEMS.dump_json(items).decode()),
    )


def edit_rubric(
    db: sqlite3.Connection, cell: str, max_points: float, before: list[RubricItem], after: list[RubricItem]
) -> int:
    """Apply one marker's edits, inside a transaction, and return the number of marks that changed."""
    items = _merge(load_rubric(db, cell), before, after)
    if len(items) > MAX_ITEMS:
        raise Refused(f"A rubric can have {MAX_ITEMS} items at most.")
    if any(abs(item.points) > max_points for item in set(after) - set(before)):
        raise Refused(f"An item cannot be worth more than the question's {max_points:g} points.")
    rows = db.execute(
        f"""SELECT g.id, m.id, m.items, m.adjustment, m.points FROM grade g JOIN {CURRENT_ENTRY}
            WHERE g.cell_id = ? ORDER BY g.extra_credit NOT NULL""",
        (cell,),
    )
    marks = [
        (total(items, json.loads(ticked), adjustment) or 0.0, grade, entry, old)
        for grade, entry, ticked, adjustment, old in rows
    ]
    changed = [row[:3] for row in marks if row[0] != row[3]]
    if outside := [points for points, _, _ in changed if not 0 <= points <= max_points]:
        raise Refused(
            f"That would put {len(outside)} of the marks out of range: one would be {outside[0]:g}, "
            f"and they must be from 0 to {max_points:g}. Change the other items too, or those marks first."
        )
    # A member's own points come last, as the team's may have been copied over them.
    db.executemany(
        "UPDATE grade SET manual_score = ?1 WHERE id = ?2 AND manual_score != ?1", [row[:2] for row in marks]
    )
    db.executemany("UPDATE linlab_mark SET points = ? WHERE id = ?", [row[::2] for row in changed])
    db.execute("REPLACE INTO linlab_rubric VALUES (?, ?, 1)", (cell, _ITEMS.dump_json(items).decode()))
    return len(changed)


def flag_if_repriced(db: sqlite3.Connection, grade: str) -> None:
    """A mark that was set aside while its items changed needs another look."""
    query = (
        f"SELECT g.cell_id, m.items, m.adjustment, m.points FROM grade g JOIN {CURRENT_ENTRY} WHERE g.id = ?"
    )
    for cell, ticked, adjustment, points in db.execute(query, (grade,)).fetchall():
        if total(load_rubric(db, cell), json.loads(ticked), adjustment) != points:
            db.execute("UPDATE grade SET needs_manual_grade = 1 WHERE id = ?", (grade,))


def _merge(
    current: Sequence[RubricItem], before: Sequence[RubricItem], after: Sequence[RubricItem]
) -> list[RubricItem]:
    """Two markers may edit at once, if they edit different items."""
    now, old, new = ({item.id: item for item in items} for items in (current, before, after))
    order = list(now)
    for key in new | old:
        if old.get(key) == new.get(key) or now.get(key) == new.get(key):
            continue
        if now.get(key) != old.get(key):
            theirs = f"It is now {now[key].points:g}: {now[key].text}" if key in now else "It was removed."
            raise Clash(f"Another marker has just changed the same item. {theirs}")
        if key not in new:
            order.remove(key)
            continue
        if key not in now:  # at the end, so that no number key changes its meaning, unless it is put back
            is_put_back = any(later in old for later in list(new)[list(new).index(key) :])
            order.insert(list(new).index(key) if is_put_back else len(order), key)
        now[key] = new[key]
    return [now[key] for key in order]
