"""The checks that a built notebook carries, run as a student runs them."""

import json
import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from support import CHECKOUT, master, variant

from autograder.course.master import HELPERS, text_of
from autograder.kinds.lesson.rehearsal import Rehearsal
from autograder.kinds.shared.bundle import helper_cell, unpacked

_PARTS = re.split(r"(?m)^### (\w+) (\w+): (.*)\n", Path(__file__).with_name("answers.txt").read_text())[1:]
ANSWERS = list(zip(*[iter(_PARTS)] * 4, strict=True))


def cells_of(lesson):
    return {cell["id"]: text_of(cell) for cell in master(lesson).notebook["cells"]}


@cache
def rehearsal(lesson):
    return Rehearsal(master(lesson), cells_of(lesson)[HELPERS], CHECKOUT.released(lesson))


@pytest.fixture
def notebook(capsys, tmp_path, monkeypatch):
    """A function that opens a lesson in IPython, and gives one that runs cells and returns what they show."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # which IPython replaces

    def open_lesson(lesson, seconds=10, solved=True):
        shell, cells = InteractiveShell(), cells_of(lesson)

        def run(*texts):
            capsys.readouterr()
            for text in texts:
                shell.run_cell(cells.get(text, text), store_history=True)
            return capsys.readouterr().out

        files = unpacked(cells[HELPERS]) | {"settings.json": json.dumps({"seconds": seconds}).encode()}
        run(helper_cell(files), *(master(lesson).model_solution() if solved else ()))
        return run

    return open_lesson


@pytest.mark.slow
@pytest.mark.parametrize("lesson", sorted({lesson for _, lesson, _, _ in ANSWERS}))
def test_answers_from_no_catalogue_are_told_apart(lesson):
    misjudged = [
        (about, failure)
        for kind, its_lesson, about, source in ANSWERS
        if its_lesson == lesson
        and bool(failure := rehearsal(lesson).check(re.findall(r"(?m)^def (\w+)", source)[-1], [source]))
        != (kind == "wrong")
    ]
    assert misjudged == []


def test_a_mistake_gets_its_property_a_call_both_results_and_its_hint(notebook):
    run = notebook("perceptron")
    said = run("def predict(Xh, w):\n    return np.where(Xh @ w > 0, 1, -1)", "predict")
    assert said.startswith("✗ predict: the result at [") and "Traceback" not in said
    rows = dict(re.findall(r"(?ms)^([A-Z][\w ]+): +(.*?)$(?!\n )", said))
    assert rows["Property"] == "A score of exactly 0 gives +1." and "0" in rows["Hint"]
    pasted = f"print({rows['Call']}.tolist())"
    assert run(pasted).strip() == rows["Returned"] != rows["Should be"]
    assert run(*master().model_solution(), pasted).strip() == rows["Should be"]
    assert run("predict") == "✓ predict passes the worked examples and the practice calls.\n"


@pytest.mark.parametrize(
    ("lesson", "name", "code", "says"),
    [
        (
            "least_squares",
            "normal_equations",
            "return np.linalg.inv(Xh.T @ Xh) @ Xh.T @ y",
            "calls numpy.linalg.inv",
        ),
        ("least_squares", "min_norm_solve", "return np.zeros(7)", "where (w, rank) was asked for"),
        ("least_squares", "min_norm_solve", "return np.zeros(Xh.shape[1])", "where (w, rank) was asked for"),
        ("least_squares", "regression_metrics", "return np.zeros(4)", "the result is not a dict"),
        (
            "least_squares",
            "mse_gradient",
            "assert len(y) == 1000",
            "your own code failed (in mse_gradient: `assert",
        ),
        ("least_squares", "mse_gradient", "raise NotImplementedError()", "mse_gradient is not written yet"),
        (
            "cross_entropy",
            "logit",
            "import scipy.special as s; return s.logit(p)",
            "calls scipy.special.logit",
        ),
        ("perceptron", "margins", "m = y * (Xh @ w); w *= 2; return m", "changes the caller's `w`"),
    ],
)
def test_the_first_line_is_one_plain_sentence(notebook, lesson, name, code, says):
    (stub,) = (cell.text for cell in master(lesson).having("answer") if cell.name == name)
    said = notebook(lesson)(stub.replace("raise NotImplementedError()", code), name)
    assert said.startswith(f"✗ {name}: ") and says in said.partition("\n")[0] and "Traceback" not in said
    assert type(np.linalg.inv).__module__.startswith("numpy")


@pytest.mark.parametrize(
    ("lesson", "name", "entry", "says"),
    [
        ("irls", "hessian", "square_matrix", "N × N"),
        ("cross_entropy", "sigmoid", "overflows_on_the_way", "overflow"),
        ("perceptron", "pocket", "records_counts", "Record fractions"),
    ],
)
def test_what_no_recorded_value_shows_is_noticed(lesson, name, entry, says):
    assert says in str(rehearsal(lesson).check(name, [variant(entry, lesson)]))


@pytest.mark.parametrize(
    ("name", "code", "mistakes"),
    [
        ("margins(Xh, y, w)", "Xh @ w / np.linalg.norm(w)", "divides_by_the_norm forgets_the_labels"),
        ("predict(Xh, w)", "np.sign(Xh[:, 1:] @ w[1:])", "predicts_without_intercept zero_stays_zero"),
        ("add_intercept(X)", "np.c_[X, np.zeros(len(X))]", "ones_last zeros_first"),
        ("add_intercept(X)", "np.c_[X, np.full(len(X), 2)]", ""),
    ],
)
def test_two_mistakes_are_both_named_even_if_they_act_on_each_other(name, code, mistakes):
    failure = rehearsal("perceptron").check(name.partition("(")[0], [f"def {name}: return {code}"])
    assert sorted(failure.mistakes) == mistakes.split()


def test_two_mistakes_of_a_random_exercise_are_named_by_the_rules_that_they_break():
    swapped = "def stratified_split(y, fraction, seed=0, f=stratified_split): return f(y, fraction, 42)[::-1]"
    failure = rehearsal("evaluation").check("stratified_split", [swapped])
    assert sorted(failure.mistakes) == ["parts_swapped", "seed_is_fixed"]


def test_a_check_before_its_function_says_which_cell_to_run(notebook):
    said = notebook("perceptron", solved=False)("predict")
    assert (
        said
        == "✗ predict: `predict` is not defined yet, so run the cell that defines it, and then this one.\n"
    )


def test_an_endless_loop_is_stopped_and_named_even_if_it_catches_everything_once(notebook):
    code = (
        "def margins(Xh, y, w):\n    try:\n        y = -y\n        while True: y = -y\n    except:\n"
        "        while len(y):\n            y = -y"
    )
    run = notebook("perceptron", seconds=0.1)
    assert "never ends, and was stopped after 0.1 s (in margins: `while len(y):`)" in run(code, "margins")


def test_the_fault_of_an_earlier_function_is_laid_there(notebook):
    run = notebook("perceptron")
    caller = "def error_rate(Xh, y, w):\n    return np.mean(predict(Xh, w) != y)"
    said = run("def predict(Xh, w):\n    return np.sign(Xh @ w)", caller, "error_rate")
    assert said.startswith("✗ error_rate: it calls predict, which fails its own check.")


def test_a_lessons_variable_is_noticed_but_not_the_students_own_of_that_name(notebook):
    run = notebook("perceptron")
    shown = next(c.text for c in master().having("shown") if re.search(r"(?m)^Xh = ", c.text))
    setting = re.search(r"(?m)^Xh = .*", shown)[0]
    run("X = np.ones((2, 2))", setting)
    leaning = "def add_intercept(X):\n    return np.c_[np.ones(len(X)) + 0 * Xh[0, 0], X]"
    assert "`Xh` is a variable of the lesson" in run(leaning, "add_intercept")
    assert run("print(Xh.shape)") == "(2, 3)\n"
    assert run("Xh = np.eye(2)", "add_intercept").startswith("✓")


def test_a_students_own_check_and_expect_are_left_alone(notebook):
    run = notebook("perceptron")
    assert run("def check(x): return 7\nexpect = 8", "predict").startswith("✓")
    assert run(HELPERS, "predict", "print(check(0), expect)").endswith("7 8\n")


def test_an_answer_whose_cell_failed_is_not_ticked_for_its_earlier_value(notebook):
    run, name = notebook("quiz", solved=False), next(iter(master("quiz").exercises))
    assert "✓" in run(f'{name} = "A"', name)
    run(f"{name} = C")
    assert run(name).startswith(f"✗ {name}: its cell failed, so put your answer in quotes")
    assert "✓" in run(f'{name} = "A"', name)

    run = notebook("perceptron")
    run("def predict(Xh, w):\n    return (")
    assert run("predict").startswith("✗ predict: its cell stopped with an error (SyntaxError)")
