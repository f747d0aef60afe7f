"""Which file of a hand-in counts, what cannot be read, and what the marker is shown."""

import json

import pytest
from intake.edits import append, code, holding, markdown, place, strip_labels, text
from support import as_bytes, blank, hand_in, master, notebook, variant

from autograder.core.errors import Unreadable
from autograder.core.result import Result
from autograder.intake.cells import MAX_CELLS
from autograder.intake.choose import Intake, Sibling
from autograder.intake.handin import MAX_NOTEBOOK_MB, HandIn, read_folder
from autograder.kinds.shared.annotate import graded_notebook

SOLVED = json.dumps(notebook(), ensure_ascii=False)
SLIP = notebook(pocket=variant("returns_last"))
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def choose(intake, files):
    return intake.choose(HandIn({name: as_bytes(content) for name, content in files.items()}, {}))


def same_as_solved(intake, work):
    return work.digest == intake.read("perceptron.ipynb", SOLVED.encode()).digest


@pytest.mark.parametrize(
    "name", ["Cópia de perceptron (1).ipynb", "Copy of perceptron", "lab/1/perceptron.ipynb", "p.ipynb.txt"]
)
def test_any_name_will_do(intake, name):
    files = {name: SOLVED, "perceptron.ipynb": blank(), "notes.txt": "hello", "figures.py": "x = 1"}
    work = choose(intake, files)
    assert work.proper_names()[name] == "perceptron.ipynb"
    assert same_as_solved(intake, work)
    assert name in str(work.repairs[0])


def test_a_renamed_notebook_gets_full_marks(grade):
    assert grade(SOLVED, "Cópia de perceptron (1)").points == master().max_points


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_encoding_will_do(intake, encoding):
    content = json.dumps(notebook()).replace("\\n", "\\r\\n").replace("petals", "pétalas").encode(encoding)
    assert same_as_solved(intake, choose(intake, {"mine": content, "notes.txt": "hello"}))


def test_of_two_versions_the_properly_named_one_counts(intake):
    work = choose(intake, {"lab/best.ipynb": SOLVED, "lab/Perceptron.ipynb": SLIP})
    assert list(work.proper_names()) == ["lab/Perceptron.ipynb"]
    assert "lab/best.ipynb holds different answers, and was left out." in map(str, work.repairs)


def test_answers_in_a_module_beside_the_notebook(intake):
    files = {"perceptron.ipynb": append(blank(), "from mine import *"), "mine.py": "def predict(): 1"}
    assert choose(intake, files).modules == {"mine.py": b"def predict(): 1"}


def other_assignment(*names):
    labels = [{"metadata": {"nbgrader": {"grade_id": f"ridge-{name}"}}} for name in names]
    cells = [code(f"def {name}(X):\n    margins = X\n    return X") for name in names]
    return {"cells": [cell | label for cell, label in zip(cells, labels, strict=True)]}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"perceptron.ipynb": SOLVED[:5000]}, "cut short"),
        ({"perceptron.ipynb": "\ufeff" + SOLVED[:5000]}, "cut short"),
        ({"perceptron.ipynb": b"%PDF-1.7\n\xe2\xe3"}, "PDF"),
        ({"perceptron.ipynb": b"PK\x03\x04\x14\x00"}, "zip"),
        ({"perceptron.ipynb": "<!DOCTYPE html>"}, "web page"),
        ({"perceptron.ipynb": ""}, "empty"),
        ({"perceptron.ipynb": bytes(range(256))}, "not a notebook"),
        ({"perceptron.ipynb": "[" * 100_000}, "not a notebook"),
        ({"perceptron.ipynb": {"worksheets": []}}, "format 4"),
        ({"perceptron.ipynb": {"cells": [{}] * (MAX_CELLS + 1)}}, "the limit is 50,000"),
        ({"perceptron.ipynb": other_assignment("ridge", "lasso")}, "none of the exercises"),
        (
            {"perceptron.ipynb": other_assignment("add_intercept", "predict", "ridge")},
            "none of the exercises",
        ),
        ({"perceptron.ipynb": blank(), "mine.ipynb": SOLVED[:5000]}, "mine.ipynb: it is cut short"),
        ({"a.ipynb": SOLVED, "b.ipynb": SLIP}, "a.ipynb and b.ipynb hold different answers"),
        ({"a.txt": "a", "b.txt": "b"}, "no notebook"),
        ({}, "no files"),
    ],
)
def test_unreadable_with_the_cause(intake, files, cause):
    with pytest.raises(Unreadable, match=cause):
        choose(intake, files)


