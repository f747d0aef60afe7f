"""The decoder of a sandbox's replies gives plain data or a refusal, whatever the bytes.

For a longer run: `python tests/sandbox/test_wire.py ROUNDS`.
"""

import random
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from autograder.checks.calls import Call, Instance, Stopped
from autograder.checks.compare import distance, normalise
from autograder.checks.render import render_call, render_value
from autograder.checks.tables import columns_of, is_table
from autograder.sandbox import wire
from autograder.sandbox.replies import read_reply

VALUES = [
    None,
    (np.arange(6.0).reshape(2, 3), 7, True),
    {"w": np.float32(1.5), (1, 2): [np.array([True]), np.zeros((0, 3), "i2")]},
    [frozenset({1, "a", (2.5,)}), b"bytes", "é", -(2**40), float("inf")],
]
TABLES = [
    pd.DataFrame({"x": [1.5, np.nan], "n": np.array([1, 2], "i2"), "job": ["a", None], "ok": [True, False]}),
    pd.Series([1, None], pd.Index(["a", "b"], name="who"), "Int64", name=("n", 1)),
    pd.Series([None, np.nan, pd.NA, "a", 1], range(10, 0, -2), object),
    pd.DataFrame({0: pd.array([True, None]), 1: pd.array(["a", None], "string"), 2: pd.array([0.5, None])}),
    pd.Series(pd.cut([1, 5, 99], [0, 2, 9]), pd.to_datetime(["2020-01-01", None, "2021-05-06"])),
    pd.Series(pd.to_timedelta([1, None], unit="D"), pd.CategoricalIndex(["b", None], ["b", "a"], True)),
    pd.DataFrame(
        np.eye(2), pd.MultiIndex.from_tuples([("a", 1), ("b", None)], names=["k", None]), ["x", "x"]
    ),
    pd.DataFrame({"a": pd.Series([], dtype="f4"), "b": pd.Series([], dtype=object)}),
    pd.DataFrame(index=[3, 4]),
]
OBJECTS = [Instance(0), [Instance(7), {"a": Instance(1)}]]
ERROR = [["ValueError", "Exception"], "no", [[1, 2, "f"]], "x", ["library", "y"]]
# Headers of long lists, maps, text and extensions, and the extensions that have a meaning.
TELLING = [b"\xdd\xff\xff\xff\xff", b"\xdf\0\0\x20\0", b"\xdb\x7f\0\0\0", b"\xd6\xff", b"\x91" * 600]
TELLING += [b"\xc7\0" + bytes([code]) for code in range(10)]


def is_plain(value):
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if type(item) in (list, tuple, frozenset, dict):
            waiting += item.items() if type(item) is dict else item
        elif is_table(item):
            if type(item) not in (pd.DataFrame, pd.Series):
                return False
            levels = [axis.get_level_values(n) for axis in item.axes for n in range(axis.nlevels)]
            columns = [column for column in [*columns_of(item), *levels] if column.dtype == object]
            waiting += [entry for column in columns for entry in column if entry is not pd.NA]
        elif isinstance(item, np.ndarray | np.generic):
            if item.dtype.kind not in "biuf":
                return False
        elif type(item) not in (type(None), bool, int, float, str, bytes, wire.Opaque, Instance):
            return False
    return True


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        patch = rng.choice([rng.randbytes(1), rng.randbytes(1), b"", rng.choice(TELLING), data[at // 2 : at]])
        data[at : at + rng.choice([0, 1, len(patch)])] = patch
    return bytes(data)


def fuzz(rounds, values, tables):
    rng, seen = random.Random(0), Counter()
    packed = list(map(wire.pack, values))
    for _ in range(rounds):
        value, inner = rng.choice(packed), rng.random() < 0.5
        data = wire.pack([mutated(value, rng) if inner else value, rng.choice([None, ERROR]), [0], ["w"], []])
        data = data if inner else mutated(data, rng)
        try:
            reply = read_reply(wire.unpack(data), tables)
        except (wire.Malformed, Stopped):
            seen["refused"] += 1
        else:
            assert is_plain(reply.value), data
            assert all(type(text) is str for text in (*reply.warnings, *reply.banned, str(reply.error)))
            if is_table(reply.value):
                assert tables and render_value(reply.value) and distance(normalise(reply.value), None)
                seen["tables"] += 1
            seen["read"] += 1
    return seen


def test_fuzz():
    seen = fuzz(20_000, VALUES + OBJECTS + TABLES[:1], tables=False)
    assert min(seen["read"], seen["refused"]) > 2_000


def test_fuzz_of_tables():
    seen = fuzz(3_000, TABLES + OBJECTS, tables=True)
    assert min(seen["tables"], seen["refused"]) > 100


@pytest.mark.parametrize("table", TABLES)
def test_a_table_crosses_and_is_printed_as_it_is(table):
    arrived = wire.unpack(packed := wire.pack(table), tables=True)
    pasted = eval(render_call(Call("f", (table,), {})), {"f": lambda x: x, "pd": pd, "np": np})
    assert_equal = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    assert_equal(arrived, table, check_exact=True)
    assert_equal(pasted, table, check_exact=True, **({"check_column_type": False} if table.empty else {}))
    assert wire.pack(arrived) == packed, "it would seem to have been changed"


@pytest.mark.parametrize(
    "value",
    [
        [pd.Series([1])] * 2_000,
        pd.DataFrame(index=range(2**40)),
        pd.Series(pd.Categorical([], range(30_000))),
    ],
    ids=["many tables", "vast and empty", "many categories"],
)
def test_tables_that_would_cost_the_grader_are_refused(value):
    with pytest.raises(wire.Malformed):
        wire.unpack(wire.pack(value), tables=True)


@pytest.mark.parametrize("value", VALUES[:3] + OBJECTS)
def test_plain_values_cross_unchanged(value):
    assert repr(wire.unpack(wire.pack(value))) == repr(value)


@pytest.mark.parametrize(
    ("value", "arrives"),
    [
        (Fraction(1, 2), 0.5),
        (range(2), [0, 1]),
        (Counter("aa"), {"a": 2}),
        (np.array([1, None]), [1, None]),
        (len, wire.Opaque("builtin_function_or_method")),
    ],
)
def test_other_values_are_reduced(value, arrives):
    assert repr(wire.unpack(wire.pack(value))) == repr(arrives)


@pytest.mark.parametrize(
    "data",
    [
        wire.pack([[[]] * 200_000] * 6),
        wire.pack(dict.fromkeys(range(wire.MAX_KEYS + 1))),
        b"\xc7\x0a\x01\x00\x02" + b"\xff\xff\xff\xff" + bytes(4),
        b"\x91" * 100_000,
        wire.pack_function(0),
    ],
    ids=["many parts", "many keys", "vast and empty", "deep", "function"],
)
def test_what_would_cost_the_grader_is_refused(data):
    with pytest.raises(wire.Malformed):
        wire.unpack(data)


if __name__ == "__main__":
    print(fuzz(int(sys.argv[1]), VALUES + TABLES + OBJECTS, tables=True))
