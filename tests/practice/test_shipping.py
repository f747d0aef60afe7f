"""What a notebook carries, and that it changes no grade."""

import ast
import json
import re
import subprocess
import sys

import pytest
from support import CHECKOUT, as_bytes, hand_in, master, notebook

from autograder.core.errors import LinlabError
from autograder.core.messages import NOTHING, Message
from autograder.course.layout import Course
from autograder.course.master import HELPERS, model_answers, text_of
from autograder.exports.release import release
from autograder.intake.choose import Intake
from autograder.kinds.lesson.demands import Prober, changed_at, loosened, widen
from autograder.kinds.open import open_assignment
from autograder.kinds.shared import mastered
from autograder.kinds.shared.bundle import helper_cell_in, unpacked
from autograder.practice.expected import shortfall
from autograder.testing import assert_close


def carried(course, name):
    return unpacked(helper_cell_in(course.released(name) / f"{name}.ipynb"))


def answered(work):
    answers = {f"{name}-answer": text for name, text in model_answers(master()).items()}
    return work | {
        "cells": [cell | {"source": answers.get(cell["id"], cell["source"])} for cell in work["cells"]]
    }


def as_script(work):
    return "\n\n".join(text_of(cell) for cell in work["cells"] if cell["cell_type"] == "code")


@pytest.mark.parametrize("name", CHECKOUT.assignments())
def test_no_private_code_is_carried(name):
    files = carried(CHECKOUT, name)
    public = b"\n".join(files.values()).decode()
    modules = {file.split("/")[1] for file in files if file.startswith("linlab_checks/")}
    assert modules <= {"__init__.py", "core", "checks", "practice", "testing", "kinds"}
    assert not [file for file in files if "kinds/lesson" in file or "questions" in file]
    for path in set(CHECKOUT.private(name).glob("*.py")) - {CHECKOUT.private(name) / "practice.py"}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Return) and len(line := ast.unparse(node)) > 50:
                assert line not in public
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
                assert node.name not in public
    if name == "quiz":
        assert {file for file in files if not file.endswith(".py")} == {"settings.json"}


def test_a_function_that_a_test_passes_does_not_ship_if_it_solves_an_exercise():
    (tests,) = CHECKOUT.private("regularization").glob("test_*.py")
    records = carried(CHECKOUT, "regularization")["practice/exercises/choose_lambda.json"].decode()
    assert "np.linalg.solve(np.transpose(Xh) @ Xh + lam" in tests.read_text()
    assert "lambda Xh" in records and "np.linalg.solve" not in records


def test_the_demand_on_a_result_is_the_tests_own():
    right = ([1.0, 2.0], 5.0, 7.0, (2, 0))

    def objection(path, change):
        try:
            close, rough, _, indices = changed_at(right, path, change)
            assert_close(close, right[0], rtol=1e-9, atol=0)
            assert_close(rough, 5, atol=1e-4)
            assert set(indices) == {0, 2}
        except (AssertionError, TypeError) as error:
            return next((said for said in error.args if isinstance(said, Message)), NOTHING)
        return None

    demand = Prober(objection).demand(right)
    assert not shortfall([(1 + 9e-10, 2 - 1.9e-9), 5.0001, "unread", frozenset({0, 2})], right, demand)
    for wrong in ([1 + 1e-7, 2], 5, 7, [0, 2]), ([1, 2], 5.1, 7, [0, 2]), ([1, 2], 5, 7, [0]):
        assert shortfall(wrong, right, demand)
    other = ([3.0, 0.0], *right[1:])
    assert not shortfall(other, right, loosened(demand, widen(demand, right, other)))


@pytest.mark.slow
def test_the_one_file_notebook_runs_alone_and_grades_like_the_other(course, grade, tmp_path):
    alone = answered(json.loads(release(course, "perceptron").one_file.read_text()))
    (tmp_path / "figures.py").write_text("mine")
    script = "import sys; sys.modules['autograder'] = None\n" + as_script(alone)
    (tmp_path / "run.py").write_text(f"{script}\n{helper_cell_in(course.outbox / 'perceptron.ipynb')}")
    done = subprocess.run(
        [sys.executable, "run.py"],
        cwd=tmp_path,
        env={"MPLBACKEND": "Agg"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.count("✓") == len(master().exercises), done.stderr
    assert (tmp_path / "figures.py").read_text() == "mine"
    assert [path.name for path in tmp_path.rglob("*-files")] == ["perceptron-files"]
    assert grade(alone) == grade(notebook())
    assert grade(as_script(alone), "perceptron.py") == grade(as_script(notebook()), "perceptron.py")


@pytest.mark.parametrize("name", ["perceptron", "quiz"])
def test_the_helpers_of_an_earlier_release_are_not_the_students_work(old, name):
    earlier = json.loads((old.released(name) / f"{name}.ipynb").read_text())
    (helpers,) = (cell for cell in earlier["cells"] if cell["id"] == HELPERS)
    work = json.loads(json.dumps(master(name).notebook).replace("@linlab_check(", "@check("))
    work["cells"] = [helpers if cell["id"] == HELPERS else cell for cell in work["cells"]]
    intake = Intake(master(name), ())
    found, usual = (intake.choose(hand_in(one, f"{name}.ipynb")) for one in (work, master(name).notebook))
    assert (found.repairs, found.touched, found.digest) == ([], False, usual.digest)
    script = intake.read("work.py", as_bytes(as_script(work)))
    assert not any(re.search("CheckFailed|read_answer", code.text) for code in script.program)


@pytest.mark.slow
def test_practice_can_be_switched_off_and_is_never_released_stale(course, monkeypatch):
    monkeypatch.setattr(mastered, "solved_notebook", lambda *_: b"")
    path = course.root / "course.toml"
    settings = 'practice = "examples"\n' + path.read_text()
    path.write_text(settings + '[assignments.Perceptron]\npractice = "hints"')
    assert release(Course.open(course.root), "perceptron").one_file
    path.write_text(settings)
    off = Course.open(course.root)
    with pytest.raises(LinlabError, match="linlab build perceptron"):
        release(off, "perceptron")
    open_assignment(off, "perceptron").build()
    assert not [file for file in carried(off, "perceptron") if file.startswith("practice/")]
    assert release(off, "perceptron").one_file


@pytest.mark.slow
def test_a_course_of_the_last_release_gets_practice_that_alarms_no_right_answer(old, monkeypatch):
    monkeypatch.setattr(mastered, "solved_notebook", lambda *_: b"")
    assert release(old, "perceptron").one_file is None
    open_assignment(old, "perceptron").build()
    trials = open_assignment(old, "perceptron").audit(0, "pocket", confined=True)
    assert {trial.practice for trial in trials if trial.kind == "right"} == {"passed"}
    assert [trial.breach for trial in trials if "looks up" in trial.name] == [""]
