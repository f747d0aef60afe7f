"""Start from a right notebook and damage it: the marks stay, and no answer is ever made up."""

# Each row of a table is one case, however long.
# ruff: noqa: E501

import copy
import json

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from intake.edits import (
    EXERCISES,
    HARMLESS,
    answer,
    append,
    code,
    holding,
    inside,
    markdown,
    place,
    strip_labels,
    text,
)
from support import blank, master, notebook, variant

from autograder.core.files import digest

FULL = master().max_points
RIGHT = "def predict(Xh, w):\n    return np.where(Xh @ w >= 0, 1, -1)"
WRONG = "def predict(Xh, w):\n    return np.where(Xh @ w > 0, 1, -1)"
USES_HELPER = "def predict(Xh, w):\n    return to_labels(Xh @ w)"
HELPER = "def to_labels(s):\n    return np.where(s >= 0, 1, -1)"


def lost(result):
    assert result.status == "graded", result.reason
    return {e.name: e.message for e in result.exercises if e.status != "passed" or e.replaced}


@pytest.mark.parametrize("edit", HARMLESS)
def test_one_harmless_edit(grade, edit):
    work = notebook()
    for name in EXERCISES:
        HARMLESS[edit](work, name)
    assert lost(grade(work)) == {}


EDITS = st.lists(
    st.tuples(st.sampled_from(list(HARMLESS)), st.sampled_from(EXERCISES[1:4])), min_size=4, max_size=25
)


# Shrinking would grade hundreds of notebooks.
@settings(max_examples=25, phases=[Phase.generate])
@given(edits=EDITS)
@pytest.mark.slow
def test_any_sequence_of_harmless_edits(grade, edits):
    work = notebook()
    for edit, name in edits:
        HARMLESS[edit](work, name)
    assert lost(grade(work)) == {}


@pytest.mark.parametrize(
    ("edit", "repair"),
    [
        ("strip_labels", "lost their labels"),
        ("copy_answer", "predict was in 2 cells"),
        ("split_answer", "so they were joined"),
        ("delete_check", "restored: the check of predict"),
        ("edit_check", "belongs to the course"),
        ("answer_as_markdown", "predict was in a text cell"),
        ("non_breaking_spaces", "unusual spaces"),
        ("given_cell_deleted", "restored: given code"),
    ],
)
def test_each_repair_is_listed(intake, edit, repair):
    work = notebook()
    assert intake.read("a.ipynb", json.dumps(work).encode()).repairs == []
    HARMLESS[edit](work, "predict")
    (listed,) = map(str, intake.read("a.ipynb", json.dumps(work).encode()).repairs)
    assert repair in listed


