"""Knowing two mistakes that act on each other, by the digest of their results that `build` leaves."""

import hashlib
from typing import Any

import numpy as np

from autograder.checks.compare import leaves

_STEPS = np.pi * 1000  # irrational, so that no round number lies between two steps


def fingerprint(results: list[Any]) -> str:
    """Equal for normalised results that agree to about four digits."""
    return hashlib.sha256(repr([*map(coarse, results)]).encode()).hexdigest()[:8]


def coarse(result: Any) -> str:
    return str([_coarse(leaf) for leaf in leaves(result)])


def _coarse(leaf: Any) -> Any:
    if not isinstance(leaf, np.ndarray):
        return sorted(map(str, leaf)) if isinstance(leaf, frozenset) else str(leaf)
    finite = np.where(np.isfinite(leaf), leaf, 0)
    size = max(float(np.abs(finite).max(initial=0)), 1e-6)
    return round(np.log(size) * _STEPS), np.rint(finite / size * _STEPS).astype(int).tolist()
