-- What Linlab adds to nbgrader's tables, which hold the students, the scores, the marks and the comments.
CREATE TABLE IF NOT EXISTS linlab_result (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    hand_in TEXT NOT NULL,
    graded_with TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (assignment, student)
);
CREATE TABLE IF NOT EXISTS linlab_set_aside (
    notebook_id TEXT NOT NULL,
    name TEXT NOT NULL,
    worth FLOAT,
    auto_score FLOAT,
    manual_score FLOAT,
    extra_credit FLOAT,
    pending BOOLEAN,
    answer TEXT,
    comment TEXT,
    PRIMARY KEY (notebook_id, name)
);
CREATE TABLE IF NOT EXISTS linlab_shown_due (assignment TEXT PRIMARY KEY, due TEXT);
CREATE TABLE IF NOT EXISTS linlab_team (assignment TEXT NOT NULL, student TEXT NOT NULL, team TEXT NOT NULL,
    sender TEXT NOT NULL, sharing BOOLEAN NOT NULL DEFAULT 1, PRIMARY KEY (assignment, student));
CREATE INDEX IF NOT EXISTS linlab_team_members ON linlab_team (assignment, team);
CREATE TABLE IF NOT EXISTS linlab_earlier_marks (assignment TEXT NOT NULL, sender TEXT NOT NULL,
    student TEXT NOT NULL, marks TEXT NOT NULL, PRIMARY KEY (assignment, sender, student));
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
-- nbgrader's unique indexes start with the other column, so without these every look-up scans the class.
CREATE INDEX IF NOT EXISTS linlab_grade ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS linlab_comment ON comment (notebook_id);
CREATE INDEX IF NOT EXISTS linlab_submitted_notebook ON submitted_notebook (assignment_id);

-- nbgrader's tables by the names that Linlab has for their rows. These views are not stored.
-- A cell's label is its grade id. Its name, as in a result, has "notebook/" first where there are several.
CREATE TEMP VIEW cells AS SELECT c.id, c.type, c.rowid AS place, c.name AS label, n.name AS notebook,
    (SELECT name FROM assignment WHERE id = n.assignment_id) AS assignment,
    iif((SELECT count(*) FROM notebook WHERE assignment_id = n.assignment_id) > 1, n.name || '/', '') || c.name AS name,
    coalesce((SELECT max_score FROM grade_cells WHERE id = c.id), (SELECT max_score FROM task_cells WHERE id = c.id)) AS worth
    FROM base_cell c CROSS JOIN notebook n ON n.id = c.notebook_id;
CREATE TEMP VIEW submissions AS SELECT s.*, a.name AS assignment
    FROM submitted_assignment s JOIN assignment a ON a.id = s.assignment_id;
CREATE TEMP VIEW grades AS SELECT g.*, s.assignment, s.student_id, c.name, c.label, c.place, c.worth
    FROM submissions s JOIN submitted_notebook n ON n.assignment_id = s.id
    JOIN grade g ON g.notebook_id = n.id CROSS JOIN cells c ON c.id = g.cell_id;
CREATE TEMP VIEW comments AS SELECT m.*, s.assignment, s.student_id, c.name, c.label, c.place
    FROM submissions s JOIN submitted_notebook n ON n.assignment_id = s.id
    JOIN comment m ON m.notebook_id = n.id CROSS JOIN cells c ON c.id = m.cell_id;
