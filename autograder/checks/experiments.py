"""Mistakes that show when the student's function is called again, with one thing changed or none."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.checks.calls import Call
from autograder.checks.compare import SAME, distance
from autograder.checks.evidence import Evidence, Named, optional_parameters, without
from autograder.core.messages import Message


def not_repeatable(evidence: Evidence, tries: int) -> Named:
    stride = len(evidence.wrong) // tries + 1
    for call, first, _ in evidence.wrong[::stride]:
        if distance(evidence.student(call).value, first.value) > SAME:
            return "not_repeatable", Message(
                "The same call gives different results when it is made twice. Look for random numbers "
                "that do not come from the seed, a global variable or default argument that changes, or "
                "an `np.empty` left unfilled."
            )
    return None


def wrong_default(evidence: Evidence) -> Named:
    for name, default in optional_parameters(evidence.signature).items():

        def spelt_out(call: Call, name: str = name, default: Any = default) -> Call | None:
            is_given = without(evidence.signature, call, name)
            return None if is_given else call._replace(kwargs=call.kwargs | {name: default})

        if _is_cured_by(evidence, spelt_out):
            hint = Message("It goes wrong only when `{name}` is left out. Its default is {default}.")
            return "wrong_default", hint.with_fields(name=name, default=repr(default))
    return None


def integer_input(evidence: Evidence) -> Named:
    def is_ints(value: Any) -> bool:
        return isinstance(value, np.ndarray) and value.dtype.kind == "i"

    def with_floats(call: Call) -> Call | None:
        args = tuple(value.astype(float) if is_ints(value) else value for value in call.args)
        return call._replace(args=args) if any(map(is_ints, call.args)) else None

    if _is_cured_by(evidence, with_floats):
        return "integer_input", Message(
            "Your function is right for arrays of floats, but not for the same numbers as ints. Convert "
            "them first, with `np.asarray(..., dtype=float)`."
        )
    return None


def _is_cured_by(evidence: Evidence, change: Callable[[Call], Call | None]) -> bool:
    """Whether every wrong result becomes right under `change`, which gives None where it does not apply."""
    changed = [(new, right) for call, _, right in evidence.wrong if (new := change(call))]
    return 0 < len(changed) == len(evidence.wrong) and all(
        not (seen := evidence.student(call)).error and distance(seen.value, right.value) <= SAME
        for call, right in changed
    )


def unheeded_argument(evidence: Evidence) -> Named:
    """One, such as a seed, that moves the model's result and never the student's."""
    for name in optional_parameters(evidence.signature):
        moves = (
            distance(evidence.student(bare).value, seen.value) > 0
            for call, seen, right in evidence.cases
            if (bare := without(evidence.signature, call, name))
            and distance(evidence.model(bare).value, right.value) > SAME
        )
        if not next(moves, True) and not any(moves):
            return "ignored_argument", Message("Your result is the same whatever `{name}` is.", name=name)
    return None
