"""Reading and comparing what a student's function returned. Each failure is a sentence for the student."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.core.messages import Message

Array = NDArray[np.float64]
Shape = tuple[int | None, ...]


def _failure(key: str, **fields: Any) -> AssertionError:
    return AssertionError(Message(key, **fields))


def _form(shape: Shape) -> Message:
    form = Message("an array of shape {shape}", shape=str(shape).replace("None", "n"))
    return form if shape else Message("a single number")


def as_array(value: Any, shape: Shape, what: str = "the result") -> Array:
    """`value` as floats, from any container. None in `shape` stands for any length."""
    if value is None:
        raise _failure("{what} is None", what=Message(what))
    try:
        array = np.asarray(value)
    except ValueError:
        raise _failure("{what} is not a rectangular array of numbers", what=Message(what)) from None
    # NumPy holds Python's ints as objects once they pass 64 bits.
    if array.dtype.kind not in "biuf" and not all(isinstance(entry, numbers.Real) for entry in array.flat):
        raise _failure("{what} is not made of real numbers", what=Message(what))
    if array.shape != shape and (
        array.ndim != len(shape) or any(b not in (None, a) for a, b in zip(array.shape, shape, strict=True))
    ):
        is_column = array.ndim == 2 and array.shape[1] == 1 and len(shape) == 1
        found = (
            Message("a column of shape {shape}", shape=str(array.shape)) if is_column else _form(array.shape)
        )
        raise _failure(
            "{what} is {found}, where {wanted} was asked for",
            what=Message(what),
            found=found,
            wanted=_form(shape),
        )
    return array.astype(float, copy=False)


def as_number(value: Any, what: str = "the result") -> float:
    return float(value) if isinstance(value, numbers.Real) else float(as_array(value, (), what))


def as_flag(value: Any, what: str = "the result") -> bool:
    """True or False, as a Python or NumPy boolean, or as 1 or 0."""
    number = as_number(value, what)
    if number not in (0, 1):
        raise _failure(
            "{what} is {number:g}, where True or False was asked for", what=Message(what), number=number
        )
    return bool(number)


def as_parts(value: Any, *names: str) -> tuple[Any, ...]:
    """The parts of a result that should hold one value for each of `names`."""
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not is_sequence or len(value) != len(names):
        if is_sequence:
            raise _failure(
                "the result has {count} values, where ({names}) was asked for",
                count=len(value),
                names=[*names],
            )
        found = "None" if value is None else Message("a single value")
        raise _failure("the result is {found}, where ({names}) was asked for", found=found, names=[*names])
    return tuple(value)


def assert_close(
    actual: Any, expected: Any, what: str = "the result", rtol: float = 1e-9, atol: Any = 1e-12
) -> None:
    """Same shape, and each entry within `atol + rtol * |expected|`. NaN equals NaN."""
    wanted = np.asarray(expected, dtype=float)
    found = as_array(actual, wanted.shape, what)
    with np.errstate(all="ignore"):
        close = np.abs(found - wanted) - rtol * np.abs(wanted) <= atol
    if close.all():
        return
    close = close | (found == wanted) | (np.isnan(found) & np.isnan(wanted))
    if not close.all():
        index = tuple(int(i) for i in np.argwhere(~close)[0]) if wanted.ndim else ()
        what_at = (
            Message("{what} at {index}", what=Message(what), index=str(list(index)))
            if index
            else Message(what)
        )
        a, b = float(found[index]), float(wanted[index])
        digits = 6 if f"{a:.6g}" != f"{b:.6g}" else 17
        raise _failure(
            "{what} is {a}, but should be {b}", what=what_at, a=f"{a:.{digits}g}", b=f"{b:.{digits}g}"
        )
