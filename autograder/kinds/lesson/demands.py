"""Finding out what a test demands of one result, by altering the model solution's and running the test again.

A notebook may then object only to a result that the test, too, would refuse.
"""

import bisect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.calls import Instance
from autograder.checks.tables import columns_of, is_table
from autograder.core.messages import Message
from autograder.practice.expected import Demand, shortfall

Path = tuple[Any, ...]  # to a part of a result
MOST_HEAD = 4
# A test of a property, such as a small gradient, allows far more in some directions than in the one tried.
INDIRECT = 1e-5
ROUNDING = 1e-10  # what may be left of a result that should be 0
SPREADS = 100  # how much further from the model solution a right answer may be than the known ones are
FINE = 1e-8  # a test that allows more is judging an iteration, whose error has no one size: it gets a margin


@dataclass
class Prober:
    # What the test says when the part at a path is changed by a function; None if it passes.
    objection: Callable[[Path, Callable[[Any], Any]], Message | None]

    def demand(self, value: Any, path: Path = (), what: str = "the result") -> Demand:
        said = self.objection(path, lambda old: 0.5 if old is None else None)
        if said is None:
            return None
        if path and _subject(said) not in ("", "the result"):
            what = _subject(said)
        if is_table(value):
            return None if self._allows(path, *_changes_to(value)) else {"what": what, "table": INDIRECT}
        if value is None or isinstance(value, str | Instance):
            return {"what": what, "exact": True}
        if _holds_indices(value) and self._allows(path, frozenset):
            return (
                None if self._allows(path, lambda old: frozenset(old) ^ {0}) else {"what": what, "set": True}
            )
        if isinstance(value, dict):
            keys = [key for key in value if isinstance(key, str)]
            return {"what": what, "keys": {key: self.demand(value[key], (*path, key), key) for key in keys}}
        if isinstance(value, tuple) or (isinstance(value, list) and not _are_numbers(value)):
            names = said.fields.get("names") if not path else None
            labels = names or [f"{what.removeprefix('the ')}[{at}]" for at in range(len(value))]
            parts = [self.demand(part, (*path, at), labels[at]) for at, part in enumerate(value)]
            return {"what": what, "parts": parts} | ({"names": names} if names else {})
        return self._of_numbers(value, path, what, _subject(said)) if _are_numbers(value) else None

    def _allows(self, path: Path, *changes: Callable[[Any], Any]) -> bool:
        return any(self.objection(path, change) is None for change in changes)

    def _of_numbers(self, value: Any, path: Path, what: str, subject: str) -> Demand:
        demand: dict[str, Any] = {"what": what, "numbers": True}
        array = np.asarray(value)
        if array.dtype.kind == "b" and not array.ndim:
            return demand if self._allows(path, np.logical_not) else demand | {"rtol": 0, "atol": 0}
        array = array.astype(float)
        if not array.size:
            return demand

        def is_free(rows: Any) -> bool:
            return self._allows(path, *(_spoiling(rows, sign) for sign in (1, -1)))

        if array.ndim and self._allows(
            path, lambda old: old[:-1], lambda old: np.concatenate([old, old[-1:]])
        ):
            first = range(min(len(array), MOST_HEAD))
            if not (head := next((row for row in first if is_free(row)), len(first))):
                return None
            demand["head"], array = head, array[:head]
        elif is_free(...) or (array.ndim and len(array) > 1 and is_free(-1)):
            # Nearly any numbers will do, but perhaps not NaN.
            is_loose = not np.isfinite(array).all() or self._allows(
                path, lambda old: np.multiply(old, np.nan)
            )
            return demand if is_loose else demand | {"rtol": 0, "atol": 1e300}
        size = _size(array)
        # Entries of both signs may have cancelled, and are then only as exact as the largest one.
        finest = np.abs(array).min() if (array > 0).all() and np.isfinite(array).all() else size
        atol = self._least_refused(
            path, size, max(finest, 1e-200), lambda old, by: old + by * ((old != 0) | ~np.any(old))
        )
        rtol = (
            self._least_refused(path, 1, 1, lambda old, by: old * (1 + by))
            if np.count_nonzero(array) > 1
            else 0
        )
        if not subject or _subject(self.objection(path, _spoiling(..., 1))) != subject:
            atol = max(atol, float(f"{INDIRECT * size:.1g}"))
        return demand | {"rtol": rtol, "atol": atol}

    def _least_refused(
        self, path: Path, size: float, finest: float, move: Callable[[Any, float], Any]
    ) -> float:
        top, bottom = math.floor(math.log10(size)), math.floor(math.log10(finest))
        steps = [float(f"3e{power}") for power in range(bottom - 13, max(top, 0) + 1)]

        def is_refused(by: float) -> bool:
            return not self._allows(path, lambda old: move(np.asarray(old, dtype=float), by))

        least = steps[bisect.bisect(steps, False, hi=len(steps) - 1, key=is_refused)]
        return least * 10 if least > FINE * size * 10 else least