def test_unreadable_is_not_a_zero(grade):
    result = grade(SOLVED[:5000])
    assert (result.status, result.exercises) == ("unreadable", ())


def test_another_assignment_of_the_course_is_named():
    ridge = Sibling("ridge", frozenset({"ridge", "predict"}), frozenset({"add_intercept"}))
    theirs = other_assignment("add_intercept", "predict", "ridge")
    strip_labels(theirs)
    intake = Intake(master(), (ridge,))
    with pytest.raises(Unreadable, match="the notebook of ridge"):
        intake.choose(hand_in(theirs))
    assert intake.choose(hand_in(append(notebook(), "def ridge(): 1"))).touched


def test_a_notebook_past_the_limit_is_refused_unread(intake, tmp_path):
    with (tmp_path / "perceptron.ipynb").open("wb") as file:
        file.truncate((MAX_NOTEBOOK_MB + 1) << 20)
    files = read_folder(tmp_path)
    assert files.files == {}
    with pytest.raises(Unreadable, match=r"101 MB, and the limit is 100 MB .clear its outputs"):
        intake.choose(files)


def test_a_link_in_a_hand_in_is_not_followed(tmp_path):
    (tmp_path / "solved.ipynb").write_text(SOLVED)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/perceptron.ipynb").symlink_to(tmp_path / "solved.ipynb")
    assert read_folder(tmp_path / "in").files == {}


@pytest.mark.parametrize("junk", [None, 7, "x", [], [7], {}, {"a": [None]}, "\ud800\0"])
def test_any_field_of_a_cell_may_be_junk(intake, junk):
    work = notebook()
    fields = ["id", "metadata", "outputs", "attachments", "source", "cell_type"]
    work["cells"][:0] = [junk, *(markdown("") | {field: junk} for field in fields)]
    assert same_as_solved(intake, intake.choose(hand_in(work)))


def seen_by_marker(intake, work):
    """The cell of the first question, in the notebook that formgrader opens."""
    taken = intake.choose(hand_in(work))
    result = Result(assignment="perceptron", status="graded", max_points=0)
    whole = graded_notebook(master(), taken, result)
    assert "Ana Colab" not in whole
    assert taken.written["what_pocket_promises"] == ""
    return next(cell for cell in json.loads(whole)["cells"] if cell["id"] == "reading_the_bound")


@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize("where", ["in place", "below", "above", "in the prompt", "merged", "as code"])
def test_the_marker_sees_a_written_answer(intake, where, labels):
    work, words = notebook(), "margins = y * s, so the bound stays."
    cells, at = work["cells"], place(work, "**Question 1") + 1
    match where:
        case "in place":
            cells[at]["source"] = words
        case "below" | "above":
            cells.insert(at + (where == "below"), markdown(words))
        case "in the prompt":
            cells[at - 1]["source"] = f"{text(cells[at - 1])}\n\n{text(cells.pop(at))}\n{words}"
        case "merged":
            cells[at]["source"] = f"{words}\n\n{text(cells.pop(at + 1))}"
        case "as code":
            cells[at] |= {"cell_type": "code", "source": words}
    holding(work, "def pocket(")["metadata"]["executionInfo"] = {"user": {"displayName": "Ana Colab"}}
    if not labels:
        strip_labels(work)
    assert text(seen_by_marker(intake, work)).strip() == words


@pytest.mark.parametrize(
    "cell",
    [
        markdown("![a](attachment:image.png)") | {"attachments": {"image.png": {"image/png": PIXEL}}},
        markdown(f"![image.png](data:image/png;base64,{PIXEL})"),
        code("plot()") | {"outputs": [{"output_type": "display_data", "data": {"image/png": PIXEL}}]},
    ],
    ids=["jupyter", "colab", "drawn"],
)
def test_the_marker_sees_a_picture(intake, cell):
    work = notebook()
    work["cells"].insert(place(work, "**Question 1") + 2, cell)
    seen = seen_by_marker(intake, work)
    assert seen["attachments"] == {"picture-0": {"image/png": PIXEL}}
    assert "(attachment:picture-0)" in text(seen)


def test_markup_in_a_written_answer_stays_text(intake):
    work = notebook(reading_the_bound="<script>alert(1)</script> [a](javascript:alert(1))")
    seen = text(seen_by_marker(intake, work))
    assert "alert(1)" in seen
    assert "<script" not in seen
    assert "](javascript" not in seen
