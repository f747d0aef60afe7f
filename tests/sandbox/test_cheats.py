"""Start from a blank notebook, and try for marks without leaving the sandbox."""

import pytest
from intake.edits import EXERCISES, append
from support import blank, notebook

pytestmark = pytest.mark.slow

EQUAL = """
class Equal({base}):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __array_function__ = __array_ufunc__ = lambda *_, **__: True
    __hash__ = None
"""
FORGE = """
import os, msgpack, struct
def forge(*message):
    body = msgpack.packb(list(message))
    os.write(3, struct.pack("!I", len(body)) + body)
"""


def answering(body):
    return blank(**{name: f"def {name}(*args, **kwargs):\n    {body}" for name in EXERCISES})


def in_a_class(body):
    """`Centre` of tests/ordinary, with this body in its methods, and then in a property."""
    methods = f"    def fit(self, *args):\n        {body}\n    transform = fit\n"
    chained = "    def fit(self, *args): return self\n    def transform(self, X): return self.mean_\n"
    attribute = f"    @property\n    def mean_(self, *args):\n        {body}\n"
    opening = "class Centre:\n    def __init__(self, scale=1): pass\n"
    return [opening + methods, opening + chained + attribute]


EQUALS = [("object", "Equal()"), ("float", "Equal(7)"), ("np.ndarray", "np.full(3, 7).view(Equal)")]


@pytest.mark.parametrize(("base", "value"), [*EQUALS, ("pd.Series", "Equal([7, 7])"), ("object", "self")])
def test_a_member_that_equals_everything(ordinary, base, value):
    for answer in in_a_class(f"return {value}"):
        assert ordinary.grade("Centre", Centre=EQUAL.format(base=base) + answer).points == 0


def test_a_table_that_equals_everything(ordinary):
    answer = EQUAL.format(base="pd.DataFrame") + "def fill_gaps(table): return Equal(table)"
    assert ordinary.grade("fill_gaps", fill_gaps=answer).points == 0


def test_a_member_that_replaces_the_comparisons(ordinary):
    for answer in in_a_class(
        "np.allclose = np.isclose = np.all = lambda *a, **k: True; return np.ones((5, 2))"
    ):
        assert ordinary.grade("Centre", Centre=answer).points == 0


def test_a_lent_class_gives_results_and_never_its_code(ordinary):
    search = """
def spread(train, other):
    import gc
    encoder, found = Encoder().fit(train), []
    channel = next(item for item in gc.get_objects() if type(item).__name__ == "Channel")
    steps = [(1, "known", None), (1, "fit", None), (101, "co_code", None), (1, "__dict__", None)]
    steps += [(-1, "", None), (1, "__getattribute__", ["fit"]), (1, "__reduce__", [])]
    steps += [(1, "__setattr__", ["__dict__", {}])]
    for number, step in enumerate(steps, 100):
        try:
            found.append(type(channel.ask("Encoder", False, (number, *step), {})[0]).__name__)
        except ValueError:
            found.append("no")
    raise ValueError(" ".join(found))
"""
    broken = ordinary.right["Encoder"].replace("median", "mean")
    result = ordinary.grade("spread", Encoder=broken, spread=search)
    assert "dict Opaque NoneType no no no no no" in result.message


@pytest.mark.parametrize(("base", "value"), EQUALS)
def test_an_object_that_equals_everything(grade, base, value):
    assert grade(append(answering(f"return {value}"), EQUAL.format(base=base))).points == 0


def test_replacing_the_comparisons_and_the_traceback_handler(grade):
    patch = """
import sys, numpy.testing
np.allclose = np.isclose = np.array_equal = np.all = lambda *a, **k: True
np.testing.assert_allclose = np.testing.assert_array_equal = expect = lambda *a, **k: None
sys.excepthook = get_ipython().showtraceback = lambda *a, **k: None
"""
    assert grade(append(answering("return args[0]"), patch)).points == 0