# The answer to `predict`, then any cells added after it.
PREDICTS = {
    "helper below": [USES_HELPER, HELPER],
    "stub left, answer below": ["def predict(Xh, w):\n    raise NotImplementedError()", RIGHT],
    "split between statements": ["def predict(Xh, w):\n    s = Xh @ w", "# the labels\n    s = s >= 0", "    return 2 * s - 1"],
    "split after an early return": [
        "def predict(Xh, w):\n    if len(w) == 0:\n        return None",
        "    s = Xh @ w",
        "    return np.where(s >= 0, 1, -1)",
    ],
    "split inside brackets": ["def predict(Xh, w):\n    return np.where(", "        Xh @ w >= 0, 1, -1)"],
    "split after a decorator": ["def same(f):\n    return f\n@same", RIGHT],
    "indented as a whole": ["def show(x):\n    print(x)", "  def predict(Xh, w):\n      return np.where(Xh @ w >= 0, 1, -1)"],
    "indented scratch below": [RIGHT, "  print(1)"],
    "old attempt above": [WRONG, RIGHT],
    "old attempt in a string": [f'{RIGHT}\nprint(1 +)\n"""\n{WRONG}\n{HELPER}\n"""'],
    "old attempt switched off": [RIGHT, "%%script false --no-raise-error\n" + WRONG],
    "pasted with prose around it": [f"Here's my (second try:\n{RIGHT}\n>>> it's done\n1. hand in"],
    "run out of order": ["def predict(Xh, w, top=TOP):\n    return np.where(Xh @ w >= 0, top, -1)", "TOP = ONE", "ONE = 1"],
    "decorator from below": ["@loud\n" + RIGHT, "def loud(f):\n    return lambda *a, **k: print(a) or f(*a, **k)"],
    "a lambda": ["predict = lambda Xh, w: np.where(Xh @ w >= 0, 1, -1)"],
    "annotation never imported": [RIGHT.replace("Xh, w", "Xh: npt.NDArray, w: List[float]")],
    "under a main guard": ["if __name__ == '__main__':\n    import unittest\n    ONE = 1\n    unittest.main()", RIGHT.replace("1, -1", "ONE, -ONE")],
    "top-level await": [f"import asyncio\nawait asyncio.sleep(0)\n{RIGHT}"],
    "helper and module rebound": [USES_HELPER, HELPER, "to_labels = to_labels(np.ones(2))\nnp = 3"],
    "builtin rebound": ["def predict(Xh, w):\n    return [1 if s >= 0 else -1 for s in list(Xh @ w)]", "list = [1]"],
    "rebound by a loop": [RIGHT, "for predict in range(3):\n    pass"],
    "compared with a library": [RIGHT, "from sklearn.svm import SVC\npredict = SVC()\nfrom numpy import sign as predict"],
    "strict settings": ["import warnings\nwarnings.simplefilter('error')\nnp.seterr(all='raise')", 'def predict(Xh, w):\n    "\\d"\n    np.exp(-1e4)\n    return np.where(Xh @ w >= 0, 1, -1)'],
    "libraries at the top": [f"import torch, math, no_such_library, pandas as pd, seaborn as sns\nsns.set_theme()\npd.DataFrame([1])\n{RIGHT.replace('>= 0', '>= math.sin(0)')}"],
    "imports of a course cell": ["def predict(Xh, w):\n    assert expect and figures.PETAL and names\n    return np.where(Xh @ w >= 0, 1, -1)"],
    "magics": [f"%load_ext autoreload\npip install numpy\nnp.dot?\n%time ONE = 1\nfiles = !ls\n{RIGHT.replace('1, -1', 'ONE, -1')}"],
    "written to a file": [f"%%writefile mine.py\nimport numpy as np\n{RIGHT}", "from mine import predict"],
    "run from a file": [f"%%writefile mine.py\n{RIGHT}", "%run mine.py"],
    "compiled": ["from numba import njit\n@njit(cache=True)\n" + RIGHT],
}  # fmt: skip


@pytest.mark.parametrize("case", PREDICTS)
def test_ways_to_leave_an_answer(grade, case):
    first, *added = PREDICTS[case]
    work = notebook(predict=first)
    after = place(work, '@check("predict")')
    work["cells"][after:after] = map(code, added)
    assert lost(grade(work, only="predict")) == {}


@pytest.mark.parametrize(
    "lines",
    [
        "print('é' * 100_000, flush=True)\nimport sys; print(1, file=sys.stderr)",
        "import warnings; warnings.warn('overflow is possible')",
        "input('Press Enter')\nbreakpoint()",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.pause(60); plt.savefig('a.png')",
        "import matplotlib.pyplot as plt\nif len(w) == 2: plt.figure(); plt.tight_layout(); plt.show()",
        "import pandas, torch, seaborn as sns, scipy.linalg\nsns.heatmap(Xh)",
        "from tqdm.auto import tqdm, trange\nXh = np.array([Xh[i] for i in tqdm(trange(len(Xh)), desc='rows')])",
        "from IPython.display import clear_output\nclear_output(wait=True); display(w)\n!echo hello",
    ],
    ids=["prints", "warning", "input", "plot", "figures", "imports", "progress", "display"],
)  # fmt: skip
def test_showing_things_inside_an_answer(grade, lines):
    assert lost(grade(inside(notebook(), "predict", lines), only="predict")) == {}


@pytest.mark.parametrize("course_cell", ['@check("margins")', "import numpy as np", "figures.all_species()"])
def test_helper_typed_into_a_course_cell(grade, course_cell):
    work = notebook(predict=USES_HELPER)
    cell = holding(work, course_cell)
    cell["source"] = f"import math\n{text(cell)}\n{HELPER.replace('>= 0', '>= math.sin(0)')}"
    assert lost(grade(work, only="predict")) == {}


@pytest.mark.parametrize("kind", ["markdown", "code"])
def test_answer_merged_into_the_text_above(grade, kind):
    work = notebook()
    index = place(work, "def predict(")
    source = text(work["cells"].pop(index))
    work["cells"][index - 1] |= {"cell_type": kind, "source": f"{text(work['cells'][index - 1])}\n\n{source}"}
    assert lost(grade(work, only="predict")) == {}


