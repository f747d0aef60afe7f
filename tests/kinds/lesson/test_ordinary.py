"""Exercises that are classes, tables and variables, from the master to the feedback."""

import re

import numpy as np
import pandas as pd
import pytest
from ordinary import GUIDE, NAME
from support import copy_course, run

from autograder.checks.calls import Lambda
from autograder.checks.proxy import Interface, StudentProxy
from autograder.checks.render import render_call
from autograder.core.errors import LinlabError
from autograder.kinds.lesson.crossing import CannotCross, Witness
from autograder.kinds.lesson.lookup import lookup
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.bundle import helper_cell_in, unpacked
from autograder.kinds.shared.script import read_script
from autograder.practice.caller import Caller
from autograder.practice.tutor import Tutor
from autograder.practice.watchdog import Watchdog

pytestmark = pytest.mark.slow


def changed(ordinary, name, old, new):
    assert old in ordinary.right[name]
    return {name: ordinary.right[name].replace(old, new)}


def test_the_guides_examples_audit_clean(ordinary):
    trials = ordinary.lesson.audit(0, None, confined=True)
    assert [(t.exercise, t.name, t.breach) for t in trials if t.breach] == []
    assert {"LearnsInTransform", "above_the_median", "Shared", "KeepsTheRows"} <= {t.name for t in trials}
    practice = {t.name: t.practice for t in trials}
    assert {practice[name] for name in ("LearnsInTransform", "Remembers", "by_the_mean")} == {"named"}
    assert practice["above_the_median"] == "passed", "the value of a variable must not ship"
    assert {"Centre", "Encoder"} <= {t.exercise for t in trials if "looks up" in t.name}


@pytest.mark.parametrize("name", ["Centre", "Encoder", "fill_gaps"])
def test_the_audits_lookup_has_learnt_every_practice_result(ordinary, name):
    tutor = Tutor(unpacked(helper_cell_in(ordinary.course.released(NAME) / f"{NAME}.ipynb")))
    exec(lookup(name, tutor.records(name).cases), namespace := {})
    assert tutor.examine(name, Caller(namespace, Watchdog(10))) is None


def test_the_hidden_tests_run_under_pytest(ordinary):
    assert " passed" in run("pytest", "-q", f"source/{NAME}/private", cwd=ordinary.course).stdout


def test_the_released_notebook_earns_nothing_and_the_solved_one_all(ordinary):
    stubs = {cell.name: cell.text for cell in ordinary.lesson.master.having("answer")}
    blank = ordinary.grade(None, **stubs)
    assert {(e.status, e.points) for e in blank.exercises} == {("missing", 0)}
    assert ordinary.grade(None).points == blank.max_points


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake", "says"),
    [
        ("Centre", "(X - self.mean_)", "(self.mean_ - X)", "sign_flipped", "In `transform`"),
        ("Centre", "self.scale * (X", "(X", "ignored_argument", "`scale`"),
        ("Centre", "        return self\n", "", "missing_return", "In `fit`"),
        ("Centre", "self.mean_)", "np.mean(X, 0))", "LearnsInTransform", "that `fit` saw"),
        (
            "Centre",
            "return self.scale * (X - self.mean_)",
            "X -= self.mean_; return self.scale * X",
            "changed_argument",
            "`X`",
        ),
        (
            "tallest",
            "Centre().fit(heights).transform(heights).max()",
            "185 - heights[1, 0]",
            "above_the_median",
            "median",
        ),
    ],
)
def test_a_mistake_is_named(ordinary, name, old, new, mistake, says):
    result = ordinary.grade(name, **changed(ordinary, name, old, new))
    assert (result.mistake, result.points < result.max_points) == (mistake, True)
    assert says in str(result.hint)


def test_changing_a_table_costs_its_share(ordinary):
    answer = "def fill_gaps(table):\n    table['x'] = table.x.fillna(table.x.median())\n    return table"
    result = ordinary.grade("fill_gaps", fill_gaps=answer)
    assert (result.points, result.mistake) == (1.7, "changed_argument")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("Encoder", "self.known = {", "Encoder.known = {"), ("fill_gaps", "median(numeric", "max(numeric")],
)
def test_the_pasted_lines_show_the_fault(ordinary, name, old, new):
    answer = changed(ordinary, name, old, new)
    check = next(check for check in ordinary.grade(name, **answer).checks if not check.passed)
    *lines, last = re.split(r"\n(?=\w)", check.call)
    results = []
    for source in (answer[name], ordinary.right[name]):
        exec("\n".join([source, *lines]), namespace := {"np": np, "pd": pd})
        results.append(str(eval(last, namespace)))
    assert results[0] != results[1]
    assert str(check.got) != str(check.expected)


