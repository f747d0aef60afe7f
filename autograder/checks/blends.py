"""What two mistakes would give together, worked out from what each gives alone."""

from typing import Any

import numpy as np

from autograder.checks.compare import SAME, distance, leaves

MAX_TRACED = 60  # entries of a result that are traced back to those of the right one


def is_blend(found: Any, first: Any, second: Any, right: Any) -> bool:
    """Whether `found` has both departures from `right`. All four are normalised values."""
    return (
        _combines(found, first, second, right)
        or _rearranges(found, first, second, right)
        or _rearranges(found, second, first, right)
    )


def line_through(rights: list[Any], wrongs: list[Any]) -> tuple[float, float] | None:
    """The slope and the offset that turn every right result into the wrong one, as for 1 - x."""
    if [*map(_form, rights)] != [*map(_form, wrongs)]:
        return None
    x, y = _entries(rights), _entries(wrongs)
    if not (np.isfinite(x + y).all() and len(x) and np.ptp(x)):
        return None
    slope = (y[x.argmax()] - y[x.argmin()]) / np.ptp(x)
    offset = y[x.argmin()] - slope * x.min()
    return (slope, offset) if slope and _close(slope * x + offset, y).all() else None


def is_mapped(found: Any, other: Any, line: tuple[float, float] | None) -> bool:
    return bool(
        line
        and isinstance(other, np.ndarray)
        and distance(found, np.asarray(line[0] * other + line[1])) <= SAME
    )


def _combines(*values: Any) -> bool:
    """The two errors add up, or the two factors multiply."""
    if not all(isinstance(value, np.ndarray) and value.shape == values[0].shape for value in values):
        return False
    found, first, second, right = values
    for joint in (first + second - right, first * second / right):
        guess = np.where(_close(first, right), second, np.where(_close(second, right), first, joint))
        # Any mistake can end in zeros or in NaN, and a right result is no sign of two that cancel.
        if distance(found, guess) <= SAME / 100 < distance(found, right) and guess[np.isfinite(guess)].any():
            return True
    return False


def _rearranges(found: Any, moved: Any, other: Any, right: Any) -> bool:
    """`moved` adds, drops, repeats or reorders the entries of `right`, and `found` does that to `other`."""
    if _form(found) != _form(moved) or _form(other) != _form(right):
        return False
    found, moved, other, right = map(_entries, (found, moved, other, right))
    has_grown = len(moved) == len(right) + 1
    found, moved = found[:MAX_TRACED, None], moved[:MAX_TRACED, None]
    sources = _close(moved, right)
    carried = sources & _close(found, other)
    added = ~sources.any(axis=1) & (has_grown | _close(found, moved)[:, 0])
    news = carried & ~_close(other, right) & np.isfinite(other) & (other != 0)
    return bool((carried.any(axis=1) | added).all() and news.any() and added.sum() <= 1)


def _close(a: Any, b: Any) -> Any:
    return np.isclose(a, b, rtol=1e-7, atol=1e-12, equal_nan=True)


def _form(value: Any) -> list[Any]:
    return [leaf.shape if isinstance(leaf, np.ndarray) else type(leaf) for leaf in leaves(value)]


def _entries(value: Any) -> Any:
    """A set or a text counts as one entry, under a number that stands for it."""
    flat = (leaf.ravel() if isinstance(leaf, np.ndarray) else [_code(leaf)] for leaf in leaves(value))
    return np.concatenate([[], *flat])


def _code(leaf: Any) -> float:
    return hash(leaf) % 1_000_003 + 0.5 if isinstance(leaf, frozenset | str) else np.nan
