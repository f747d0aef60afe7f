-- What nbgrader's tables cannot say about marking. The marks and comments themselves are in its tables.
CREATE TABLE IF NOT EXISTS linlab_rubric (
    cell_id TEXT PRIMARY KEY,
    items TEXT NOT NULL,
    is_edited BOOLEAN NOT NULL
);
-- Every state that a mark has had, in order.
CREATE TABLE IF NOT EXISTS linlab_mark (
    id INTEGER PRIMARY KEY,
    grade_id TEXT NOT NULL,
    change TEXT NOT NULL,
    marker TEXT NOT NULL,
    time TEXT NOT NULL,
    items TEXT NOT NULL,
    adjustment FLOAT,
    points FLOAT,
    comment TEXT NOT NULL,
    pending BOOLEAN NOT NULL,
    answer TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS linlab_mark_grade ON linlab_mark (grade_id);
CREATE INDEX IF NOT EXISTS linlab_mark_change ON linlab_mark (change);
-- The answer that each open marking page shows.
CREATE TABLE IF NOT EXISTS linlab_claim (
    tab TEXT PRIMARY KEY,
    grade_id TEXT NOT NULL UNIQUE,
    marker TEXT NOT NULL,
    until FLOAT NOT NULL
);
CREATE INDEX IF NOT EXISTS linlab_waiting ON grade (cell_id, needs_manual_grade);
CREATE INDEX IF NOT EXISTS linlab_extra ON grade (id) WHERE extra_credit NOT NULL;
