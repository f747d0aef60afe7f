"""The same submissions in a stock nbgrader course, with the hidden tests in cells and no figures to draw."""

import sqlite3
from contextlib import closing
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.master import Json, dump_notebook, load_master, text_of
from autograder.files import write_file
from autograder.grader.hidden.examples import EXAMPLES
from autograder.grader.hidden.suite import collect
from benchmarks import beside
from benchmarks.classes import Submissions
from benchmarks.measure import Cost, measure


def grade_with_stock(
    root: Path, course: Course, assignment: str, submissions: Submissions
) -> tuple[Cost, set[tuple[str, str]]]:
    """The cost of `nbgrader autograde`, and the (student, exercise) pairs that it passed."""
    master, file = load_master(course, assignment), f"{assignment}/{assignment}.ipynb"
    cells = _cells(course, assignment)
    write_file(root / "source" / file, dump_notebook(master.notebook | {"cells": cells}))
    write_file(root / "source" / assignment / "beside.py", Path(beside.__file__).read_bytes())
    write_file(root / "nbgrader_config.py", "c = get_config()\nc.CourseDirectory.course_id = 'stock'\n")
    measure(root, "nbgrader", "generate_assignment", assignment)
    for student, answers in submissions.items():
        filled = [
            cell | {"source": answers[name]}
            if (name := cell["id"].removesuffix("-answer")) != cell["id"]
            else cell
            for cell in cells
        ]
        write_file(root / "submitted" / student / file, dump_notebook(master.notebook | {"cells": filled}))
    cost = measure(root, "nbgrader", "autograde", assignment)
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        passes = db.execute(
            """SELECT s.student_id, c.name FROM grade g JOIN base_cell c ON c.id = g.cell_id
               JOIN submitted_notebook n ON n.id = g.notebook_id
               JOIN submitted_assignment s ON s.id = n.assignment_id WHERE g.auto_score > 0"""
        )
        return cost, set(passes)


def _cells(course: Course, assignment: str) -> list[Json]:
    master, folder = load_master(course, assignment), course.private(assignment)
    source, tests = (folder / f"test_{assignment}.py").read_text(encoding="utf-8"), collect(folder)
    setup = f"import beside\n_tests = beside.load_tests({source!r}, {EXAMPLES})"
    cells: list[Json] = []
    for cell in master.having("given", "answer", "check"):
        text = cell.solution
        if cell.role == "check":
            names = [test.id for test in tests if test.exercise == cell.name]
            text = f"beside.run_tests(_tests, {names!r}, globals())"
        cells.append(cell.released | {"source": text})
    cells[0] |= {"source": f"{text_of(cells[0])}\n{setup}"}
    return cells
