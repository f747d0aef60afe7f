"""`linlab update`, on a course made by 0.1.0 and on one that a later Linlab has outgrown."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from batch.classes import grade_now, grades, query
from support import CHECKOUT

from autograder.authoring import bundled
from autograder.authoring.init import create_course
from autograder.authoring.update import Update
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree
from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.course.questions import load_questions
from autograder.exports.release import release
from autograder.kinds.shared import mastered

MARKS = "auto_score, manual_score, extra_credit, needs_manual_grade"


def update(course, name=None, dry_run=False):
    return {step.name: step.state for step in Update(Course.open(course.root), dry_run).run(name)}


def files(course):
    kept = read_tree(course.root).items()
    return {name: content for name, content in kept if not name.startswith((".linlab", "gradebook.db"))}


def append(path, text):
    path.write_text(path.read_text() + text)


def stored(course):
    return grades(course, MARKS), query(course, "SELECT * FROM comment ORDER BY id")


@pytest.fixture
def unused(old):
    """The course of 0.1.0 before its term began."""
    for folder in ("submitted", "received", "outbox"):
        shutil.rmtree(old.root / folder)
    old.gradebook.unlink()
    return old


@pytest.mark.slow
def test_a_course_of_0_1_0_loses_no_edit_grade_or_mark(old, cli, monkeypatch):
    monkeypatch.chdir(old.root)
    append(old.master_script("quiz"), "\n# %% [markdown]\n# Good luck.\n")
    before, marks = files(old), stored(old)
    assert "would be put in updates/quiz/" in cli("update", "--dry-run")
    assert "perceptron: would be updated" in cli("update", "perceptron", "--dry-run")
    assert files(old) == before

    assert update(old) == {"perceptron": "in use", "quiz": "edited"}
    assert update(old, "quiz") == {"quiz": "edited"}
    assert files(old).items() >= before.items()
    offered, latest = read_tree(old.updates / "quiz"), read_tree(CHECKOUT.source("quiz"))
    asked, every = (tomllib.loads(tree.pop("private/questions.toml").decode()) for tree in (offered, latest))
    assert offered == latest
    assert asked["question"] == [q for q in every["question"] if q["topic"] != "pipeline"]  # a later lesson

    assert "grade perceptron --dry-run" in cli("update", "perceptron")
    assert read_tree(old.source("perceptron")) == read_tree(CHECKOUT.source("perceptron"))
    assert old.assignments() == ["perceptron", "quiz", "ps"] and stored(old) == marks
    (backup,) = old.backups.glob("update-*")
    copies = {name: content for name, content in before.items() if name.split("/")[1:2] == ["perceptron"]}
    assert read_tree(backup).items() >= {c for c in copies.items() if not c[0].startswith("received")}
    assert stored(backup / "gradebook.db") == marks

    assert not grade_now(old, "perceptron").faults
    assert {key: row[1:] for key, row in stored(old)[0].items()} == {k: r[1:] for k, r in marks[0].items()}
    assert grades(old)["ana", "pocket"] == 5 and stored(old)[1] == marks[1]
    assert update(old) == {"perceptron": "current", "quiz": "edited"}


@pytest.mark.slow
def test_what_an_editor_leaves_behind_is_no_edit(unused):
    script = unused.master_script("perceptron")
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    for name in (".DS_Store", "figures.py~", "Thumbs.db"):
        (unused.source("perceptron") / name).write_text("x")
    assert update(unused) == {"perceptron": "updated", "quiz": "updated"}
    assert load_master(unused, "perceptron").max_points == 20


def _type_into_the_released_notebook(folder):
    path = folder.parents[1] / "assignments/perceptron/perceptron.ipynb"
    content = json.loads(path.read_text())
    content["cells"][0]["source"].append(" Due on Friday.")
    path.write_text(json.dumps(content))


@pytest.mark.parametrize(
    "edit",
    [
        lambda folder: append(folder / "private/test_perceptron.py", "# mine\n"),
        lambda folder: (folder / "data/README.md").unlink(),
        lambda folder: (folder / "slides.pdf").write_text("mine"),
        lambda folder: (folder / "more").symlink_to("data"),
        _type_into_the_released_notebook,
    ],
)
def test_any_edit_keeps_the_whole_assignment(unused, edit):
    edit(unused.source("perceptron"))
    before = files(unused)
    assert update(unused, "perceptron") == {"perceptron": "edited"}
    assert files(unused).items() >= before.items()


@pytest.mark.slow
def test_a_released_assignment_is_left_alone(unused):
    release(unused, "perceptron")
    assert update(unused) == {"perceptron": "in use", "quiz": "updated"}


def test_nothing_comes_back_that_was_left_out_or_deleted(unused):
    shutil.rmtree(unused.source("quiz"))
    assert update(unused) == {"perceptron": "updated"}
    assert update(unused, "glm") == {"glm": "absent"}
    assert unused.assignments() == ["perceptron", "ps"]
    with pytest.raises(LinlabError, match="Linlab has no assignment 'ps'"):
        update(unused, "ps")


def test_work_done_on_an_offered_version_is_backed_up(unused):
    update(unused, "glm")
    append(unused.updates / "glm/figures.py", "# mine\n")
    update(unused, "glm")
    (copy,) = unused.backups.glob("update-*/updates/glm/figures.py")
    assert copy.read_text().endswith("# mine\n")


@pytest.mark.parametrize("failing", range(5))
def test_a_failure_half_way_leaves_the_old_version_whole(unused, monkeypatch, failing):
    before, rename, moves = files(unused), Path.rename, []

    def flaky(path, target):
        moves.append(path)
        if path.is_dir() and len(moves) == failing + 2:
            raise OSError("No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", flaky)
    with pytest.raises(OSError, match="No space"):
        update(unused, "perceptron")
    assert {name: content for name, content in files(unused).items() if name in before} == before


@pytest.mark.slow
def test_a_later_linlab_keeps_the_courses_choices(tmp_path, monkeypatch):
    monkeypatch.setattr(mastered, "solved_notebook", lambda *_: b"{}")
    course = create_course(tmp_path / "course", ["perceptron", "glm", "quiz"], seed="tests")
    asked = [question.id for question in load_questions(course, "quiz")]
    append(course.master_script("glm"), "# mine\n")
    assert update(course) == {"perceptron": "current", "glm": "own", "quiz": "current"}

    later = create_course(tmp_path / "later", ["quiz"], seed="tests")
    append(later.master_script("quiz"), "\n# %% [markdown]\n# Good luck.\n")
    monkeypatch.setattr(bundled, "BUNDLED", later)
    settings, before = (course.root / "course.toml").read_text(), read_tree(course.source("quiz"))
    append(course.root / "course.toml", "[assignments.quiz]\npoints.gone = 3\n")
    assert update(course, "quiz") == {"quiz": "failed"} and read_tree(course.source("quiz")) == before

    (course.root / "course.toml").write_text(f"{settings}[assignments.quiz]\npoints.{asked[0]} = 3\n")
    assert update(course, "quiz") == {"quiz": "updated"}
    master = load_master(Course.open(course.root), "quiz")
    assert list(master.exercises) == asked and master.max_points == len(asked) + 2
    assert "Good luck." in [cell.text for cell in master.cells]
