"""Mistakes that any exercise can have, needing no catalogue. Each must explain every wrong result."""

import itertools
from typing import Any

import numpy as np

from autograder.checks.calls import Call
from autograder.checks.compare import NOISE, SAME, distance, leaves, normalise
from autograder.checks.evidence import Evidence, Named, Observed, argument_name, optional_parameters, without
from autograder.checks.shapes import wrong_shape
from autograder.core.messages import Message

_CONSTANT = Message("{subject} is always {times} times the right one. Check your constants.")
_PER_ROW = Message(
    "{subject} is always {times} times the right one, where N is the number of rows. Is it a sum or a mean?"
)


def recognise(evidence: Evidence) -> Named:
    named = reshaping(evidence)
    if named and named[0] != "constant_factor":  # which is how an ignored scale looks
        return named
    return _ignored_argument(evidence) or named or overflow(evidence)


def reshaping(evidence: Evidence) -> Named:
    """The mistakes that turn each right result into the wrong one by a fixed rule."""
    rules = (_no_return, _order, _factor, wrong_shape, _truncation, _rounding)
    return next(filter(None, (rule(evidence) for rule in rules)), None)


def is_lazy(evidence: Evidence) -> bool:
    """Whether it returns constants, or one of its arguments, on every input."""
    results = [(call, seen.value) for call, seen, _ in evidence.cases if not seen.error]
    numbers = {
        float(number)
        for _, value in results
        for leaf in leaves(value)
        if isinstance(leaf, np.ndarray)
        for number in np.unique(np.nan_to_num(leaf))[:3]
    }
    same = all(distance(value, results[0][1]) == 0 for _, value in results)
    echoes = all(
        any(distance(value, normalise(given)) == 0 for given in call.values) for call, value in results
    )
    return same or echoes or len(numbers) == 1


def _no_return(evidence: Evidence) -> Named:
    if evidence.explained_by(lambda call, right: None):
        return "missing_return", Message("Your function returns None. End it with `return` and the result.")
    return None


def _order(evidence: Evidence) -> Named:
    sizes = {len(right.raw) if isinstance(right.raw, tuple) else 0 for _, _, right in evidence.cases}
    for order in itertools.permutations(range(sizes.pop() if len(sizes) == 1 and max(sizes) <= 5 else 0)):

        def reordered(_: Call, right: Observed, order: tuple[int, ...] = order) -> Any:
            return normalise([right.raw[i] for i in order])

        if order and evidence.explained_by(reordered):
            return "wrong_order", Message(
                "The values are right, but in another order. Compare with the docstring."
            )
    return None


def _factor(evidence: Evidence) -> Named:
    """The parts of the result that are wrong are all the same multiple of the right ones."""
    ratios: list[tuple[float, int, int]] = []
    for call, seen, right in evidence.wrong:
        mine, theirs = leaves(seen.value), leaves(right.value)
        if seen.error or len(mine) != len(theirs):
            return None
        for part, (a, b) in enumerate(zip(mine, theirs, strict=True)):
            if distance(a, b) > SAME:
                if not (
                    isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.shape == b.shape and b.any()
                ):
                    return None
                ratio = float(np.vdot(b, a) / np.vdot(b, b))
                if not ratio or distance(a, np.asarray(ratio * b)) > SAME:
                    return None
                ratios.append((ratio, _rows(call), part))
    if len(ratios) < 3:
        return None
    parts = {part for _, _, part in ratios}
    for power in (0, 1, -1):
        factor = ratios[0][0] / ratios[0][1] ** power

        def scaled(call: Call, right: Observed, by: float = factor, power: int = power) -> list[Any]:
            ratio = by * _rows(call) ** power
            return [
                np.asarray(ratio * x) if i in parts and isinstance(x, np.ndarray) else x
                for i, x in enumerate(leaves(right.value))
            ]

        if all(
            distance(leaves(seen.value), scaled(call, right)) <= SAME for call, seen, right in evidence.cases
        ):
            whole = len(parts) == len(leaves(evidence.wrong[0][2].value))
            subject = Message("Your result") if whole else Message("Part of your result")
            if power == 0 and abs(factor + 1) < SAME:
                return "sign_flipped", Message(
                    "{subject} has the right size and the wrong sign.", subject=subject
                )
            times = (f"{factor:.6g}" + {0: "", 1: " × N", -1: " / N"}[power]).removeprefix("1 × ")
            hint = _PER_ROW if power else _CONSTANT
            return "constant_factor", hint.with_fields(subject=subject, times=times)
    return None


