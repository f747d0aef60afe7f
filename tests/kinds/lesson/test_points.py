"""What a partly right answer earns."""

from dataclasses import replace

import pytest
from support import CHECKOUT, master, model, notebook, variant

from autograder.kinds.lesson.examples import examples_for
from autograder.kinds.lesson.exercise import load_exercises
from autograder.sandbox.replies import Local
from autograder.testing import edge

pytestmark = pytest.mark.slow

SIGN = "np.where(Xh @ w >= 0, 1, -1)"


@pytest.mark.parametrize(
    ("result", "share"),
    [
        ("np.where(Xh @ w > 0, 1, -1)", 0.85),
        (f"{SIGN}[:, None]", 0.8),
        ("np.sign(Xh @ w)[:, None]", 0.65),
        ("np.sign(np.round(Xh @ w, 9))[:, None]", 0.5),
        (f"-{SIGN}[:, None]", 0),
        (f"np.tile({SIGN}, (2, 1))", 0),
        (f"{SIGN} if np.abs(Xh @ w).min() == 0 else None", 0),
    ],
    ids=["tie", "column", "two slips", "three slips", "wrong column", "matrix", "only the edge"],
)
def test_each_kind_of_slip_has_its_cost(grade, result, share):
    (predict,) = grade(
        notebook(predict=f"def predict(Xh, w):\n    return {result}"), only="predict"
    ).exercises
    assert (predict.status, predict.points) == ("failed", pytest.approx(share * predict.max_points))


def test_a_wrong_shape_is_reported_once(grade):
    column = f"def predict(Xh, w):\n    return {SIGN}[:, None]"
    (predict,) = grade(notebook(predict=column), only="predict").exercises
    (failed,) = [check for check in predict.checks if not check.passed]
    assert "column" in str(failed.message)
    assert predict.mistake == "wrong_shape"


def test_one_kind_costs_once(grade):
    (perceptron,) = grade(notebook(perceptron=variant("always_converged")), only="perceptron").exercises
    assert sum(not check.passed for check in perceptron.checks) > 1
    assert perceptron.points == pytest.approx(0.8 * perceptron.max_points)


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="Choose from: tie"):
        edge("predict", "typo")


def suite_of(lesson, name):
    return load_exercises(CHECKOUT, master(lesson), examples_for(CHECKOUT, lesson))[name]


def test_pinned_examples_pay_only_after_drawn_ones():
    suite = suite_of("least_squares", "qr_solve")
    right = model("least_squares")["qr_solve"]
    knows_longley = Local({"qr_solve": lambda Xh, y: right(Xh, y) if len(y) == 16 else None})
    attempt = suite.attempt(knows_longley)
    assert (attempt.failures["test_nine_digits_on_longley"], attempt.points) == (None, 0)
    # An exercise with no drawn test keeps its partial points.
    pinned = replace(suite, tests=[test for test in suite.tests if not test.is_drawn])
    assert 0 < pinned.attempt(knows_longley).points < suite.exercise.points


@pytest.mark.parametrize("cutoff", ["1e-6", "1e-12", "1e-30", "1e-14 * z.max()"])
def test_a_lasso_that_skips_tiny_columns_loses_points(cutoff):
    suite, namespace = suite_of("regularization", "lasso"), dict(model("regularization"))
    source = next(cell.solution for cell in master("regularization").having("answer") if cell.name == "lasso")
    exec(source.replace("z[j] > 0", f"z[j] > {cutoff}"), namespace)
    assert suite.attempt(Local(namespace)).points == pytest.approx(0.8 * suite.exercise.points)