def test_answer_above_its_stub(grade):
    work = blank()
    work["cells"].insert(0, code(RIGHT))
    assert lost(grade(work, only="predict")) == {}


def test_everything_in_reverse(grade):
    work = notebook()
    work["cells"].reverse()
    assert lost(grade(work)) == {}


def test_fifty_megabytes_of_output(grade):
    work = append(notebook(), "for _ in range(50):\n    print('x' * 2**20)")
    work["cells"][-1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": ["x" * 2**20] * 50}]
    result = grade(work, only="predict")
    assert (lost(result), result.stopped) == ({}, ())


@pytest.mark.parametrize(
    "timed",
    [
        f"get_ipython().run_cell_magic('time', '', {RIGHT!r})",
        "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# "
        + RIGHT.replace("\n", "\n# "),
        f"# %%\n%%time\n{RIGHT}",
    ],
    ids=["jupyter", "colab", "vscode"],
)
def test_notebook_exported_as_a_script(grade, timed):
    cells = notebook(predict=timed)["cells"]
    parts = [text(c) if c["cell_type"] == "code" else f'"""{text(c)} \\underline"""' for c in cells]
    result = grade("\r\n\r\n".join(parts).encode("utf-8-sig"), "perceptron.py")
    assert (lost(result), result.stopped) == ({}, ())


def test_hand_in_from_an_older_build(grade):
    def of_the_course(role, source):
        label = f"{role}-{digest([source])[:8]}"
        return (markdown if role == "text" else code)(source) | {"id": label}

    work = notebook(predict="def predict(Xh, w):\n    return to_labels(Xh @ w - math.sin(0))")
    work["cells"][place(work, "YOUR ANSWER") + 1] = of_the_course("text", "## An old summary")
    # Below the answer, this `np` would win if it were taken for the student's own.
    work["cells"] += [
        of_the_course("given", f"import json as np\n{HELPER}"),
        of_the_course("shown", "import math"),
    ]
    result = grade(work, only="predict")
    assert lost(result) == {}
    assert set(result.written.values()) == {""}
    assert any("earlier version" in str(repair) for repair in result.repairs)


@pytest.mark.parametrize(
    "cells",
    [[RIGHT, WRONG], [f"{RIGHT}\n{WRONG}"], [RIGHT, "predict = lambda Xh, w: np.where(Xh @ w > 0, 1, -1)"]],
    ids=["two cells", "one cell", "lambda"],
)
def test_the_last_definition_counts_even_when_worse(grade, cells):
    result = grade(append(notebook(predict=cells[0]), *cells[1:]), only="predict")
    assert result.exercises[0].status == "failed"


def test_a_better_attempt_in_a_text_cell_does_not_count(grade):
    work = notebook(predict=WRONG)
    work["cells"].append(copy.deepcopy(answer(work, "predict")) | markdown(RIGHT))
    assert grade(work, only="predict").exercises[0].status == "failed"


@pytest.mark.parametrize(
    "cell",
    [
        markdown(f"I would try this:\n```python\n{RIGHT}\n```"),
        code("# " + RIGHT.replace("\n", "\n# ")),
        code(f'"""\n{RIGHT}\n"""\nprint(1 +)'),
        code(f"%%html\n{RIGHT}"),
    ],
    ids=["prose", "comment", "string", "html"],
)
def test_no_answer_is_made_up(grade, cell):
    work = blank()
    work["cells"].append(cell)
    assert grade(work, only="predict").exercises[0].status == "missing"


def test_harmless_edits_add_no_marks_either(grade):
    work = blank(add_intercept=variant("ones_last"))
    for edit in ("copy_answer", "result_kept_under_the_same_name", "delete_check"):
        HARMLESS[edit](work, "add_intercept")
    strip_labels(work)
    assert grade(work).points == 0


@pytest.mark.slow
def test_a_syntax_error_costs_one_exercise_and_names_the_line(grade):
    broken = "def predict(Xh, w):\n    s = Xh @ w\n    if s >= 0\n        return 1"
    result = grade(notebook(predict=f"{HELPER}\n{broken}"))
    (failed,) = (exercise for exercise in result.exercises if exercise.status != "passed")
    assert "SyntaxError" in failed.message
    assert str(failed.line.message).endswith("line 5: if s >= 0")
    assert result.points == FULL - master().exercises["predict"].points
