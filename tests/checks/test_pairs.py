"""Two mistakes in one function are both named from results on given calls, and a near miss is not."""

import inspect
import itertools

import numpy as np
import pytest

from autograder.checks.calls import Call
from autograder.checks.diagnose import Diagnostician
from autograder.checks.probes import Comparison, Mistake
from autograder.core.messages import Message
from autograder.sandbox.replies import Local

CATALOGUE = ["overflows", "summed", "penalises_first", "doubled", "halved", "omits_first_row"]


def with_faults(*faults):
    def loss(z, w, l2):
        rows = np.log(1 + np.exp(z)) if "overflows" in faults else np.logaddexp(0, z)
        rows = rows if "summed" in faults else rows / len(z)
        l2 *= {"doubled": 2, "halved": 0.5, "squared": l2}.get(faults[-1] if faults else "", 1)
        free = w if "penalises_first" in faults else w[1:]
        penalty = l2 * (np.abs(free).sum() if "absolute" in faults else free @ free)
        if "sorts" in faults:
            z.sort()
        rows = rows[:, None] if "column" in faults else rows
        return rows[1:] if "omits_first_row" in faults else rows, penalty

    return loss


def names(*faults):
    rng, right = np.random.default_rng(0), with_faults()
    calls = [
        Call("f", (np.append(rng.normal(size=size), last), rng.normal(size=3), l2), {})
        for size, last, l2 in itertools.product((2, 4), (0.5, -1.0, 2.0, 800.0), (0.0, 0.5, 2.0))
    ]
    model = Local({"f": right})
    known = [Mistake(name, Message(name), Local({"f": with_faults(name)})) for name in CATALOGUE]
    history = [(call, model.call(call)) for call in calls]
    doctor = Diagnostician("f", inspect.signature(right), model, Comparison(known, None, None), [history])
    return {name for name, _ in doctor.diagnose(Local({"f": with_faults(*faults)})).names}


@pytest.mark.parametrize(
    "faults",
    [
        ("overflows", "penalises_first"),
        ("summed", "doubled"),
        ("overflows", "summed"),
        ("summed", "omits_first_row"),
        ("penalises_first", "doubled"),
    ],
)
def test_both_are_named_even_where_neither_shows_alone(faults):
    assert names(*faults) == set(faults)


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        (("penalises_first", "column"), {"penalises_first", "wrong_shape"}),
        (("penalises_first", "sorts"), {"penalises_first", "changed_argument"}),
        (("summed", "absolute"), {"summed"}),
        (("absolute",), set()),
        (("squared",), set()),  # it equals `doubled` at l2 = 2, and `halved` at l2 = 0.5
    ],
)
def test_a_fault_outside_the_catalogue_gets_no_false_name(faults, expected):
    assert names(*faults) == expected


def diagnose(right, student, arguments, **catalogue):
    model, calls = Local({"f": right}), [Call("f", args, {}) for args in arguments]
    known = [Mistake(name, Message(name), Local({"f": wrong})) for name, wrong in catalogue.items()]
    history = [(call, model.call(call)) for call in calls]
    doctor = Diagnostician("f", inspect.signature(right), model, Comparison(known, None, None), [history])
    return [name for name, _ in doctor.diagnose(Local({"f": student})).names]


VECTORS = np.random.default_rng(0).normal(size=(24, 3))


def test_a_right_result_is_not_taken_for_two_errors_that_cancel():
    arguments = list(zip(VECTORS, [0.1, 0.3, 0.5, 0.7, 0.9, 2.0], strict=False))
    catalogue = {"dropped": lambda w, l2: w, "doubled": lambda w, l2: w + 2 * l2}
    assert diagnose(lambda w, l2: w + l2, lambda w, l2: w + int(l2), arguments, **catalogue) == []


def test_a_count_that_only_reaches_its_limit_is_no_sign_of_a_mistake():
    def fit(start, count=lambda w, limit: 2 * limit, step=1):
        return lambda w, limit: (start + w * (step if limit > 4 else 1), count(w, limit if limit > 4 else 0))

    arguments = [(w, limit) for limit, w in enumerate(VECTORS)]
    student, entry = fit(1, lambda w, limit: limit), fit(0, lambda w, limit: limit, step=2)
    assert diagnose(fit(0), student, arguments, one_step_a_round=entry) == []


def test_writing_into_an_argument_is_not_also_blamed_on_ints():
    def in_place(w):
        w -= 0.5
        return w

    arguments = [(w,) for w in (*VECTORS, np.arange(3))]
    assert diagnose(lambda w: w - 0.5, in_place, arguments) == ["changed_argument"]
