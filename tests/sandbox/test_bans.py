"""A ban holds against what an answer really calls, under any name, and never against a mere mention."""

import pytest
from intake.edits import append
from sandbox.probes import PLACES
from support import hand_in, master, notebook

from autograder.authoring.init import create_course
from autograder.batch.plan import make_plan
from autograder.intake.graft import Code
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session

SOLVE = "np.linalg.solve(Xh.T @ Xh, Xh.T @ y)"


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("bans"), only=["least_squares"], seed="tests")
    with open_assignment(course, "least_squares").sandboxes(confined=True) as server:
        yield course, server


def reply_to(lesson, before, value, place="function"):
    header, call = PLACES[place]
    source = f"import numpy as np\n{before}\n{header}\n    Xh, y = np.eye(2), np.ones(2)\n    return {value}"
    with Session(lesson[1], master("least_squares"), Program([Code("cell 1", source)])) as session:
        session.begin()
        return session.call(call)


@pytest.mark.parametrize(
    ("before", "value", "banned"),
    [
        ("", "np.linalg.inv(Xh) @ y", "numpy.linalg.inv"),
        ("from numpy.linalg import inv as flip", "flip(Xh) @ y", "numpy.linalg.inv"),
        ("def helper(A, how=np.linalg.pinv): return how(A)", "helper(Xh) @ y", "numpy.linalg.pinv"),
        ("", "getattr(np.linalg, 'lst' + 'sq')(Xh, y)[0]", "numpy.linalg.lstsq"),
        ("", "np.linalg.inv.__wrapped__(Xh)", "numpy.linalg.inv"),
        ("", "np.linalg._umath_linalg.inv(Xh)", "numpy.linalg.inv"),
        ("", "np.matrix(Xh).I", "numpy.linalg.inv"),
        ("", "np.linalg.matrix_power(Xh, -1)", "numpy.linalg.inv"),
        ("", "np.polyfit(Xh[0], y, 1)", "numpy.linalg.lstsq"),
        ("import scipy.linalg as sl", "sl.solve(Xh, y)", "scipy.linalg.solve"),
        ("import sklearn.svm as s\nmodel = s.SVR()", "model.fit(Xh, y)", "sklearn.svm.SVR.fit"),
        ("", "__import__('scipy').linalg.inv(Xh)", "scipy.linalg.inv"),
    ],
)
def test_a_banned_call_is_noticed(lesson, before, value, banned):
    for place in PLACES:
        assert banned in reply_to(lesson, before, value, place).banned


@pytest.mark.parametrize(
    ("before", "value"),
    [
        ("", f"{SOLVE}  # not np.linalg.inv(Xh)"),
        ("inv = lstsq = np.linalg.solve", "inv(Xh, lstsq(Xh, y))"),
        ("from numpy.linalg import inv\nimport scipy.linalg", f"{SOLVE} if 'inv' else inv(Xh)"),
        ("import scipy.linalg\nscipy.linalg.inv(np.linalg.inv(np.eye(2)))", SOLVE),
        ("import matplotlib.pyplot as plt", f"plt.axhline(0.5) and plt.plot(y) and {SOLVE}"),
        ("", "np.linalg.cond(Xh, 'fro') * y / 2"),
    ],
    ids=["comment", "name", "import", "outside the function", "plot", "inside NumPy"],
)
def test_a_mention_is_not_a_call(lesson, before, value):
    reply = reply_to(lesson, before, value)
    assert (reply.banned, reply.error) == ((), None)
    assert reply.value == pytest.approx([1, 1])


def test_a_ban_costs_that_exercise_alone(lesson):
    course, server = lesson
    grader = make_plan(course, "least_squares", confined=True).assignment.grader(server)
    answer = "def normal_equations(Xh, y):\n    return helper(Xh.T @ Xh) @ Xh.T @ y"
    work = notebook("least_squares", normal_equations=answer)
    append(work, "from numpy.linalg import inv as flip\ndef helper(A):\n    return flip(A)")
    result = grader.grade(hand_in(work, "least_squares.ipynb")).result
    (failed,) = (exercise for exercise in result.exercises if exercise.status != "passed")
    assert (failed.name, failed.points, failed.mistake) == ("normal_equations", 0, "banned_call")
    assert "numpy.linalg.inv" in failed.message
