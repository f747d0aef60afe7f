"""What runs for the student earns its marks. Where the grader cannot run it, it is held; a typo is not."""

import sys
from dataclasses import replace

import pandas as pd
import pytest
from intake.edits import append, inside
from support import hand_in, notebook

from autograder.batch.plan import make_plan
from autograder.core.errors import LinlabError
from autograder.intake.handin import HandIn
from autograder.kinds import fingerprint
from autograder.kinds.open import open_assignment
from autograder.sandbox import libraries

pytestmark = pytest.mark.slow

RIGHT = "np.where(Xh @ w >= 0, 1, -1)"


def predicting(body, above=""):
    return notebook(predict=f"{above}\ndef predict(Xh, w):\n    " + body.replace("\n", "\n    "))


def with_settings(course, **changes):
    return replace(course, settings=course.settings.model_copy(update=changes))


RUNS = {
    "trapz": "assert np.trapz([0, 2], [0, 1]) == 1",
    "removed names": "from numpy import in1d, row_stack\nassert in1d([[1, 2]], [2]).tolist() == [False, True]",
    "one element": "import math\na, b = np.array([[2.5]]), np.zeros(2)\nb[0] = a[0]\nassert (float(a), int(a), math.sqrt(a * a), b[0], '%.1f' % a) == (2.5, 2, 2.5, 2.5, '2.5')",
    "boolean as index": "assert [-1, 1][np.float64(2) >= 0] == 1",
    "empty array": "assert not np.array([]) and np.array([3])",
    "sum of a generator": "assert np.sum(k for k in range(4)) == 6",
    "old keywords": "assert np.percentile([1, 2], 50, interpolation='lower') == 1\nnp.reshape(w, newshape=(-1, 1)); np.corrcoef([1, 2], [1, 3], ddof=0)",
    "newer stdlib": "from itertools import batched\nimport math\nassert [*batched('abc', 2)] == [('a', 'b'), ('c',)] and math.sumprod([1, 2], [3, 4]) == 11",
    "quotes in an f-string": 'seen = {"cuts": 1.5}\nassert f"{seen["cuts"]:>{2 + 3}.2f}|{"\\n".join(f"{k!r}" for k in seen)}{{}}" == " 1.50|\'cuts\'{}"',
    "f-string over lines": 'assert f"{len("ab") # why\n} {"a" != "b" = }" == \'2 "a" != "b" = True\'',
    "type parameters": "type Row[T] = list[T]\ndef same[T: (int, list[int])](x: T) -> T:\n    return x\nw = same(w)",
    "except without brackets": "try:\n    1 / 0\nexcept KeyError, ZeroDivisionError:\n    pass",
    "pandas": "import pandas as pd\nassert not isinstance(Xh, pd.DataFrame)\nprint(pd.Series(w).describe())",
    "tqdm": "from tqdm import tnrange, tqdm\nfrom tqdm.contrib import tzip\nfrom tqdm.notebook import trange\nwith tqdm(total=2) as bar:\n    bar.update(2)\nassert bar.n == 2 and [*tzip(tnrange(1), trange(1))] == [(0, 0)]",
    "numba": "import numba\nfrom numba.typed import List\n@numba.vectorize([numba.float64(numba.float64)])\ndef ramp(x):\n    return 0 if x < 0 else x\nassert ramp(np.array([-1, 0.5]))[1] == 0.5 and List([1])[0] == 1\nw = np.array(w, dtype=numba.float64)",
    "seaborn": "import seaborn as sns\ncolour = sns.color_palette()[0]",
    "a type of an absent library": "import torch\nassert not isinstance(Xh, torch.Tensor)",
}  # fmt: skip


@pytest.mark.parametrize("case", RUNS)
def test_it_earns_full_marks(grade, case):
    (exercise,) = grade(inside(notebook(), "predict", RUNS[case]), only="predict").exercises
    assert (exercise.status, exercise.message, str(exercise.held)) == ("passed", "", "")