def _changes_to(table: Any) -> Iterator[Callable[[Any], Any]]:
    """A table is compared as a whole, and so only if the test refuses each of these."""
    yield lambda old: old.set_axis(range(-len(old), 0))
    if len(table) > 1:
        yield lambda old: old.iloc[::-1]
    if table.ndim == 2 and table.shape[1] > 1:
        yield lambda old: old.iloc[:, ::-1]
    if any(column.dtype.kind == "f" for column in columns_of(table)):
        yield lambda old: old.map(lambda x: x + INDIRECT * (1 + abs(x)) if isinstance(x, float) else x)


def _subject(said: Message | None) -> str:
    """What `assert_close` or its like found fault with."""
    inner = said.fields.get("what") if said else None
    return (_subject(inner) or inner.key) if isinstance(inner, Message) else ""


def _spoiling(rows: Any, sign: int) -> Callable[[Any], Any]:
    def spoil(old: Any) -> Any:
        array = np.array(old, dtype=float)
        array[rows] = np.nan_to_num(array[rows], posinf=0, neginf=0) + sign * 0.37 * (1 + _size(array))
        return array

    return spoil


def _size(array: Any) -> float:
    return float(np.abs(array[np.isfinite(array)]).max(initial=0)) or 1.0


def _are_numbers(value: Any) -> bool:
    try:
        return np.asarray(value).dtype.kind in "biuf"
    except ValueError:
        return False


def _holds_indices(value: Any) -> bool:
    is_flat = isinstance(value, list | tuple | frozenset) or (
        isinstance(value, np.ndarray) and value.ndim == 1
    )
    return is_flat and all(isinstance(entry, int | np.integer) for entry in value)


def changed_at(value: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(value)
    parts = dict(value) if isinstance(value, dict) else list(value)
    parts[path[0]] = changed_at(value[path[0]], path[1:], change)
    return tuple(parts) if isinstance(value, tuple) else parts


def widen(demand: Demand, right: Any, other: Any, path: Path = ()) -> set[Path]:
    """Make room for another right answer's result. Return the parts that have more than one right value."""
    if demand is None:
        return set()
    if inner := _inner(demand):
        outline = demand | ({"parts": [None] * len(inner)} if "parts" in demand else {})
        if ("parts" in demand and shortfall(other, right, outline)) or (
            "keys" in demand and not isinstance(other, dict)
        ):
            return {path}
        theirs = other if isinstance(other, dict) else dict(enumerate(other))
        return {p for at, part in inner.items() for p in widen(part, right[at], theirs.get(at), (*path, at))}
    if "atol" not in demand or shortfall(other, right, {k: v for k, v in demand.items() if k != "atol"}):
        return {path} if shortfall(other, right, demand) else set()
    ours, found = (
        np.atleast_1d(np.asarray(one, dtype=float))[: demand.get("head")] for one in (right, other)
    )
    with np.errstate(all="ignore"):
        gaps = np.abs(ours[: len(found)] - found)
        beyond = SPREADS * gaps - demand["rtol"] * np.abs(ours[: len(found)])
    gap = float(gaps[np.isfinite(gaps)].max(initial=0))
    if gap <= 1e-5 * _size(ours) + ROUNDING:
        demand["atol"] = max(demand["atol"], float(f"{beyond[np.isfinite(beyond)].max(initial=0):.1g}"))
    return {path} if gap > 1e-3 * _size(ours) + ROUNDING or shortfall(other, right, demand) else set()


def loosened(demand: Demand, disputed: set[Path], path: Path = ()) -> Demand:
    """With no demand on the disputed parts."""
    if demand is None or path in disputed:
        return None
    inner = {at: loosened(part, disputed, (*path, at)) for at, part in _inner(demand).items()}
    if "parts" in demand:
        return demand | {"parts": list(inner.values())}
    return demand | {"keys": inner} if "keys" in demand else demand


def _inner(demand: dict[str, Any]) -> dict[Any, Demand]:
    return dict(enumerate(demand["parts"])) if "parts" in demand else dict(demand.get("keys", {}))