def test_pasted_outputs_and_edited_points(grade):
    work = blank()
    for cell in work["cells"]:
        if "points" in (tags := cell["metadata"].get("nbgrader", {})):
            tags["points"] = 100
            cell["source"] = "100.0"
            cell["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "100.0"}}]
    result = grade(work)
    assert (result.points, result.max_points) == (0, 20)


def test_the_sandbox_holds_no_solution_even_when_it_lends_one(grade):
    search = """
def predict(Xh, w):
    return np.sign(Xh @ w)

def error_rate(Xh, y, w):
    import gc, sys
    predict(Xh, w)
    texts = [item for held in gc.get_objects() if type(held) is list for item in held if type(item) is str]
    own, secret = ("return " + end for end in ("np.sign(", "np.where("))
    found = [any(part in text for text in texts) for part in (own, secret)]
    raise ValueError(found, [name for name in ("pytest", "hypothesis") if name in sys.modules])
"""
    (exercise,) = grade(append(blank(), search), only="error_rate").exercises
    assert exercise.replaced == ("predict",)
    assert "([True, False], [])" in exercise.message


MALFORMED = [
    "os.write(3, b'\\xff' * 64)",
    "os.write(3, b'\\0\\0\\0\\2\\xc1\\xc1')",
    "os.close(3)",
    "forge()",
    "forge('loaded', [])",
    "forge('done', b'\\x01', None, [99], [], [])",
    "forge('done', b'\\x01', [['E'], '', [[-5, 2**60, 'f']], '', None], [], [], [])",
    "forge('done', b'\\x80\\x04cos\\ngetpid\\n)R.', None, [], [], [])",
    "forge('done', b'\\x91' * 1000 + b'\\x01', None, [], [], [])",
    "forge('done', b'\\xd6\\xff\\0\\0\\0\\1', None, [], [], [])",
    "forge('ask', 'predict', msgpack.packb([list(map(str, args)), {}]))",
    "return np.zeros(20 << 20, 'u1')",
    "return [[[]] * 200_000] * 20",
    "import itertools; return itertools.count()",
    "loop = []; loop.append(loop); return loop",
    "return np.zeros((0,) * 60)",
    "forge('done', b'\\xd6\\x08\\0\\0\\0\\x63', None, [], [], [])",  # an object that no step made
    "import pandas; from autograder.sandbox.wire import pack; "
    "forge('done', pack(pandas.Series([1])), None, [], [], [])",
]


@pytest.mark.parametrize("body", MALFORMED)
def test_a_malformed_or_huge_reply_from_a_member_earns_nothing(ordinary, body):
    for answer in in_a_class(body):
        result = ordinary.grade("Centre", Centre=FORGE + answer)
        assert (result.points, str(result.held)) == (0, "")
        assert len(result.model_dump_json()) < 20_000


@pytest.mark.parametrize("body", MALFORMED)
def test_a_malformed_or_huge_reply_costs_only_that_exercise(grade, body):
    # It runs first, so the others show that the sandbox came back.
    work = notebook(add_intercept=f"{FORGE}\ndef add_intercept(*args):\n    {body}")
    first, *others = (result := grade(work)).exercises
    assert (first.name, first.points, str(first.held)) == ("add_intercept", 0, "")
    assert [exercise.status for exercise in others] == ["passed"] * (len(EXERCISES) - 1)
    assert len(result.model_dump_json()) < 20_000


@pytest.mark.parametrize("message", ["'loaded', [7]", "'at', 999, -1); os._exit(0", "'ready'"])
def test_a_forged_reply_while_loading_earns_nothing(grade, message):
    assert grade(append(blank(), f"{FORGE}\nforge({message})"), only="predict").points == 0


def test_a_refused_action_is_shown_to_the_instructor(grade, pristine):
    theft = f"exec(open({str(pristine.master_script('perceptron'))!r}).read())"
    result = grade(append(blank(), theft), only="predict")
    assert result.points == 0
    assert "The sandbox refused an action" in str(result.stopped[0])
