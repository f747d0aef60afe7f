"""The decorators that tie a function in `private/` to its exercise."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

Function = TypeVar("Function", bound=Callable[..., Any])
TAG = "linlab_tag"
# The share of an exercise's points that each kind of slip costs, once, in every lesson.
SLIP_COSTS = {
    "tie": 0.15,
    "type": 0.15,
    "corner": 0.2,
    "extreme": 0.2,
    "form": 0.2,
    "stop": 0.2,
    "option": 0.3,
}


def exercise(name: str, weight: float = 1) -> pytest.MarkDecorator:
    """A test of an exercise's values. Its docstring is the title that the student reads."""
    return pytest.mark.exercise(name, weight, False)


def side_condition(name: str, weight: float = 1) -> pytest.MarkDecorator:
    """A test that a lazy answer could pass. It pays only once a test of the values passes."""
    return pytest.mark.exercise(name, weight, True)


def edge(name: str, kind: str) -> pytest.MarkDecorator:
    """A test for one kind of slip. Passing it earns nothing, and failing it costs what that kind costs."""
    if kind not in SLIP_COSTS:
        raise ValueError(f"{kind!r} is no kind of slip. Choose from: {', '.join(SLIP_COSTS)}.")
    return pytest.mark.exercise(name, 1, True, edge=kind)


def mistake(name: str, hint: str, slip: bool = False) -> Callable[[Function], Function]:
    """A wrong answer. A student whose function behaves like it is given `hint`.

    A `slip` is a right method with one small fault, which the audit expects to keep much of the points.
    """
    return _tagging("mistake", (name,), hint, slip)


def alternative(name: str) -> Callable[[Function], Function]:
    """A right answer written another way, which the audit expects to earn full marks."""
    return _tagging("alternative", (name,))


def compared_by(*names: str) -> Callable[[Function], Function]:
    """A function of a result that gives its canonical form, where right results can differ in form."""
    return _tagging("compared_by", names)


def traits(*names: str) -> Callable[[Function], Function]:
    """A function of (result, *arguments) that returns a set of named flaws.

    It identifies mistakes where values cannot, as in a randomised exercise: an answer is taken for a mistake
    when both show the same flaws over all the hidden inputs.
    """
    return _tagging("traits", names)


def _tagging(
    kind: str, names: tuple[str, ...], hint: str = "", slip: bool = False
) -> Callable[[Function], Function]:
    def tag(function: Function) -> Function:
        setattr(function, TAG, (kind, names, hint, slip))
        return function

    return tag
