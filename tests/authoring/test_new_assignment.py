"""An assignment from `linlab new`, and what happens when its author slips."""

import json
import re

import pytest
from support import copy_course, linlab

from autograder.authoring.audit import AuditSummary, audit_once
from autograder.authoring.build import build
from autograder.authoring.init import create_course
from autograder.authoring.new import create_assignment
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("fresh"), only=[], seed="tests")
    linlab(course, "new", "week-1")
    return course


@pytest.fixture
def draft(fresh, tmp_path):
    return copy_course(fresh, tmp_path / "course")


def edit(course, file, old, new):
    path = course.private("week-1") / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path


def test_it_audits_and_grades_at_once(fresh):
    assert linlab(fresh, "audit").stdout.endswith(" 0 breaches.\n")
    files = [f"{folder}/week-1/week-1.ipynb" for folder in ("solutions", "assignments")]
    entries = json.loads(linlab(fresh, "score", "week-1", *files, "--json").stdout)
    assert [entry["points"] for entry in entries] == [4, 0]


def test_a_second_build_rewrites_nothing(draft):
    assert build(draft, "week-1") == []


@pytest.mark.parametrize("name", ["a+b", "two words", "../up", "-1", "lição", "feedback", "x*", "Week-1"])
def test_names_that_cannot_work_are_refused(fresh, name):
    with pytest.raises(LinlabError, match=r"cannot handle|already exists"):
        create_assignment(fresh, name)
    assert fresh.assignments() == ["week-1"]


SOLUTION = "    ### BEGIN SOLUTION\n    return float(np.mean(y))\n    ### END SOLUTION\n"
LEAK = "would reach the students"


@pytest.mark.parametrize(
    ("old", "new", "at", "cause"),
    [
        (SOLUTION, "    return float(np.mean(y))\n", "exercise=", LEAK),
        ("    ### END SOLUTION\n", "", "exercise=", LEAK),
        ("### BEGIN SOLUTION", "## begin solution", "exercise=", LEAK),
        ("    ### BEGIN SOLUTION\n", "    c = np.mean(y)\n    ### BEGIN SOLUTION\n", "exercise=", LEAK),
        (SOLUTION, f"{SOLUTION}\n\ndef helper(y):\n    return y.mean()\n", "exercise=", LEAK),
        ('# %% exercise="best_constant" points=4', "# %% given=true ", "given=true \n", LEAK),
        ("points=4", "ponts=4", "exercise=", "ponts"),
        ("points=4", 'points=4 helpers=["later"]', "exercise=", "not an earlier exercise"),
        ("points=4", 'points=4 bans=["inv"]', "exercise=", "names no function"),
        ('check="best_constant"', 'check="best"', 'check="best"', "no exercise 'best'"),
        ("np.mean(y))", "np.mean(y)", "return float", "SyntaxError"),
        ("points=1", "points=3", "# %%", "70%"),
    ],
)
def test_a_slip_in_the_master_is_refused_with_its_line(draft, old, new, at, cause):
    text = edit(draft, "notebook.py", old, new).read_text()
    line = text[: text.index(at)].count("\n") + 1
    before = read_tree(draft.released("week-1"))
    with pytest.raises(
        LinlabError, match=rf"^source/week-1/private/notebook.py:{line}: .*{re.escape(cause)}"
    ):
        build(draft, "week-1")
    assert read_tree(draft.released("week-1")) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("test_week-1.py", "import numpy as np", "import numpi as np", r"test_week-1.py:3: ModuleNotFound"),
        ("test_week-1.py", "y - c)", "y - k)", r"test_week-1.py:22: NameError"),
        ("test_week-1.py", '@exercise("best_constant")', '@exercise("best")', r"test_week-1.py:16: .*'best'"),
        ("test_week-1.py", "@given(samples())", "@given(st.data())", r"test_week-1.py:16: .*st.data"),
        ("mistakes.py", '"best_constant", hint="`', '"best", hint="`', r"mistakes.py:19: .*'best'"),
    ],
)
def test_a_slip_in_a_test_is_reported_with_its_line(draft, file, old, new, cause):
    edit(draft, file, old, new)
    with pytest.raises(LinlabError, match=cause):
        build(draft, "week-1")


def test_a_changed_master_must_be_built_before_grading(draft):
    edit(draft, "notebook.py", "points=4", "points=5")
    assert "linlab build week-1" in linlab(draft, "score", "week-1", "course.toml", ok=False).stderr


def test_the_audit_finds_each_kind_of_breach(draft):
    lenient = 'assert type(student.best_constant(y)) is float and c != 0, "not a Python float"'
    edit(
        draft,
        "test_week-1.py",
        'assert_close(np.sum(y - c), 0, "the sum of the residuals", atol=1e-9)',
        lenient,
    )
    edit(draft, "mistakes.py", "np.median(y)", "float(np.median(y))")
    edit(draft, "mistakes.py", "np.sum(y) // len(y)", "np.sum(y)")
    edit(draft, "alternatives.py", '@alternative("best_constant")\ndef plain', "def plain")
    tally = AuditSummary()
    tally.add(audit_once(draft, "week-1", 0, None, confined=True))
    found = "\n".join(tally.breaches)
    assert "alternatives.py has 2, and needs 3" in found
    assert "`running_mean` is right, but is marked down" in found
    assert "`returns 0.5` earns 4 points" in found
    assert "`median` is wrong, but earns full marks" in found
    assert "`total` is not told apart" in found


@pytest.mark.parametrize(("weight", "breach"), [(1, "keeps 33%"), (4, None), (38, "keeps 95%")])
def test_the_audit_holds_a_slip_to_its_share(draft, weight, breach):
    edit(draft, "mistakes.py", 'Divide with `/`.")', 'Divide with `/`.", slip=True)')
    tests = edit(
        draft, "test_week-1.py", '@exercise("best_constant")', '@exercise("best_constant", weight=2)'
    )
    whole_means = f'''

@exercise("best_constant", weight={weight})
@given(st.integers(2, 99))
def test_whole_mean(student, c):
    """The best constant for c - 2, c - 1 and c + 3 is c."""
    assert_close(student.best_constant(np.array([c - 2, c - 1, c + 3])), c)
'''
    tests.write_text(tests.read_text() + whole_means)
    breaches = [trial.breach for trial in audit_once(draft, "week-1", 0, None, confined=True) if trial.breach]
    assert [f"is a slip, but {breach}" in found for found in breaches] == ([True] if breach else [])