def before(version, *case):
    return pytest.param(*case, marks=pytest.mark.skipif(sys.version_info >= version, reason="it runs here"))


@pytest.mark.parametrize(
    ("above", "body", "cause"),
    [
        ("import cvxpy as cp", f"cp.Variable()\nreturn {RIGHT}", "cvxpy"),
        ("from cvxpy import sign\nONE = sign(2)", f"return ONE * {RIGHT}", "cvxpy"),
        ("from cvxpy import *", f"return sign(2) * {RIGHT}", "cvxpy"),
        ("if True:\n    import cvxpy", f"return cvxpy.sign(2) * {RIGHT}", "cvxpy"),
        ("import joblib", f"joblib.hash(1)\nreturn {RIGHT}", "joblib"),  # though the tests install it
        ("import torch", f"return torch.tensor({RIGHT}).numpy()", "torch"),
        ("import sympy", f"return {RIGHT} * sympy.S.One", "sympy"),
        ("import jax\n@jax.jit", f"return {RIGHT}", "jax"),
        ("import numba\n@numba.guvectorize('(n)->()')", f"return {RIGHT}", "numba"),
        ("import seaborn as sns", f"r, g, b = sns.color_palette()[0]\nreturn {RIGHT}", "seaborn"),
        ("import seaborn as sns, matplotlib.pyplot as plt\nc = sns.color_palette()[0]", f"plt.plot(w, color=c)\nreturn {RIGHT}", "seaborn"),
        before((3, 12), "", f"len(w).is_integer()\nreturn {RIGHT}", "int.is_integer"),
        before((3, 13), "from math import fma", f"return fma(1, 1, 0) * {RIGHT}", "math.fma"),
        before((3, 14), "", f"map(abs, w, strict=True)\nreturn {RIGHT}", "map(strict=...)"),
        before((3, 14), "def predict(Xh, w):\n    return 0 * w", f"t'{{w}}'\nreturn {RIGHT}", "syntax"),
    ],
)  # fmt: skip
def test_it_is_held(grade, above, body, cause):
    result = grade(predicting(body, above), only="predict")
    (exercise,) = result.exercises
    assert cause in str(exercise.held)
    assert exercise.message.startswith("The grader could not run predict")
    assert result.summary("a.ipynb")["held"] == [f"predict: {exercise.held}"]


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("", f"np.lingalg.norm(w)\nreturn {RIGHT}"),
        ("", f"return ({RIGHT}"),
        ("", f'print(f"{{w["a"]")\nreturn {RIGHT}'),
        ("", f'print(f"{{dict(a=1)["a"]}}")\nreturn ({RIGHT}'),
        ("import nunpy", f"return nunpy.array({RIGHT})"),
        ("import numpy.lingalg as la", f"return la.norm(1) * {RIGHT}"),
        ("from math import sqroot", f"return sqroot(1) * {RIGHT}"),
        ("", f"return np.float_(1) * {RIGHT}"),
        ("", f"return float(np.ones(2)) * {RIGHT}"),
        ("", f"np.sort(w, reverse=True)\nreturn {RIGHT}"),
        ("import cvxpy, torch\nt'a'", "return np.sign(Xh @ w)"),
        ("import numba\n@numba.njit", "return np.sign(Xh @ w)"),
        ("import seaborn as sns", "sns.heatmap(Xh)\nreturn Xh @ np.ones(99)"),
        ("import pandas as pd", "return pd.Series(w)['score']"),
        ("import pandas as pd", "v = pd.Series(np.ones(99)).to_numpy()\nreturn Xh @ v"),
        ("import scipy.linalg", f"return scipy.linalg.norm([1]) * {RIGHT}"),
    ],
)
def test_the_students_own_mistake_is_not_held(grade, above, body):
    (exercise,) = grade(predicting(body, above), only="predict").exercises
    assert exercise.points < exercise.max_points
    assert not exercise.held


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="it runs here")
def test_a_module_of_the_students_in_newer_syntax_is_held(pristine):
    module = f'import numpy as np\ndef predict(Xh, w):\n    f"{{"a"}}"\n    return {RIGHT}'
    files = hand_in(append(notebook(predict="pass"), "from mine import predict")).files
    with open_assignment(pristine, "perceptron").sandboxes(confined=True) as server:
        grader = make_plan(pristine, "perceptron", confined=True).assignment.grader(server)
        result = grader.grade(HandIn(files | {"mine.py": module.encode()}, {}), "predict").result
    assert "syntax" in str(result.held["predict"])


