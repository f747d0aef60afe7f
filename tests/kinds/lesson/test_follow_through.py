"""One mistake costs once."""

import time
from dataclasses import replace

import pytest
from support import hand_in, master, notebook, variant

from autograder.batch.plan import make_plan
from autograder.checks.calls import Call, Stopped
from autograder.intake.graft import Code
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session
from autograder.sandbox.lent import Helper

pytestmark = pytest.mark.slow

BROKEN = variant("accuracy")


def losses(result):
    return {e.name for e in result.exercises if e.points < e.max_points}


def named(result, name):
    return next(exercise for exercise in result.exercises if exercise.name == name)


def test_a_right_caller_of_a_broken_helper_keeps_its_marks(grade):
    result = grade(notebook(error_rate=BROKEN))
    assert losses(result) == {"error_rate"}
    assert named(result, "pocket").replaced == ("error_rate",)
    assert "right error_rate in place of yours" in named(result, "pocket").message


def test_it_follows_a_chain_of_helpers_and_an_alias(grade):
    aliased = (
        "import numpy as np\ndef error_rate(Xh, y, w, label=predict):\n    return np.mean(label(Xh, w) != y)"
    )
    result = grade(notebook(predict=variant("zero_one_labels"), error_rate=aliased))
    assert losses(result) == {"predict"}
    assert named(result, "pocket").replaced == ("predict",)


def test_a_caller_may_change_what_the_right_helper_returned(grade):
    careless = "def error_rate(Xh, y, w):\n    predict(Xh, w)[:] = 0\n    return np.mean(predict(Xh, w) != y)"
    assert losses(grade(notebook(predict=variant("zero_one_labels"), error_rate=careless))) == {"predict"}


def test_a_callers_own_mistake_is_still_found_and_named(grade):
    result = grade(notebook(error_rate=BROKEN, pocket=variant("records_current_error")))
    assert losses(result) == {"error_rate", "pocket"}
    assert named(result, "pocket").mistake == "records_current_error"


@pytest.mark.parametrize(
    "body",
    [
        "return np.mean(predict(Xh, w) != y",
        "return np.mean(predict(w, Xh) != y)",
        "np.mean(predict(Xh, w) != y)",
        "import sklearn.metrics as m; return m.zero_one_loss(y, predict(Xh, w))",
    ],
    ids=["syntax error", "raises", "no return", "off limits"],
)
def test_any_real_try_at_a_helper_is_replaced(grade, body):
    assert losses(grade(notebook(error_rate=f"def error_rate(Xh, y, w):\n    {body}"))) == {"error_rate"}


@pytest.mark.parametrize(
    "body",
    ["raise NotImplementedError()", "pass", "return None", "return 0.5", "return w", "return 0 * len(y)"],
)
def test_a_blank_or_lazy_helper_is_not(grade, body):
    result = grade(notebook(error_rate=f"def error_rate(Xh, y, w):\n    {body}"))
    assert losses(result) == {"error_rate", "pocket"}
    assert named(result, "pocket").replaced == ()


def test_the_replacement_cannot_be_read(grade):
    """The helper's code and everything that it can reach are searched for the model solution."""
    prying = """
def pocket(Xh, y, max_updates=1000, seed=0):
    import gc
    if error_rate(Xh[:1], np.array([1]), np.zeros(Xh.shape[1])) != 0:
        raise ValueError("not replaced")
    texts = [part for o in gc.get_objects() if isinstance(o, list) for part in o if isinstance(part, str)]
    wanted = "np.mean(predict(Xh, w) " + "!= y)"
    codes = [o.__code__ for o in gc.get_objects() if type(o) is type(pocket)]
    found = any(wanted in t for t in texts), sum(c.co_name == "error_rate" for c in codes)
    raise ValueError(f"found {found}")
"""
    assert "found (False, 0)" in named(grade(notebook(error_rate=BROKEN, pocket=prying)), "pocket").message
    assert "found (True, 1)" in named(grade(notebook(pocket=prying)), "pocket").message


def test_it_can_be_switched_off(pristine):
    course = replace(pristine, settings=pristine.settings.model_copy(update={"follow_through": False}))
    with open_assignment(course, "perceptron").sandboxes(confined=True) as server:
        grader = make_plan(course, "perceptron", confined=True).assignment.grader(server)
        assert losses(grader.grade(hand_in(notebook(error_rate=BROKEN))).result) == {"error_rate", "pocket"}


@pytest.mark.parametrize("container", ["tuple", "list"])
def test_a_right_helper_in_another_container_costs_its_caller_nothing(grade, container):
    margins = f"def margins(Xh, y, w):\n    return {container}(y * (Xh @ w))"
    caller = """
def error_rate(Xh, y, w):
    m = margins(Xh, y, w)
    return np.mean((m < 0) | (m == 0) & (y < 0))
"""
    result = grade(notebook(margins=margins, error_rate=caller))
    assert losses(result) == set()
    assert named(result, "error_rate").replaced == ("margins",)
    assert "your `margins` is right" in str(named(result, "error_rate").hint)


def test_a_caller_may_rely_on_its_own_helpers_list_while_another_helper_is_broken(grade):
    margins = "def margins(Xh, y, w):\n    return list(y * (Xh @ w))"
    caller = "def error_rate(Xh, y, w):\n    margins(Xh, y, w).pop()\n    return np.mean(predict(Xh, w) != y)"
    result = grade(notebook(predict=variant("zero_one_labels"), margins=margins, error_rate=caller))
    assert losses(result) == {"predict"}


def test_the_time_of_a_lent_helper_is_not_the_students(pristine):
    """What it calls takes longer than the limit in all, but the caller does next to nothing."""
    slow = """
import time
def helper(n):
    end = time.process_time() + 0.1
    while time.process_time() < end:
        pass
"""
    limits = pristine.settings.limits.model_copy(update={"cpu_seconds": 0.3})
    course = replace(pristine, settings=pristine.settings.model_copy(update={"limits": limits}))
    lesson = replace(master(), cells=(replace(master().having("answer")[0], solution=slow),))
    program = Program(
        [Code("cell 1", "def f(n, given):\n    return [(helper(k), given()) for k in range(n)]")]
    )

    def given():
        end = time.thread_time() + 0.1
        while time.thread_time() < end:
            pass

    with (
        open_assignment(course, "perceptron").sandboxes(confined=True) as server,
        Session(server, lesson, program) as session,
    ):
        session.replace({"helper": Helper("function", (), ())})
        session.begin()
        assert session.call(Call("f", (6, given), {})).value == [(None, None)] * 6
        with pytest.raises(Stopped) as stop:
            session.call(Call("f", (10**6, given), {}))
    assert "still calling the functions that it was given" in str(stop.value.of("It"))
