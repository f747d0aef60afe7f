"""The same submissions in a stock nbgrader course, with the hidden tests in the check cells."""

import sqlite3
from contextlib import closing
from pathlib import Path

from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.master import Json, dump_notebook, load_master
from autograder.kinds.lesson.examples import EXAMPLES
from autograder.kinds.lesson.suite import collect
from autograder.kinds.shared.generated import released_files
from benchmarks import beside
from benchmarks.classes import Submissions
from benchmarks.measure import Cost, measure


def grade_with_stock(
    root: Path, course: Course, assignment: str, submissions: Submissions, figures: bool
) -> tuple[Cost, set[tuple[str, str]]]:
    """The cost of `nbgrader autograde`, and the (student, exercise) pairs that it passed."""
    file = f"{assignment}/{assignment}.ipynb"
    beside_notebook = released_files(course, assignment) | {"beside.py": Path(beside.__file__).read_bytes()}
    for name, content in beside_notebook.items():
        write_file(root / "source" / assignment / name, content)
    write_file(root / "source" / file, _notebook(course, assignment, {}, figures))
    write_file(root / "nbgrader_config.py", "c = get_config()\nc.CourseDirectory.course_id = 'stock'\n")
    measure(root, "nbgrader", "generate_assignment", assignment)
    for student, answers in submissions.items():
        write_file(root / "submitted" / student / file, _notebook(course, assignment, answers, figures))
    cost = measure(root, "nbgrader", "autograde", assignment)
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        passes = db.execute(
            """SELECT s.student_id, c.name FROM grade g JOIN base_cell c ON c.id = g.cell_id
               JOIN submitted_notebook n ON n.id = g.notebook_id
               JOIN submitted_assignment s ON s.id = n.assignment_id WHERE g.auto_score > 0"""
        )
        return cost, set(passes)


def _notebook(course: Course, assignment: str, answers: dict[str, str], figures: bool) -> str:
    master, folder = load_master(course, assignment), course.private(assignment)
    source, tests = (folder / f"test_{assignment}.py").read_text(encoding="utf-8"), collect(folder)
    cells: list[Json] = []
    for cell in master.cells if figures else master.having("given", "answer", "check"):
        text = answers.get(cell.name, cell.solution) if cell.role == "answer" else cell.text
        if cell is master.having("given")[0]:
            text += f"\nimport beside\n_tests = beside.load_tests({source!r}, {EXAMPLES})"
        if cell.role == "check":
            names = [test.id for test in tests if test.exercise == cell.name]
            text = f"beside.run_tests(_tests, {names!r}, globals())"
        cells.append(cell.released | {"source": text})
    return dump_notebook(master.notebook | {"cells": cells})
