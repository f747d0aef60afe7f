"""Answers with several faults, through the real grader, and the lines that the feedback gives to paste."""

from functools import cache

import numpy as np
import pytest
from support import CHECKOUT, master, model, notebook

from autograder.checks.calls import Call
from autograder.checks.render import render_difference
from autograder.core.messages import Message
from autograder.core.result import Check, ExerciseResult
from autograder.intake.graft import Code
from autograder.kinds.lesson.catalogue import Catalogue, Variant
from autograder.kinds.lesson.examples import examples_for
from autograder.kinds.lesson.exercise import load_exercises
from autograder.kinds.lesson.nesting import nested
from autograder.kinds.lesson.pasting import unshown
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.program import Program
from autograder.sandbox.replies import Local

pytestmark = pytest.mark.slow

IN_PLACE = """
def margin_update(w, x, y, rate=1.0):
    w = np.asarray(w, dtype=float)
    if y * np.dot(w, x) < 0:
        w += rate * y * x
    return w
"""
RIDGE = """
def ridge(Xh, y, lam):
    return np.linalg.solve(Xh.T @ Xh + len(y) * lam * np.identity(Xh.shape[1]), Xh.T @ y)
"""
OVERLAP = """
def separates(Xh, y, w):
    p = 1 / (1 + np.exp(-(Xh @ w)))
    return p[y == 1].min() > p[y == 0].max()
"""
NO_LIMIT = """
def fit_glm(Xh, y, family, max_iter=100, tol=1e-8):
    w = np.zeros(Xh.shape[1])
    for _ in range(200):
        g = glm_gradient(Xh, y, w, family)
        if np.linalg.norm(g) <= tol:
            return w, True
        d = np.linalg.solve(Xh.T * glm_variance(Xh @ w, family) @ Xh / len(y), g)
        loss = glm_loss(Xh, y, w, family)
        while not glm_loss(Xh, y, w - d, family) <= loss + 1e-12 * (1 + abs(loss)):
            d = 0.4 * d
        w = w - d
    return w, False
"""


@cache
def suites(lesson):
    return load_exercises(CHECKOUT, master(lesson), examples_for(CHECKOUT, lesson))


def names(lesson, exercise, source):
    suite, namespace = suites(lesson)[exercise], dict(model(lesson))
    exec(source, namespace)
    student = Local(namespace)
    return {name for name, _ in suite.diagnostician.diagnose(student, suite.attempt(student).places).names}


def test_two_mistakes_that_act_on_each_other():
    found = names("regularization", "ridge", RIDGE)
    assert found == {"ridge_penalises_the_intercept", "ridge_of_the_mean_error"}


def test_a_warning_beside_a_wrong_result_is_not_its_cause():
    true = {"any_threshold", "extreme_of_an_empty_class", "probabilities_round_to_half"}
    assert names("irls", "separates", OVERLAP) <= true


def test_a_limit_that_is_ignored_is_not_off_by_one():
    assert names("glm", "fit_glm", NO_LIMIT) == {"ignored_argument"}


@pytest.mark.parametrize("loop", ["while f(x) < 0: pass", "x = f(x)\n    while x < 0: x -= 1"])
def test_entries_that_never_end_together_are_stopped(loop):
    namespace = {"f": abs}
    exec(f"def outer(x):\n    {loop}", namespace)
    entries = [Variant("f", "outer", "", namespace["outer"], "plain_f"), Variant("f", "inner", "", int, "")]
    reply = nested(Catalogue(entries), "f", "outer", "inner").call(Call("f", (-1,), {}))
    assert (reply.error.kinds[0], namespace["f"]) == ("TimeoutError", abs)


def test_the_json_names_both_and_the_pasted_lines_show_the_changed_argument(grade):
    result = grade(notebook(margin_update=IN_PLACE), only="margin_update")
    (entry,), (exercise,) = result.summary("a.ipynb")["exercises"], result.exercises
    assert entry["mistakes"][0] == entry["mistake"] == "ignores_zero_margin"
    assert entry["mistakes"][1:] in (["updates_in_place"], ["changed_argument"])
    assert all(str(mistake.hint) in entry["message"] for mistake in exercise.named)
    check, namespace = exercise.checks[-1], {"np": np}
    exec(IN_PLACE + check.call, namespace)
    assert check.call.endswith("\nw")
    assert namespace["w"] != pytest.approx(eval(str(check.expected)))


def test_a_result_that_was_stored_with_one_mistake_opens():
    stored = {"name": "f", "status": "failed", "points": 0, "max_points": 1, "mistake": "odds"}
    assert ExerciseResult.model_validate(stored).mistakes == ["odds"]


def test_a_call_that_never_ends_comes_with_a_warning(grade):
    endless = "def margins(Xh, y, w):\n    while len(y):\n        pass"
    check = grade(notebook(margins=endless), only="margins").exercises[0].checks[0]
    assert check.call.startswith("margins(")
    assert "may never end" in str(check.message)


@pytest.mark.parametrize("gap", [1e-11, 1.0])
def test_a_difference_that_print_would_hide_is_picked_out(gap):
    right = np.arange(100.0)
    wrong = right + gap * (right == 50)
    call, got, expected = render_difference(Call("f", (3,), {}), (1, wrong), (1, right))
    assert (call, float(got), float(expected)) == ("float(f(3)[1][50])", 50 + gap, 50)


@pytest.mark.parametrize(("label", "is_shown"), [(-1, True), (1, False)])
def test_the_audit_demands_a_call_that_shows_the_mistake(pristine, label, is_shown):
    cells = [*master().model_solution(), "def margins(Xh, y, w):\n    return Xh @ w"]
    call = f"margins(np.ones((1, 2)), np.array([{label}]), np.ones(2))"
    check = Check(title=Message("It is right."), passed=False, call=call)
    result = ExerciseResult(name="margins", status="failed", points=0, max_points=1, checks=(check,))
    program = Program([Code(Message("a cell"), text) for text in cells])
    with open_assignment(pristine, "perceptron").sandboxes(confined=True) as server:
        breach = unshown(result, program, suites("perceptron")["margins"], master(), server)
    assert ("does not show it" in breach) != is_shown


def test_a_banned_call_is_quoted_with_its_line():
    cell = "def fit(A, b):\n    # not inv(A)\n    B = np.linalg.inv(A)\n    return B @ b"
    program = Program([Code(Message("a cell"), text) for text in ("other = np.linalg.inv(C)", cell)])
    line = program.line_calling("numpy.linalg.inv", "fit")
    assert str(line.message) == "a cell, line 3: B = np.linalg.inv(A)"