def _rows(call: Call) -> int:
    return next((len(v) or 1 for v in call.values if isinstance(v, np.ndarray) and v.ndim), 1)


def _truncation(evidence: Evidence) -> Named:
    def cut(a: Any, b: Any) -> bool:
        if distance(a, b) <= SAME:
            return True
        if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.shape == b.shape):
            return False
        if np.allclose(b, b.round(), rtol=0, atol=1e-6):
            return False  # a count or a flag that is one too low has lost no fraction
        near = b + np.array([-1e-9, 1e-9]).reshape(2, *[1] * b.ndim)
        return any(bool((a == method(near)).any(axis=0).all()) for method in (np.trunc, np.floor))

    pairs = [(leaves(seen.value), leaves(right.value)) for _, seen, right in evidence.wrong]
    if not pairs or is_lazy(evidence) or not all(len(a) == len(b) and all(map(cut, a, b)) for a, b in pairs):
        return None
    # Zeros alone prove nothing: a fit that never moved gives them too.
    if any(distance(x, y) > SAME and x.any() for a, b in pairs for x, y in zip(a, b, strict=True)):
        return "integer_truncation", (
            Message(
                "Your result has lost its fractions. An array of ints stays one when you store floats in it, "
                "and `//` rounds down. Convert with `np.asarray(..., dtype=float)`."
            )
        )
    return None


def _rounding(evidence: Evidence) -> Named:
    pairs = [
        (a, b)
        for _, seen, right in evidence.cases
        for a, b in itertools.zip_longest(leaves(seen.value), leaves(right.value))
        if distance(a, b) > NOISE
    ]
    if len(pairs) < 3 or not all(isinstance(x, np.ndarray) for pair in pairs for x in pair):
        return None
    for digits in range(10) if not is_lazy(evidence) and any(a.any() for a, _ in pairs) else ():
        if all(
            a.shape == b.shape and (a == a.round(digits)).all() and (abs(a - b) <= 0.501 / 10**digits).all()
            for a, b in pairs
        ):
            return (
                "rounded_result",
                Message(
                    "Your result is rounded to {digits} decimals. Return it with every digit.", digits=digits
                ),
            )
    return None


def _ignored_argument(evidence: Evidence) -> Named:
    for name, default in optional_parameters(evidence.signature).items():

        def at_default(call: Call, right: Observed, name: str = name) -> Any:
            bare = without(evidence.signature, call, name)
            return (evidence.model(bare) if bare else right).value

        if evidence.explained_by(at_default):
            return "ignored_argument", Message(
                "Your function behaves as if `{name}` were always {default}.",
                name=name,
                default=repr(default),
            )
    return None


def overflow(evidence: Evidence) -> Named:
    """A warning beside a wrong result is no proof: the overflow must have spoilt that very result."""

    def is_spoilt(seen: Observed) -> bool:
        return seen.overflowed and (seen.error == "OverflowError" or not seen.is_finite)

    if (
        any(seen.overflowed and not right.overflowed for _, seen, right in evidence.cases)
        and all(is_spoilt(seen) for _, seen, _ in evidence.wrong)
        and len(evidence.wrong) < len(evidence.cases)
    ):
        return "overflow", (
            Message(
                "Your function overflows for large inputs. Find the step that has to hold a huge number, and "
                "keep that number from arising."
            )
        )
    return None


def changed_argument(evidence: Evidence) -> Named:
    for call, seen, _ in evidence.cases:
        if seen.changed:
            name = argument_name(evidence.signature, call, seen.changed[0])
            return "changed_argument", (
                Message(
                    "Your function changes the caller's `{name}`. `a += b`, `a[i] = b` and `a.sort()` write "
                    "into the argument itself: work on a copy.",
                    name=name,
                )
            )
    return None
