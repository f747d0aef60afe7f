"""The decorators that tie a function in `private/` to its exercise."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

Function = TypeVar("Function", bound=Callable[..., Any])
TAG = "linlab_tag"


def exercise(name: str, weight: float = 1) -> pytest.MarkDecorator:
    """A test of an exercise's values. Its docstring is the title that the student reads."""
    return pytest.mark.exercise(name, weight, False)


def side_condition(name: str, weight: float = 1) -> pytest.MarkDecorator:
    """A test that a lazy answer could pass. It pays only once a test of the values passes."""
    return pytest.mark.exercise(name, weight, True)


def mistake(name: str, hint: str) -> Callable[[Function], Function]:
    """A wrong answer. A student whose function behaves like it is given `hint`."""
    return _tagging("mistake", (name,), hint)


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


def _tagging(kind: str, names: tuple[str, ...], hint: str = "") -> Callable[[Function], Function]:
    def tag(function: Function) -> Function:
        setattr(function, TAG, (kind, names, hint))
        return function

    return tag
