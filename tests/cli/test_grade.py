"""`linlab score`, `linlab grade` and `nbgrader autograde` give one answer."""

import json
import sqlite3
from contextlib import closing

import pytest
from support import ROOT, copy_course, linlab, notebook, run, submit, variant

pytestmark = pytest.mark.slow

SOLVED = (ROOT / "solutions/perceptron/perceptron.ipynb").read_bytes()
RELEASED = (ROOT / "assignments/perceptron/perceptron.ipynb").read_bytes()


def automatic_scores(course):
    with closing(sqlite3.connect(course.gradebook)) as db:
        rows = db.execute(
            """SELECT s.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id
               JOIN submitted_notebook n ON n.id = g.notebook_id
               JOIN submitted_assignment s ON s.id = n.assignment_id"""
        )
        return {(student, cell): score for student, cell, score in rows}


def total(scores, student):
    return sum(score or 0 for (who, _), score in scores.items() if who == student)


def test_three_ways_of_grading_agree(course, tmp_path):
    works = {"solved": SOLVED, "released": RELEASED, "slip": notebook(pocket=variant("returns_last"))}
    paths = [submit(course, student, work) for student, work in works.items()]
    submit(course, "truncated", SOLVED[:900])
    twin = copy_course(course, tmp_path / "twin")

    entries = json.loads(linlab(course, "score", "perceptron", *paths, "--json").stdout)
    assert automatic_scores(course) == {}
    linlab(course, "grade", "perceptron")
    run("nbgrader", "autograde", "perceptron", cwd=twin)

    scores = automatic_scores(course)
    assert scores == automatic_scores(twin)
    assert [entry["points"] for entry in entries] == [pytest.approx(total(scores, who)) for who in works]
    assert (total(scores, "solved"), total(scores, "released")) == (20, 0)
    assert 15 <= total(scores, "slip") < 20
    assert {score for (who, _), score in scores.items() if who == "truncated"} == {None}


def test_score_prints_the_fixed_json(course, tmp_path):
    (tmp_path / "a.py").write_text("import numpy as np\n" + variant("ones_last"))
    (tmp_path / "b.ipynb").write_text("%PDF-1.7")
    options = ["--only", "add_intercept", "--json"]
    done = linlab(course, "score", "perceptron", tmp_path / "a.py", tmp_path / "b.ipynb", *options)
    graded, unreadable = json.loads(done.stdout)
    assert list(graded) == [
        "file",
        "assignment",
        "status",
        "points",
        "max_points",
        "repairs",
        "held",
        "exercises",
    ]
    (exercise,) = graded["exercises"]
    assert "Put them first" in exercise.pop("message")
    expected = {"name": "add_intercept", "status": "failed", "points": 0, "max_points": 1}
    assert exercise == expected | {"mistake": "ones_last", "mistakes": ["ones_last"]}
    assert (unreadable["status"], unreadable["exercises"]) == ("unreadable", [])
    assert "PDF" in unreadable["message"]


@pytest.mark.parametrize(
    ("work", "verdict"), [(SOLVED, "Success!"), (RELEASED, "FAILED ON 10 CELL")], ids=["solved", "released"]
)
def test_nbgrader_validate(course, work, verdict):
    folder = course.released("perceptron")
    (folder / "mine.ipynb").write_bytes(work)
    assert verdict in run("nbgrader", "validate", "mine.ipynb", cwd=folder).stdout


def test_bad_input_gets_one_line(course, tmp_path):
    def refusal(where, *args):
        (line,) = linlab(where, *args, ok=False).stderr.splitlines()
        return line

    assert "no assignment 'perceptrom'" in refusal(course, "grade", "perceptrom")
    assert "not a course" in refusal(tmp_path, "grade", "perceptron")
    assert "no file" in refusal(course, "score", "perceptron", "absent.ipynb")
    assert "not an empty folder" in refusal(tmp_path, "init", course.root)
    (course.root / "course.toml").write_text('seed = "a"\n[limits\n')
    assert "line 2" in refusal(course, "grade", "perceptron")
