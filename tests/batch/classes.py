"""What the batch tests share: a class, grading it in this process, and reading the gradebook back."""

import os
import sqlite3
import time
from contextlib import closing
from unittest import mock

import psutil
from support import BIN, blank, notebook, submit, variant

from autograder.batch.local import grade_here
from autograder.batch.plan import make_plan
from autograder.batch.run import grade_class
from autograder.gradebook.submission import find_submission


def enrol(course, size):
    """Distinct hand-ins to `perceptron`: right, mistaken, blank and unreadable."""
    works = [notebook(), notebook(pocket=variant("returns_last")), blank(), None]
    works.append(notebook(add_intercept=variant("ones_last")))
    students = [f"s{number:03}" for number in range(size)]
    for number, student in enumerate(students):
        work = works[number % len(works)]
        path = submit(course, student, work | {"metadata": {"by": student}} if work else '{"cells": [')
        path.with_name("timestamp.txt").write_text(f"2026-03-10 12:00:{number % 60:02}.000000 UTC")
    return students


def grade_now(course, assignment, jobs=1, order=list, **options):
    def runner(students):
        return grade_here(make_plan(course, assignment, confined=True), order(students), jobs)

    return grade_class(course, assignment, runner, **options)


def grade_warm(course, worker, **options):
    """With a `perceptron` worker that is already running."""

    def runner(students):
        return (worker.grade(s, find_submission(course, "perceptron", s).hand_in) for s in students)

    return grade_class(course, "perceptron", runner, **options)


def run_nbgrader(root, assignment, *steps, **options):
    """What nbgrader's commands of these names do, without importing it again."""
    from nbgrader import converters
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config.loader import PyFileConfigLoader

    config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    folders = CourseDirectory(config=config, root=str(root), assignment_id=assignment)
    with mock.patch.dict(os.environ, PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}"):
        for step in steps:
            getattr(converters, step)(folders, config=config, **options).start()


def query(course, sql, *values):
    with closing(sqlite3.connect(getattr(course, "gradebook", course), timeout=60)) as db, db:
        return db.execute(sql, values).fetchall()


def dump(course):
    """Every row of every table."""
    assert query(course, "PRAGMA integrity_check") == [("ok",)]
    tables = query(course, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {table: sorted(query(course, f'SELECT * FROM "{table}"'), key=repr) for (table,) in tables}


def grades(course, columns="auto_score"):
    """By student and grade id."""
    rows = query(
        course,
        f"""SELECT s.student_id, c.name, {columns} FROM grade g JOIN base_cell c ON c.id = g.cell_id
            JOIN submitted_notebook n ON n.id = g.notebook_id
            JOIN submitted_assignment s ON s.id = n.assignment_id""",
    )
    return {row[:2]: row[2:] if len(row) > 3 else row[2] for row in rows}


def stored(course):
    return query(course, "SELECT count(*) FROM linlab_result")[0][0]


def wait_for(condition, what, pause=0.002):
    """The limit only ends a test that has already failed."""
    give_up = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < give_up, f"still waiting for {what}"
        time.sleep(pause)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until_clean(processes, scratch):
    wait_for(lambda: not any(map(is_alive, processes)), "the processes to end", 0.05)
    wait_for(lambda: not list(scratch.glob("linlab-*")), "the scratch folders to go", 0.05)
