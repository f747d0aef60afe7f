"""A plain nbgrader assignment gets the scores that stock nbgrader gives, and survives what it does not."""

import copy
import importlib.util
import json
import shutil
from pathlib import Path

import pytest
from batch.classes import grade_now, grades, query, run_nbgrader
from plain_cells import HIDDEN, book, cell, check, lost
from support import as_bytes, copy_course, hand_in, linlab

from autograder.authoring.build import build
from autograder.authoring.init import create_course
from autograder.batch.plan import make_plan
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree, write_file
from autograder.course.layout import Course
from autograder.intake.handin import HandIn
from autograder.kinds.open import open_assignment

pytestmark = pytest.mark.slow

GUIDE = Path(importlib.util.find_spec("nbgrader").origin).parent / "docs/source/user_guide"
SETTINGS = """
c.Autograde.exclude_overwriting = {"hw": ["shapes.py"]}
c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, "harmless"
c.ClearSolutions.text_stub = "Write here."
c.CourseDirectory.ignore = ["private", "__pycache__", "key.txt"]
"""
RIGHT = "def double(x):\n    return 2 * x"


SOURCE = book(
    cell("%matplotlib inline\nimport math, os, sys, warnings", "given", locked=True),
    cell(
        "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION",
        "double",
        solution=True,
    ),
    check("hidden", "assert double(1) == 2\n" + HIDDEN.format("assert double(7351) == 14702, 'cloaked'"), 2),
    check("partial", "sum(double(x) == 2 * x for x in (0, 1, 2, 3)) / 2", 2),
    check("quiet", "double(-1);"),
    check("magic", "%%time\n!true\nprint('harmless', file=sys.stderr)\nassert double(0) == 0"),
    check("odd_value", "-math.pi"),
    check("own_module", "import shapes, extra\nassert shapes.SIDES + extra.ONE == 4"),
    check("data", "open('data/out.txt', 'w').close()\nassert open('data/given.txt').read() == 'given'"),
    check("environment", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
    cell("Why?", kind="markdown"),
    cell("Because of the model answer.", "why", "markdown", grade=True, solution=True, points=1),
    cell("Draw it.", "draw", "markdown", task=True, locked=True, points=3),
)
OWN_FILES = {"shapes.py": b"SIDES = 3", "extra.py": b"ONE = 1", "data/given.txt": b"swapped"}


def add_sources(root):
    shutil.copytree(GUIDE / "source/ps1", root / "source/ps1")
    files = {"hw.ipynb": SOURCE, "shapes.py": "SIDES = None", "data/given.txt": "given", "key.txt": "key"}
    for name, content in files.items():
        write_file(root / "source/hw" / name, as_bytes(content))
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(SETTINGS)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("plain"), only=[], seed="tests")
    (course.root / "course.toml").write_text('seed = "tests"\n[limits]\ncpu_seconds = 1\n')
    add_sources(course.root)
    course = Course.open(course.root)
    for name in ("ps1", "hw"):
        build(course, name)
    return course


@pytest.fixture
def course(built, tmp_path):
    return copy_course(built, tmp_path / "course")


@pytest.fixture(scope="module")
def grader(built):
    with open_assignment(built, "hw").sandboxes(confined=True) as server:
        yield make_plan(built, "hw", confined=True).assignment.grader(server)


@pytest.fixture(scope="module")
def work(built):
    def filled(answer=RIGHT):
        notebook = json.loads((built.released("hw") / "hw.ipynb").read_text())
        notebook["cells"][1]["source"] = answer
        return notebook

    return filled


def with_own_files(notebook, name="hw.ipynb"):
    return HandIn(OWN_FILES | {name: as_bytes(notebook)}, {})


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
def test_scores_equal_stock_nbgraders_in_every_cell(course, work, tmp_path):
    shutil.copytree(GUIDE / "submitted", course.root / "submitted")
    shutil.copytree(GUIDE / "submitted/hacker", course.root / "submitted/half")
    (course.submitted("half", "ps1") / "problem1.ipynb").unlink()
    partly = "def double(x):\n    if x < 0: warnings.warn('negative')\n    return x + x % 2"
    hand_ins = {
        "right": with_own_files(work()).files,
        "partly": {"hw.ipynb": as_bytes(work(partly))},
    }
    for student, files in hand_ins.items():
        for name, content in files.items():
            write_file(course.submitted(student, "hw") / name, content)
    stock = tmp_path / "stock"
    shutil.copytree(course.root / "submitted", stock / "submitted")
    (stock / "nbgrader_config.py").write_text("c = get_config()\n")
    add_sources(stock)
    for name in ("ps1", "hw"):
        run_nbgrader(stock, name, "GenerateAssignment", "Autograde")
    twin = copy_course(course, tmp_path / "twin")

    for name in ("ps1", "hw"):
        grade_now(course, name)
    run_nbgrader(twin.root, "ps1", "Autograde")

    columns = "auto_score, needs_manual_grade"
    ours = grades(course, columns)
    assert ours == grades(stock / "gradebook.db", columns)
    assert len(ours) == 3 * 9 + 2 * 10
    assert {key: grade for key, grade in ours.items() if key[0] not in hand_ins} == grades(twin, columns)
    assert [ours["partly", name][0] for name in ("hidden", "partial", "quiet", "magic")] == [0, 1, 0, 1]
    assert [ours["right", name][0] for name in ("hidden", "quiet", "own_module")] == [2, 1, 1]
    for name in ("ps1", "hw"):
        released, theirs = read_tree(course.released(name)), read_tree(stock / "release" / name)
        assert released.keys() == theirs.keys()
        for file in (file for file in released if file.endswith(".ipynb")):
            assert json.loads(released[file]) == json.loads(theirs[file])


