"""How far apart two results are, whatever containers they came in."""

import math
from typing import Any

import numpy as np

from autograder.checks.tables import comparable, is_table

SAME = 1e-4  # two implementations of one method, iterative ones included, agree this closely
NOISE = 1e-10
_TINY = 1e-6  # differences between values smaller than this are measured absolutely


def normalise(value: Any, depth: int = 0) -> Any:
    """Numbers become float arrays, and mixed sequences become lists of such."""
    if depth > 4:
        return None
    if isinstance(value, dict):
        return {key: normalise(part, depth + 1) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic | int | float):
        return np.asarray(value, dtype=float)
    if isinstance(value, list | tuple):
        try:
            array = np.asarray(value)
            if array.dtype.kind in "biuf":
                return array.astype(float)
        except ValueError:
            pass
        return [normalise(part, depth + 1) for part in value[:1000]]
    return comparable(value) if is_table(value) else value


def distance(a: Any, b: Any) -> float:
    """The largest relative difference between two normalised values; infinite where their forms differ."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return _array_distance(a, b)
    if type(a) is not type(b):
        return math.inf
    if isinstance(a, dict):
        return max((distance(a[k], b[k]) for k in a), default=0.0) if a.keys() == b.keys() else math.inf
    if isinstance(a, list):
        return max(map(distance, a, b), default=0.0) if len(a) == len(b) else math.inf
    return 0.0 if a == b else math.inf


def _array_distance(a: Any, b: Any) -> float:
    if a.shape != b.shape:
        return math.inf
    if a.tobytes() == b.tobytes():
        return 0.0
    size = max(float(np.abs(a).max()), float(np.abs(b).max()), _TINY)
    gap = float(np.abs(a - b).max())
    if math.isfinite(gap):
        return gap / size
    finite = np.isfinite(a)
    # Infinity and NaN count alike: which one an overflow ends in depends on the order of operations.
    if (finite != np.isfinite(b)).any():
        return math.inf
    return math.inf if finite.all() else _array_distance(a[finite], b[finite])


def leaves(value: Any) -> list[Any]:
    """The arrays, and anything else, at the tips of a normalised value."""
    if isinstance(value, dict | list):
        parts = [value[key] for key in sorted(value, key=str)] if isinstance(value, dict) else value
        return [leaf for part in parts for leaf in leaves(part)]
    return [value]
