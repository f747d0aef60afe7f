"""The files for a similarity checker, and the notice of answers in the same words."""

import ast

import pytest
from batch.classes import grade_warm, grades
from marking.markers import ANSWERS, SAME
from support import blank, linlab, master, notebook, submit

from autograder.marking.copying import same_words

pytestmark = pytest.mark.slow


def test_sources_hold_each_students_own_work_and_none_of_ours(course, warm):
    stub = next(cell.text for cell in master().having("answer") if cell.name == "margins")
    own = stub.replace("raise NotImplementedError()", "scores = Xh @ w  # mine\n    return y * scores")
    work = blank(margins=own)
    for text in ("def helper(:\n    broken", master().having("check")[0].text):
        work["cells"].append({"cell_type": "code", "metadata": {}, "source": text, "outputs": []})
    submit(course, "ivo", work).with_name("tools.py").write_text("def tool():\n    return 1\n")
    submit(course, "nothing", blank())
    grade_warm(course, warm)
    linlab(course, "export", "perceptron", "--format", "sources")
    folder = course.outbox / "perceptron-sources"
    assert [line.strip() for line in (folder / "ivo.py").read_text().split("\n") if line.strip()] == [
        stub.partition("\n")[0],
        *(
            "scores = Xh @ w  # mine",
            "return y * scores",
            "def helper(:",
            "broken",
            "def tool():",
            "return 1",
        ),
    ]
    assert (folder / "eva.txt").read_text() == f"{SAME}\n"
    functions = ast.parse((folder / "eva.py").read_text()).body
    assert [function.name for function in functions] == list(master().exercises)
    assert not any(map(ast.get_docstring, functions))
    assert {path.stem for path in folder.iterdir()} == {*ANSWERS, "ivo"}


def test_status_points_out_the_same_words_and_changes_no_grade(course, warm):
    submit(
        course,
        "ivo",
        notebook(reading_the_bound=SAME.upper().replace(" ", "\n"), what_pocket_promises="No idea."),
    )
    submit(
        course,
        "jo",
        notebook(reading_the_bound=SAME.replace("worst", "best"), what_pocket_promises="No idea."),
    )
    grade_warm(course, warm)
    before = grades(course, "auto_score, manual_score, needs_manual_grade")
    assert same_words(course, "perceptron") == [("reading_the_bound", ["007", "caio", "eva", "ivo"])]
    assert "word for word: 007, caio, eva, ivo." in linlab(course, "status", "perceptron").stdout
    assert grades(course, "auto_score, manual_score, needs_manual_grade") == before
