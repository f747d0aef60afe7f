"""The mistake of returning the right numbers in another shape."""

import string
from typing import Any

import numpy as np

from autograder.checks.compare import SAME, distance, leaves, normalise
from autograder.checks.evidence import Evidence, Named, Observed
from autograder.core.messages import Message

Shapes = tuple[tuple[int, ...], tuple[int, ...]]  # the student's, and the right one


def wrong_shape(evidence: Evidence) -> Named:
    def flat(value: Any, order: Any = "C") -> list[Any]:
        return [leaf.ravel(order) if isinstance(leaf, np.ndarray) else leaf for leaf in leaves(value)]

    results = [(seen, right) for _, seen, right in evidence.wrong]
    if not any(
        all(not a.error and distance(flat(a.value, order), flat(b.value)) <= SAME for a, b in results)
        for order in "CF"
    ) or not (shapes := [found for pair in results if (found := _unlike(*pair))]):
        return None
    mine, theirs = _in_general(shapes)
    wanted = Message("a single number") if theirs == "()" else Message("shape {shape}", shape=theirs)
    return "wrong_shape", Message(
        "The numbers are right, but come in shape {shape} instead of {wanted}.", shape=mine, wanted=wanted
    )


def _unlike(seen: Observed, right: Observed) -> Shapes | None:
    # A tuple of like parts has been stacked into one array, whose shape would mislead.
    are_tuples = isinstance(right.raw, tuple) and isinstance(seen.raw, tuple)
    parts = (leaves([*map(normalise, one.raw)] if are_tuples else one.value) for one in (seen, right))
    shapes = ((np.shape(a), np.shape(b)) for a, b in zip(*parts, strict=False))
    return next(((a, b) for a, b in shapes if a != b), None)


def _in_general(shapes: list[Shapes]) -> tuple[str, str]:
    """A size that differs between the calls becomes a letter, as any of them may be the one that is shown."""
    mine, theirs = map(len, shapes[-1])
    axes = [*zip(*(a + b for a, b in shapes if (len(a), len(b)) == (mine, theirs)), strict=True)]
    varying = dict.fromkeys(sizes for sizes in axes if len(set(sizes)) > 1)
    letters = dict(zip(varying, "nmk" + string.ascii_uppercase, strict=False))
    words = tuple(letters.get(sizes, sizes[0]) for sizes in axes)
    return str(words[:mine]).replace("'", ""), str(words[mine:]).replace("'", "")