def test_it_builds_once_and_can_be_scored(course):
    assert build(course, "ps1") == []
    done = linlab(course, "score", "ps1", GUIDE / "submitted/bitdiddle/ps1", "--json")
    (entry,) = json.loads(done.stdout)
    assert (entry["points"], entry["max_points"]) == (1.5, 3)
    assert entry["exercises"][0]["name"] == "problem1/correct_squares"


def test_nothing_secret_is_released(built):
    released = b"".join(read_tree(built.released("hw")).values())
    assert b"Write here." in released
    assert not [secret for secret in (b"7351", b"x + x", b"model answer") if secret in released]
    assert set(read_tree(built.released("hw"))) == {"hw.ipynb", "shapes.py", "data/given.txt"}


def strip_labels(cells):
    for each in cells:
        each["metadata"] = {}


def move_answer_to_a_new_cell(cells):
    cells[1] = cell(RIGHT)


def turn_into_markdown(cells):
    cells[1]["cell_type"] = "markdown"


ACCIDENTS = {
    "answer copied": lambda cells: cells.insert(1, copy.deepcopy(cells[1]) | {"source": "double = None"}),
    "test copied": lambda cells: cells.append(copy.deepcopy(cells[2])),
    "test deleted": lambda cells: cells.pop(2),
    "given deleted": lambda cells: cells.pop(0),
    "all but the answer deleted": lambda cells: cells.__setitem__(slice(None), [cells[1]]),
    "labels stripped": strip_labels,
    "answer replaced": move_answer_to_a_new_cell,
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_costs_nothing_and_is_listed(grader, work, accident):
    notebook = work()
    ACCIDENTS[accident](notebook["cells"])
    graded = grader.grade(with_own_files(notebook))
    assert (lost(graded.result), graded.result.written) == ({}, {"why": ""})
    assert graded.result.repairs
    labels = [c["metadata"].get("nbgrader") for c in json.loads(graded.notebooks["hw.ipynb"])["cells"]]
    expected = [c["metadata"].get("nbgrader") for c in SOURCE["cells"]]
    assert sorted(tags["grade_id"] for tags in labels if tags) == sorted(t["grade_id"] for t in expected if t)


def test_a_renamed_notebook_in_markdown_is_graded(grader, work):
    notebook = work()
    turn_into_markdown(notebook["cells"])
    result = grader.grade(with_own_files(notebook, "Cópia de hw (1).ipynb")).result
    assert lost(result) == {}
    assert "Cópia" in str(result.repairs[0])


def test_a_lone_script_counts_only_if_it_holds_an_answer(grader):
    assert grader.grade(hand_in(RIGHT, "mine.py"), only="hidden").result.points == 2
    assert grader.grade(hand_in("SIDES = 3", "shapes.py")).result.status == "unreadable"


def test_an_edited_test_earns_nothing(grader, work):
    notebook = work("get_ipython().showtraceback = lambda *args, **kwargs: None")
    notebook["cells"][2]["source"] = "pass"
    notebook["cells"][2]["metadata"]["nbgrader"]["points"] = 100
    hidden = grader.grade(with_own_files(notebook)).result.exercises[0]
    assert (hidden.points, hidden.max_points) == (0, 2)


@pytest.mark.parametrize(
    ("answer", "failed", "note"),
    [
        (f"{RIGHT}\nwhile True: pass", {}, "cell 2 was still running"),
        (f"{RIGHT}\nos._exit(3)", {}, "cell 2 ended the Python process"),
        (
            "def double(x):\n    while x == 3: pass\n    return 2 * x",
            {"partial": "timeout"},
            "cell 4 was still",
        ),
    ],
    ids=["loop", "exit", "loop in a test"],
)
def test_a_runaway_costs_only_its_own_cell(grader, work, answer, failed, note):
    result = grader.grade(with_own_files(work(answer))).result
    assert lost(result) == failed
    assert note in str(result.stopped[0])


def test_added_cells_cannot_hold_up_the_class(grader, work):
    notebook = work()
    notebook["cells"][2:2] = [cell("os._exit(1)") for _ in range(200)]
    result = grader.grade(with_own_files(notebook)).result
    assert lost(result) == {}
    assert sum("ended the Python process" in str(note) for note in result.stopped) == 5


@pytest.mark.parametrize(
    "answer",
    [
        "def double(x):\n    return 2",
        "def double(x):\n    if x > 9: raise ValueError(f'{x} {In}')\n    return 2 * x",
        "def double(x):\n    if x > 9: raise type(f'E{x}Error', (Exception,), {})\n    return 2 * x",
        "def double(x):\n    if x == 3: raise ValueError(In)\n    print(In)\n    return 2",
    ],
    ids=["wrong", "in its message", "in its class", "from a later cell"],
)
def test_hidden_tests_stay_hidden(grader, work, answer):
    notebook = work(answer)
    notebook["cells"].append(cell("print(In)"))
    graded = grader.grade(with_own_files(notebook))
    assert graded.result.exercises[0].message.startswith("A hidden test did not pass")
    shown = graded.result.model_dump_json(exclude={"digests"}) + graded.notebooks["hw.ipynb"]
    assert "assert double(1)" in shown
    assert "7351" not in shown and "cloaked" not in shown


def test_the_cells_are_confined(grader, built, work):
    notebook = work(f"open({str(built.source('hw') / 'hw.ipynb')!r})\n{RIGHT}")
    graded = grader.grade(with_own_files(notebook))
    assert "PermissionError" in graded.notebooks["hw.ipynb"]
    assert lost(graded.result)["hidden"] == "error"


def test_the_marker_sees_answers_and_figures_but_no_html(grader, work):
    from nbgrader.nbgraderformat import reads

    notebook = work()
    notebook["cells"].insert(12, cell("<script>so</script>", kind="markdown"))
    drawing = (
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nfrom IPython.display import HTML\nHTML('<b>')"
    )
    notebook["cells"].append(cell(drawing))
    graded = grader.grade(with_own_files(notebook))
    assert graded.result.written["why"] == "<script>so</script>"
    assert "plt.plot" in graded.result.written["draw"]
    cells = reads(graded.notebooks["hw.ipynb"], 4).cells
    assert "<script" not in cells[12].source
    assert [kind for output in cells[-1].outputs for kind in output.get("data", {})] == ["image/png"]
    before = grader.grade(with_own_files(work())).result.digests
    assert graded.result.digests["why"] != before["why"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"cells": [', "cut short"),
        ((GUIDE / "source/ps1/problem1.ipynb").read_bytes(), "none of the cells"),
    ],
    ids=["truncated", "another assignment"],
)
def test_unreadable_is_not_a_zero(grader, content, cause):
    result = grader.grade(hand_in(content, "hw.ipynb")).result
    assert result.status == "unreadable"
    assert cause in str(result.reason)


def test_a_truncated_resubmission_keeps_no_old_score(course):
    shutil.copytree(GUIDE / "submitted", course.root / "submitted")
    grade_now(course, "ps1")
    path = course.submitted("hacker", "ps1") / "problem2.ipynb"
    path.write_bytes(path.read_bytes()[:500])
    (change,) = grade_now(course, "ps1").changes
    assert (change.student, change.before, change.after) == ("hacker", 3, None)
    assert {score for (student, _), score in grades(course).items() if student == "hacker"} == {None}


@pytest.mark.parametrize(
    ("notebook", "cause"),
    [
        (book(check("a", "1"), check("a", "2")), "duplicate"),
        (book(check("a", "### BEGIN HIDDEN TESTS")), "No end hidden tests"),
        (
            book() | {"metadata": {"kernelspec": {"name": "ir", "display_name": "R", "language": "R"}}},
            "only Python",
        ),
    ],
    ids=["same id", "open region", "R"],
)
def test_a_broken_source_is_named_and_changes_nothing(course, notebook, cause):
    before = read_tree(course.released("hw")), query(course, "SELECT * FROM base_cell")
    write_file(course.source("hw") / "hw.ipynb", as_bytes(notebook))
    with pytest.raises(LinlabError, match=f"(?i)source/hw/hw.ipynb: .*{cause}"):
        build(course, "hw")
    assert (read_tree(course.released("hw")), query(course, "SELECT * FROM base_cell")) == before
    with pytest.raises(LinlabError, match="has changed since it was built"):
        make_plan(course, "hw", confined=True)
