"""Mistakes are named by what the code does, however it is written, and only when that is certain."""

import inspect

import numpy as np
import pytest
from support import model, notebook

from autograder.checks.calls import Call
from autograder.checks.diagnose import Diagnostician
from autograder.checks.probes import Comparison
from autograder.sandbox.replies import Local

pytestmark = pytest.mark.slow

POCKET = """
import random
def pocket(Xh, y, max_updates=1000, seed=0):
    random.seed(seed)
    w = np.zeros(len(Xh[0]))
    best = w.copy()
    errors = [error_rate(Xh, y, w)]
    for step in range(max_updates):
        bad = [i for i, m in enumerate(margins(Xh, y, w)) if m <= 0]
        if not bad:
            break
        i = random.choice(bad)
        w += y[i] * Xh[i]
        if error_rate(Xh, y, w) < min(errors):
            best = w.copy()
        errors.append(min(error_rate(Xh, y, w), *errors[-1:]))
    return best, errors
"""
APPEND = "errors.append(min(error_rate(Xh, y, w), *errors[-1:]))"


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ("w.copy()", "w", "returns_last"),
        ("return best", "return w", "returns_last"),
        (APPEND, "errors.append(error_rate(Xh, y, w))", "records_current_error"),
        (APPEND, "    errors.append(error_rate(Xh, y, w))", "records_only_improvements"),
        ("best, errors\n", "best, errors[1:]\n", "omits_the_start"),
        ("m <= 0", "m < 0", "finds_no_row"),
        ("if not bad", "if not bad or errors[-1] == 0", "stops_without_errors"),
        ("range(max_updates)", "range(1, max_updates)", "one_update_too_few"),
        ("range(max_updates)", "range(max_updates + 1)", "one_update_too_many"),
        ("random.choice(bad)", "bad[0]", "takes_the_first_row"),
        ("random.seed(seed)", "random.seed(42)", "ignored_argument"),
        ("random.seed(seed)", "random.seed(seed or None)", "not_repeatable"),
        ("random.seed(seed)", "pass", "not_repeatable"),
        ("w += y[i] * Xh[i]", "w += y[i] * Xh[i] / 3", None),
    ],
)
def test_a_randomised_exercise_with_another_generator(grade, old, new, mistake):
    assert old in POCKET
    pocket = grade(notebook(pocket=POCKET.replace(old, new))).exercises[-1]
    assert (pocket.status, pocket.mistake) == ("failed", mistake)


def test_the_failing_call_can_be_pasted(grade):
    wrong = "def margins(Xh, y, w):\n    return y * (Xh @ w) + (len(y) > 2)"
    check = grade(notebook(margins=wrong)).exercises[2].checks[0]
    theirs = {"np": np}
    exec(wrong, theirs)
    got, expected = eval(check.call, theirs), eval(check.call, dict(model()))
    assert got == pytest.approx(expected + 1)
    assert len(got) <= 4
    assert eval(str(check.got)) == pytest.approx(got)
    assert eval(str(check.expected)) == pytest.approx(expected)


@pytest.mark.parametrize(("calls", "mistake"), [(30, "forgets_the_labels"), (17, None)])
def test_a_diagnosis_that_is_cut_short_needs_most_of_its_evidence(grade, calls, mistake):
    wrong = f"""
import os
left = iter(range({calls}))
def margins(Xh, y, w):
    if next(left, None) is None:
        os._exit(1)
    return Xh @ w
"""
    (margins,) = grade(notebook(margins=wrong), only="margins").exercises
    assert (margins.status, margins.mistake) == ("failed", mistake)


def test_students_who_fail_alike_are_grouped(grade):
    bodies = ["y * (Xh @ w) + 1", "[1 + a * sum(x * w) for x, a in zip(Xh, y)]", "y * (Xh @ w) ** 3"]
    results = [
        grade(notebook(margins=f"def margins(Xh, y, w):\n    return {b}")).exercises[2] for b in bodies
    ]
    assert [result.mistake for result in results] == [None] * 3
    assert results[0].behaviour == results[1].behaviour != results[2].behaviour


def right(v, shift=0.0):
    return np.logaddexp(0, v + shift) / len(v), float(np.mean(v))


def overflowing(v, shift=0.0):
    return np.log1p(np.exp(v + shift)) / len(v), np.mean(v)


def changing(v, shift=0.0):
    result = right(v, shift)
    v.sort()
    return result


@pytest.mark.parametrize(
    ("wrong", "mistake", "words"),
    [
        (lambda *a: (-right(*a)[0], right(*a)[1]), "sign_flipped", "Part of your result"),
        (lambda *a: tuple(2 * part for part in right(*a)), "constant_factor", "always 2 times"),
        (lambda *a: (right(*a)[0], np.sum(a[0])), "constant_factor", "always N times"),
        (lambda *a: (right(*a)[0][:, None], right(*a)[1]), "wrong_shape", "(n, 1) instead of shape (n,)"),
        (lambda *a: right(*a)[::-1], "wrong_order", "another order"),
        (lambda *a: (right(*a)[0].astype(int), right(*a)[1]), "integer_truncation", "fractions"),
        (lambda v, shift=0.0: right(v), "ignored_argument", "`shift`"),
        (lambda v, shift=1.0: right(v, shift), "wrong_default", "`shift`"),
        (lambda *a: (right(*a)[0].round(6), right(*a)[1]), "rounded_result", "6 decimals"),
        (lambda v, shift=0.0: right(np.add(v, 0.0, out=v.copy()), shift), "integer_input", "ints"),
        (overflowing, "overflow", "overflows"),
        (changing, "changed_argument", "`v`"),
        (lambda *a: (right(*a)[0] * (right(*a)[0].max() > 1), right(*a)[1]), None, ""),
        (lambda *a: None, "missing_return", "return"),
        (lambda *a: (right(*a)[0] + 1, right(*a)[1]), None, ""),
        (lambda *a: (right(*a)[0] * (2 if len(a[0]) > 3 else 1), right(*a)[1]), None, ""),
    ],
)
def test_general_mistakes_need_no_catalogue(wrong, mistake, words):
    rng = np.random.default_rng(0)
    calls = [Call("f", (rng.normal(1, 9, n), 0.5 * (n % 2)), {}) for n in (2, 3, 4, 5, 6, 7)]
    calls.append(Call("f", (np.array([900.0, 3.0]),), {}))
    calls.append(Call("f", (np.array([7, 2]), 0.5), {}))
    history = [(call, Local({"f": right}).call(call)) for call in calls]
    model, comparison = Local({"f": right}), Comparison([], None, None)
    diagnosis = Diagnostician("f", inspect.signature(right), model, comparison, [history]).diagnose(
        Local({"f": wrong})
    )
    assert diagnosis.mistake == mistake
    assert words in str(diagnosis.hint)