@pytest.mark.parametrize(
    ("helper", "old", "new", "user"),
    [
        ("Encoder", "column.median()", "column.mean()", "spread"),
        ("Centre", "X.mean(axis=0)", "X.min(axis=0)", "tallest"),
        ("mean_of", "len(x)", "x.length", "mean_age"),
        ("mean_age", "mean_of(ages)", "ages.max()", "gaps"),
        ("mean_age", "mean_of(ages)", "ages.max()", "older"),
    ],
)
def test_one_mistake_costs_once(ordinary, helper, old, new, user):
    result = ordinary.grade(user, **changed(ordinary, helper, old, new))
    assert (result.status, result.replaced) == ("passed", (helper,))


@pytest.mark.parametrize(
    ("answers", "user"),
    [
        ({"mean_age": "mean_age = 0"}, "gaps"),
        (
            {"Encoder": "class Encoder:\n def fit(self, t): return self\n def transform(self, t): pass"},
            "spread",
        ),
    ],
)
def test_a_placeholder_is_not_replaced(ordinary, answers, user):
    assert ordinary.grade(user, **answers).points == 0


def test_a_series_where_an_array_is_asked_for_is_right(ordinary):
    answer = "def older(x):\n    return pd.Series(x, index=pd.period_range('2020', periods=3)) - mean_age"
    assert ordinary.grade("older", older=answer).status == "passed"


def test_an_array_where_a_table_is_asked_for_is_named(ordinary):
    result = ordinary.grade("gaps", gaps="gaps = ages - mean_age")
    assert "where a Series was asked for" in result.message


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("mean_age", "mean_age = 2 * lucky"),
        ("mean_age", "import torch\nmean_age = torch.mean(ages)"),
        ("Centre", "class Centre:\n    def __init__(self, scale=1):\n        import no_such_library"),
    ],
)
def test_what_ran_only_in_the_notebook_is_held(ordinary, name, answer):
    assert str(ordinary.grade(name, **{name: answer}).held)


def code(text, kind="code"):
    return {"cell_type": kind, "source": text, "metadata": {}}


@pytest.mark.parametrize(
    "accident", ["split at a method", "split in a method", "stub below", "as text", "scratch"]
)
def test_a_class_survives_an_accident(ordinary, accident):
    right = ordinary.right["Centre"]
    stub = next(cell.text for cell in ordinary.lesson.master.having("answer") if cell.name == "Centre")
    method, inside = right.index("    def transform"), right.index("        self.mean_ =")
    texts = {
        "split at a method": [code(right[:method]), code(right[method:])],
        "split in a method": [code(right[:inside]), code(right[inside:])],
        "stub below": [code(right), code(stub)],
        "as text": [code(f"```python\n{right}\n```", "markdown")],
        "scratch": [code(right), code("    Centre().fit(undefined)")],
    }[accident]

    def edit(cells):
        return [new for cell in cells for new in (texts if cell["id"] == "Centre-answer" else [cell])]

    assert ordinary.grade("Centre", edit).status == "passed"


def test_a_variable_survives_its_placeholder_and_a_later_cell_order(ordinary):
    answer = "mean_age = total / 3\nraise NotImplementedError()"
    assert (
        ordinary.grade("mean_age", lambda cells: [*cells, code("total = ages.sum()")], mean_age=answer).points
        == 1
    )


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            "### BEGIN SOLUTION\n        return self.scale * (X - self.mean_)\n        ### END SOLUTION",
            "return X",
            "each method",
        ),
        (
            "### BEGIN SOLUTION\nmiddle = mean_age\n",
            "middle = mean_age\n### BEGIN SOLUTION\n",
            "computes gaps",
        ),
        ('helpers=["mean_of"]', 'bans=["numpy.mean"]', "takes no `bans`"),
        ("lucky = ages[0]", "class Centre: pass", "defines Centre"),
    ],
)
def test_a_master_that_leaks_is_refused(ordinary, tmp_path, old, new, says):
    text = ordinary.course.master_script(NAME).read_text()
    (path := tmp_path / "notebook.py").write_text(text.replace(old, new))
    with pytest.raises(LinlabError, match=says):
        read_script(path)


