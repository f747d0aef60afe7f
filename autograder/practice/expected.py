"""What a result must be like, as `build` found it out from the tests.

A demand is None where anything goes, or else a dict with `what`, the result's name, and one of these:

- `parts`, a demand for each part of a sequence, or `keys`, one for each key of a dict;
- `set`, for indices in any order and container, or `exact`, for None, a text or an object;
- `table`, the tolerance for a DataFrame or a Series;
- `numbers`, with `rtol` and `atol` unless only the shape counts, and `head` if only so many entries count.
"""

from typing import Any

import numpy as np

from autograder.checks.render import render_value
from autograder.checks.tables import assert_same_table
from autograder.checks.values import as_array, as_parts, assert_close
from autograder.core.messages import NOTHING, Message

Demand = dict[str, Any] | None


def shortfall(found: Any, right: Any, demand: Demand) -> Message:
    """The first way in which `found` does not meet the demand, if any."""
    try:
        with np.errstate(all="ignore"):
            _require(found, right, demand)
    except AssertionError as error:
        message: Message = error.args[0]
        return message
    return NOTHING


def _require(found: Any, right: Any, demand: Demand) -> None:
    if demand is None:
        return
    what = demand["what"]
    if "parts" in demand:
        found = 0 if _is_one_part(found, right, demand) else found  # so that it is called a single value
        for parts in zip(_parts(found, demand), right, demand["parts"], strict=True):
            _require(*parts)
    elif "keys" in demand:
        for key, inner in demand["keys"].items():
            if not isinstance(found, dict):
                raise AssertionError(Message("{what} is not a dict", what=Message(what)))
            if inner and key not in found:
                raise AssertionError(Message('{what} has no key "{key}"', what=Message(what), key=key))
            _require(found.get(key), right[key], inner)
    elif "set" in demand:
        _require_equal(as_set(found, what), as_set(right), what)
    elif "table" in demand:
        assert_same_table(found, right, what, demand["table"], demand["table"])
    elif "exact" in demand:
        _require_equal(found, right, what)
    else:
        wanted = np.asarray(right, dtype=float)
        if head := demand.get("head"):
            found = as_array(found, (None, *wanted.shape[1:]), what)[:head]
            wanted = wanted[: max(len(found), 1)]
        as_array(found, wanted.shape, what)
        if "atol" in demand:
            assert_close(found, wanted, what, demand["rtol"], demand["atol"])


def _is_one_part(found: Any, right: Any, demand: dict[str, Any]) -> bool:
    """A vector may have as many entries as the result has parts, but it holds no array."""
    is_vector = isinstance(found, np.ndarray) and found.ndim == 1
    return is_vector and "names" in demand and any(isinstance(p, np.ndarray) and p.ndim for p in right)


def _parts(found: Any, demand: dict[str, Any]) -> Any:
    count, what = len(demand["parts"]), Message(demand["what"])
    if names := demand.get("names"):
        return as_parts(found, *names)
    if not (isinstance(found, list | tuple) or (isinstance(found, np.ndarray) and found.ndim)):
        raise AssertionError(Message("{what} is not a list of {count} entries", what=what, count=count))
    if len(found) != count:
        message = Message("{what} has {length} entries, but should have {count}")
        raise AssertionError(message.with_fields(what=what, length=len(found), count=count))
    return found


def as_set(value: Any, what: str = "the result") -> frozenset[Any]:
    entries = as_array(list(value) if isinstance(value, frozenset) else value, (None,), what).tolist()
    return frozenset(int(entry) if entry.is_integer() else entry for entry in entries)


def _require_equal(found: Any, right: Any, what: str) -> None:
    if type(found) is not type(right) or found != right:
        message = Message("{what} is {a}, but should be {b}", what=Message(what))
        raise AssertionError(message.with_fields(a=render_value(found), b=render_value(right)))


def with_sets(value: Any) -> Any:
    """Each flat collection of indices as a set, for naming a mistake in an exercise where order is free."""
    if not (isinstance(value, list | tuple | frozenset) or (isinstance(value, np.ndarray) and value.ndim)):
        return value
    return as_set(value) if all(map(np.isscalar, value)) else [*map(with_sets, value)]
