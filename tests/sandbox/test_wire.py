"""The decoder of a sandbox's replies gives plain data or a refusal, whatever the bytes.

For a longer run: `python tests/sandbox/test_wire.py ROUNDS`.
"""

import random
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from autograder.checks.calls import Stopped
from autograder.sandbox import wire
from autograder.sandbox.replies import read_reply

VALUES = [
    None,
    (np.arange(6.0).reshape(2, 3), 7, True),
    {"w": np.float32(1.5), (1, 2): [np.array([True]), np.zeros((0, 3), "i2")]},
    [frozenset({1, "a", (2.5,)}), b"bytes", "é", -(2**40), float("inf")],
]
ERROR = [["ValueError", "Exception"], "no", [[1, 2, "f"]], "x", ["library", "y"]]
# Headers of long lists, maps, text and extensions, and the extensions that have a meaning.
TELLING = [b"\xdd\xff\xff\xff\xff", b"\xdf\0\0\x20\0", b"\xdb\x7f\0\0\0", b"\xd6\xff", b"\x91" * 600]
TELLING += [b"\xc7\0" + bytes([code]) for code in range(8)]


def is_plain(value):
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if type(item) in (list, tuple, frozenset, dict):
            waiting += item.items() if type(item) is dict else item
        elif isinstance(item, np.ndarray | np.generic):
            if item.dtype.kind not in "biuf":
                return False
        elif type(item) not in (type(None), bool, int, float, str, bytes, wire.Opaque):
            return False
    return True


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        patch = rng.choice([rng.randbytes(1), rng.randbytes(1), b"", rng.choice(TELLING), data[at // 2 : at]])
        data[at : at + rng.choice([0, 1, len(patch)])] = patch
    return bytes(data)


def fuzz(rounds):
    rng, seen = random.Random(0), Counter()
    packed = list(map(wire.pack, VALUES))
    for _ in range(rounds):
        value, inner = rng.choice(packed), rng.random() < 0.5
        data = wire.pack([mutated(value, rng) if inner else value, rng.choice([None, ERROR]), [0], ["w"], []])
        data = data if inner else mutated(data, rng)
        try:
            reply = read_reply(wire.unpack(data))
        except (wire.Malformed, Stopped):
            seen["refused"] += 1
        else:
            assert is_plain(reply.value), data
            assert all(type(text) is str for text in (*reply.warnings, *reply.banned, str(reply.error)))
            seen["read"] += 1
    return seen


def test_fuzz():
    seen = fuzz(20_000)
    assert min(seen["read"], seen["refused"]) > 2_000


@pytest.mark.parametrize("value", VALUES[:3])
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
    print(fuzz(int(sys.argv[1])))
