"""Reading and comparing what a student's function returned. Each failure is a sentence for the student."""

import contextlib
import numbers
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.core.messages import Message

Array = NDArray[np.float64]
Shape = tuple[int | None, ...]
_misshapen: ContextVar[list[Message]] = ContextVar("misshapen")


@contextlib.contextmanager
def noting_shapes() -> Iterator[list[Message]]:
    """Within this, an extra or missing axis of length 1 is only noted, so that the values are judged too."""
    notes: list[Message] = []
    token = _misshapen.set(notes)
    try:
        yield notes
    finally:
        _misshapen.reset(token)


def _failure(key: str, **fields: Any) -> AssertionError:
    return AssertionError(Message(key, **fields))


def says(template: str, /, **values: Any) -> Message:
    """An assertion's message with values in it. Unlike an f-string, it can be translated, as can `what`."""
    fields = {name: Message(value) if name == "what" else str(value) for name, value in values.items()}
    return Message(template, **fields)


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
        message = Message(
            "{what} is {found}, where {wanted} was asked for",
            what=Message(what),
            found=found,
            wanted=_form(shape),
        )
        if (notes := _misshapen.get(None)) is None or (fitted := _with_shape(array, shape)) is None:
            raise AssertionError(message)
        notes.append(message)
        array = fitted
    return array.astype(float, copy=False)


def _with_shape(array: NDArray[Any], shape: Shape) -> NDArray[Any] | None:
    """The array in this shape, if the two differ only by axes of length 1."""
    try:
        fitted = array.reshape([-1 if length is None else length for length in shape])
    except ValueError:
        return None
    return fitted if fitted.squeeze().shape == array.squeeze().shape else None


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
        subject = Message(what)
        what_at = Message("{what} at {index}", what=subject, index=str(list(index))) if index else subject
        a, b = float(found[index]), float(wanted[index])
        digits = 6 if f"{a:.6g}" != f"{b:.6g}" else 17
        raise _failure(
            "{what} is {a}, but should be {b}", what=what_at, a=f"{a:.{digits}g}", b=f"{b:.{digits}g}"
        )


def assert_same_for_ints(function: Callable[..., Any], *args: Any, **options: Any) -> None:
    """The arrays of ints among `args`, all together and each alone, give the same result as floats do.

    `function` is compared with itself, so that no slip of another kind fails here as well.
    """
    floats = [arg.astype(float) if isinstance(arg, np.ndarray) else arg for arg in args]
    ints = [at for at, arg in enumerate(args) if isinstance(arg, np.ndarray) and arg.dtype.kind == "i"]
    wanted = function(*floats, **options)
    _assert_alike(function(*args, **options), wanted)
    for at in ints if len(ints) > 1 else ():
        _assert_alike(function(*floats[:at], args[at], *floats[at + 1 :], **options), wanted)


def _assert_alike(found: Any, wanted: Any) -> None:
    if isinstance(found, dict) and isinstance(wanted, dict):
        found, wanted = [found.get(key) for key in wanted], list(wanted.values())
    if isinstance(found, tuple | list) and isinstance(wanted, tuple | list) and len(found) == len(wanted):
        for parts in zip(found, wanted, strict=True):
            _assert_alike(*parts)
    elif found is not None or wanted is not None:
        what = "with ints in place of floats, a value"
        assert_close(found, as_array(wanted, np.shape(wanted), what="with floats, a value"), what, 1e-6, 1e-6)