@pytest.mark.parametrize(
    "habit", ["a = pd.DataFrame(Xh).values\na *= 1", "pd.Series([1.0], index=['first'])[0]"]
)
def test_a_habit_of_pandas_2_passes_or_is_held(grade, habit):
    body = f"Xh = Xh.copy()\n{habit}\nreturn {RIGHT}"
    (exercise,) = grade(predicting(body, "import pandas as pd"), only="predict").exercises
    assert (
        exercise.status == "passed" if pd.__version__.startswith("2.") else "pandas 2" in str(exercise.held)
    )


def test_the_caller_of_a_held_helper_keeps_its_marks(grade):
    result = grade(predicting(f"return torch.tensor({RIGHT})", "import torch"))
    assert {e.name for e in result.exercises if e.status != "passed"} == set(result.held) == {"predict"}


def test_a_course_with_its_own_settings(pristine):
    """It adds a library, has no follow-through, and has little time."""
    limits = pristine.settings.limits.model_copy(update={"cpu_seconds": 1})
    course = with_settings(pristine, libraries=("sortedcontainers",), follow_through=False, limits=limits)
    with open_assignment(course, "perceptron").sandboxes(confined=True) as server:
        grader = make_plan(course, "perceptron", confined=True).assignment.grader(server)

        def judged(name, body, above):
            return grader.grade(hand_in(predicting(body, above)), name).result.exercises[0]

        assert (
            judged("predict", f"s.SortedList()\nreturn {RIGHT}", "import sortedcontainers as s").points == 2
        )
        assert "torch" in str(judged("error_rate", f"return torch.tensor({RIGHT})", "import torch").held)
        slow = f"for _ in range(10**9): pass\nreturn {RIGHT}"
        assert "numba" in str(judged("predict", slow, "from numba import njit\n@njit").held)
        assert not judged("predict", slow, "from numba import njit").held


def test_a_library_is_named_as_it_is_imported_or_installed():
    assert "sklearn" not in libraries.offered_modules(())
    for name in ("sklearn", "scikit-learn"):
        assert {"sklearn", "scipy", "joblib"} <= set(libraries.offered_modules((name,)))


def test_a_library_that_is_not_installed_is_refused(pristine):
    with pytest.raises(LinlabError, match="libraries: no_such_library is not installed"):
        make_plan(with_settings(pristine, libraries=("no_such_library",)), "perceptron", confined=True)


@pytest.mark.parametrize("upgraded", ["python", "hypothesis", "numpy", "pandas", "libraries"])
def test_other_software_puts_grades_out_of_date(pristine, monkeypatch, upgraded):
    course, old, versions = (
        pristine,
        open_assignment(pristine, "perceptron").fingerprint(),
        libraries.versions(()),
    )
    if upgraded == "python":
        monkeypatch.setattr(fingerprint.platform, "python_version", lambda: "3.99.0")
    elif upgraded == "hypothesis":
        monkeypatch.setattr(fingerprint, "version", lambda _: "99")
    elif upgraded == "libraries":
        course = with_settings(pristine, libraries=("sortedcontainers",))
    else:
        monkeypatch.setitem(versions, upgraded, versions[upgraded] + ".1")
    assert open_assignment(course, "perceptron").fingerprint() != old