def test_a_model_class_keeps_its_helper_methods_to_itself(ordinary, tmp_path):
    def centre(text):
        (path := tmp_path / "notebook.py").write_text(text)
        return next(cell for cell in read_script(path) if cell.name == "Centre")

    text, before = ordinary.course.master_script(NAME).read_text(), "    def transform(self, X):"
    helper = "    @staticmethod\n    def _secret(X):\n        return X\n\n"
    helped = centre(
        text.replace(before, f"    ### BEGIN SOLUTION\n{helper}    ### END SOLUTION\n\n{before}", 1)
    )
    assert "_secret" in helped.text and helped.released == centre(text).released
    with pytest.raises(LinlabError, match="each method"):
        centre(text.replace(before, helper + before, 1))


def test_build_names_what_cannot_cross(ordinary, tmp_path):
    course = copy_course(ordinary.course, tmp_path / "course")
    path = course.private(NAME) / f"test_{NAME}.py"
    path.write_text(path.read_text().replace("student.mean_of(x)", "student.mean_of(range(3))"))
    with pytest.raises(
        LinlabError, match=r"test_ordinary.py:\d+: in test_mean, mean_of is given a value of type range"
    ):
        open_assignment(course, NAME).build()


class Counter:
    def __init__(self, count=0):
        self.count = count

    def __add__(self, other):
        return Counter(self.count + other.count)

    def draw(self):
        self.count = np.random.default_rng().random()
        return self.count

    def fail(self):
        self.count += 1
        raise KeyError


def strict(**model):
    return StudentProxy(Witness(model, is_strict=True), Interface(model, (), None, None))


def test_the_guides_values_cross():
    arrived = []
    student = strict(f=lambda *values: arrived.append(values))
    for example in re.findall(r"`(student\.f\(.+\))` \|", GUIDE):
        eval(example, {"student": student, "np": np, "pd": pd, "Lambda": Lambda})
    assert [type(values[-1]) for values in arrived[:4]] == [bytes, np.float32, frozenset, pd.Series]
    assert arrived[4][0](np.ones(2)) == 2


@pytest.mark.parametrize(
    ("value", "named"),
    [
        (np.random.default_rng(0), "type Generator"),
        ([1j], "type complex"),
        ({"f": len}, "type builtin_function"),
        (np.array(["a"]), "dtype <U1"),
        (np.ma.array([1.0]), "type MaskedArray"),
        (2**70, "64 bits"),
        (pd.Index([1]), "type Index"),
        (pd.Series(pd.period_range("2020", periods=2)), r"dtype period\[D\]"),
        (pd.DataFrame({"a": [[1]]}), "type list"),
        (dict.fromkeys(range(10_001)), "too many parts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_refused_by_name(value, named):
    student = strict(take=lambda x: 0, give=lambda: value, tell=lambda f: f(value))
    for use in (lambda: student.take(value), student.give, lambda: student.tell(lambda x: 0)):
        with pytest.raises(CannotCross, match=named):
            use()


def test_an_object_cannot_leave_its_class():
    student = strict(Counter=Counter, f=id)
    with pytest.raises(CannotCross, match="an object of the class Counter"):
        student.f(student.Counter())


def test_an_object_lives_on_between_steps():
    counter = strict(Counter=Counter).Counter()
    assert counter.draw() == counter.count


def test_each_call_on_a_class_stands_alone():
    student = strict(Counter=Counter)
    a, b = student.Counter(1), student.Counter(count=10)
    with pytest.raises(KeyError):
        a.fail()
    b.count = 20
    assert not hasattr(a, "absent")
    assert a.__add__(b).count == 22
    call = student._history[-1][0]
    assert Witness({"Counter": Counter}).call(call).value == 22
    lines, _, last = render_call(call).rpartition("\n")
    exec(lines, namespace := {"Counter": Counter})
    assert eval(last, namespace) == 22
