"""Building blocks for drawing problems and for judging answers with an oracle of the test's own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.checks.values import Array

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def generators() -> "SearchStrategy[np.random.Generator]":
    """Seeded NumPy generators. Draw one and build a whole problem from it: raw floats make unfair inputs."""
    from hypothesis import strategies as st

    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


def matrix_with_condition(
    rng: np.random.Generator, rows: int, columns: int, condition: float, rank: int | None = None
) -> Array:
    """A matrix whose `rank` nonzero singular values fall evenly, on a log scale, from 1 to 1/condition."""
    rank = min(rows, columns) if rank is None else rank
    left = np.linalg.qr(rng.normal(size=(rows, rows)))[0][:, :rank]
    right = np.linalg.qr(rng.normal(size=(columns, columns)))[0][:, :rank]
    return np.asarray(left * np.geomspace(1, 1 / condition, rank) @ right.T, dtype=float)


def central_differences(f: Callable[[Array], Any], w: Any, h: Any = 1e-5) -> Array:
    """The gradient of a scalar `f` at `w`, or a vector `f`'s derivatives by row. `h` may be a vector."""
    w = np.asarray(w, dtype=float)
    steps = np.diag(np.broadcast_to(h, w.shape))
    return np.array([(np.asarray(f(w + e)) - f(w - e)) / (2 * e.sum()) for e in steps])
