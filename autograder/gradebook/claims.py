"""Which answer each open marking page has been handed. It is stored, as markers may each run a server."""

import sqlite3
import time

CLAIM_SECONDS = 180  # a page renews its claim, so only that of a page which is gone runs out


def claimed_by_others(db: sqlite3.Connection, tab: str) -> dict[str, str]:
    """The marker of each such answer."""
    query = "SELECT grade_id, marker FROM linlab_claim WHERE tab != ? AND until > ?"
    return dict(db.execute(query, (tab, time.time())))


def claim(db: sqlite3.Connection, tab: str, marker: str, answer_id: str | None) -> None:
    """Give up the page's last answer, and take this one if it is free. Call it inside a transaction."""
    now = time.time()
    db.execute("DELETE FROM linlab_claim WHERE tab = ? OR until <= ?", (tab, now))
    if answer_id:
        values = (tab, answer_id, marker, now + CLAIM_SECONDS)
        db.execute("INSERT OR IGNORE INTO linlab_claim VALUES (?, ?, ?, ?)", values)


def renew(db: sqlite3.Connection, tab: str, marker: str, answer_id: str) -> None:
    """It never replaces a claim, as the page may have been handed its next answer meanwhile."""
    now, query = time.time(), "SELECT 1 FROM linlab_claim WHERE tab = ? AND until > ?"
    if not db.execute(query, (tab, now + CLAIM_SECONDS * 2 / 3)).fetchone():
        values = (tab, answer_id, marker, now + CLAIM_SECONDS)
        db.execute("DELETE FROM linlab_claim WHERE until <= ?", (now,))
        db.execute("INSERT OR IGNORE INTO linlab_claim VALUES (?, ?, ?, ?)", values)
        db.execute("UPDATE linlab_claim SET until = ? WHERE tab = ?", (now + CLAIM_SECONDS, tab))
