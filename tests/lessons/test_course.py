"""What must hold of every assignment in this repository."""

import ast
import json
import shutil
import subprocess

import pytest
from nbformat import read, validate
from nbgrader.utils import compute_checksum
from support import CHECKOUT, ROOT, master

from autograder.authoring.audit import AuditSummary, audit_once
from autograder.authoring.init import TEMPLATES, from_template
from autograder.batch.score import score_files
from autograder.core.files import read_tree
from autograder.course.layout import Course
from autograder.course.master import text_of
from autograder.kinds.open import open_assignment

every_assignment = pytest.mark.parametrize("name", CHECKOUT.assignments())


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("copy")
    for part in ("source", "assignments", "solutions"):
        shutil.copytree(ROOT / part, root / part)
    shutil.copy(ROOT / "course.toml", root)
    return Course.open(root)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in CHECKOUT.assignments()]
)
def test_it_is_built_audited_and_solved(copy, name):
    assert open_assignment(copy, name).build() == [], "generated files are stale: run `linlab build`"
    tally = AuditSummary()
    tally.add(audit_once(copy, name, 0, None, confined=True))
    assert tally.breaches == []
    files = [copy.solved(name) / f"{name}.ipynb", copy.released(name) / f"{name}.ipynb"]
    solved, released = score_files(copy, name, files)
    assert (solved.points, solved.repairs) == (solved.max_points, ())
    assert (released.points, {exercise.status for exercise in released.exercises}) == (0, {"missing"})


@every_assignment
def test_nbgrader_accepts_the_released_notebook(name):
    notebook = read(CHECKOUT.released(name) / f"{name}.ipynb", as_version=4)
    validate(notebook)
    labelled = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    assert [cell.metadata.nbgrader.checksum for cell in labelled] == list(map(compute_checksum, labelled))
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in labelled) >= master(name).max_points


def leaked(cell, public):
    """The lines of a solution that are in `public`, unless they are short, or quoted in the text as a tip."""
    lines = {line.strip() for line in cell.solution.split("\n") if line not in cell.text.split("\n")}
    return sorted(line for line in lines if len(line) >= 25 and line in public.replace(f"`{line}`", ""))


def test_one_line_of_a_solution_is_a_leak():
    (cell,) = (cell for cell in master().having("answer") if cell.name == "pocket")
    line = max(leaked(cell, cell.solution), key=len)
    assert leaked(cell, f"{cell.text}\n# {line}") == [line]


@every_assignment
def test_nothing_secret_is_released(name):
    files = read_tree(CHECKOUT.released(name))
    private = {path.name for path in CHECKOUT.private(name).iterdir()}
    assert not any("private" in file or file.rpartition("/")[2] in private for file in files)
    cells = json.loads(files.pop(f"{name}.ipynb"))["cells"]
    public = "\n".join([*map(text_of, cells), *(content.decode() for content in files.values())])
    assert "SOLUTION" not in public
    assert "import autograder" not in public and "from autograder" not in public
    for cell in master(name).having("answer", "written"):
        assert not leaked(cell, public), cell.name
    for path in CHECKOUT.private(name).glob("test_*.py"):
        tests = [node.name for node in ast.parse(path.read_text()).body if isinstance(node, ast.FunctionDef)]
        assert not [test for test in tests if test.startswith("test_") and test in public]


def test_the_checkout_has_the_files_that_init_writes():
    assert (ROOT / "course.toml").read_text() == from_template("course.toml", seed="public", language="en")
    assert (ROOT / "nbgrader_config.py").read_text() == (TEMPLATES / "nbgrader_config.py.txt").read_text()


def test_git_would_stage_nothing_of_a_class_taught_in_the_checkout():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    private = [
        "gradebook.db",
        "submitted/a",
        "received/a",
        "autograded/a",
        "feedback/a",
        "outbox/a",
        "backups/a",
    ]
    ignored = subprocess.run(
        ["git", "check-ignore", *private], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert ignored.stdout.split() == private
