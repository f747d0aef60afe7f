"""Giving back what works on the student's Python or NumPy, but not on the grader's.

The lists come from comparing NumPy 2.0, 2.1, 2.4 and 2.5, and Python 3.11, 3.13 and 3.14.
What cannot be given back is listed in `lacks`.
"""

import ctypes
import functools
import itertools
import math
import sys
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import matplotlib.cm
import matplotlib.pyplot as plt
import numpy as np

_FLAGS_OFFSET, _IMMUTABLE = 21 * ctypes.sizeof(ctypes.c_void_p), 1 << 8  # of PyTypeObject.tp_flags
_QUANTILES = ("percentile", "quantile", "nanpercentile", "nanquantile")


def even_out_versions() -> None:
    _supply(np, trapz=np.trapezoid, row_stack=np.vstack, in1d=_in1d)
    _supply(np.linalg, linalg=np.linalg)
    _supply(matplotlib.cm, get_cmap=plt.get_cmap)
    _supply(itertools, batched=_batched)
    _supply(math, sumprod=lambda p, q: sum(a * b for a, b in zip(p, q, strict=True)))
    _supply(typing, override=lambda method: method)
    if np.lib.NumpyVersion(np.__version__) >= "2.2.0":
        _restore_arguments()
        _restore_conversions()


def _supply(module: types.ModuleType, **names: Any) -> None:
    for name, value in names.items():
        vars(module).setdefault(name, value)


def _in1d(first: Any, *args: Any, **kwargs: Any) -> Any:
    return np.isin(np.ravel(first), *args, **kwargs)


def _batched(iterable: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    items = iter(iterable)
    while batch := tuple(itertools.islice(items, n)):
        if strict and len(batch) < n:
            raise ValueError("batched(): incomplete batch")
        yield batch


def _restore_arguments() -> None:
    for name in _QUANTILES:
        setattr(np, name, _accepting(getattr(np, name), interpolation="method"))
    vars(np).update(
        reshape=_accepting(np.reshape, newshape="shape"),
        corrcoef=_accepting(np.corrcoef, bias=None, ddof=None),
        sum=_summing_generators(np.sum),
    )


def _accepting(function: Callable[..., Any], **renamed: str | None) -> Callable[..., Any]:
    """With old keywords passed under their new names, or dropped where they never had an effect."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{new: v for old, v in kwargs.items() if (new := renamed.get(old, old))})

    return call


def _summing_generators(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(a: Any, *args: Any, **kwargs: Any) -> Any:
        return sum(a) if isinstance(a, types.GeneratorType) else function(a, *args, **kwargs)

    return call


def _restore_conversions() -> None:
    """An array of one element is a number, an empty one is false, and a NumPy boolean is an index."""

    def of_one_element(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda array: convert(np.asarray(array).reshape(()) if array.size == 1 else array)

    for name in ("__float__", "__int__", "__complex__"):
        _set_method(np.ndarray, name, of_one_element(getattr(np.ndarray, name)))
    truth = np.ndarray.__bool__
    _set_method(np.ndarray, "__bool__", lambda array: array.size > 0 and truth(array))
    _set_method(np.ndarray, "tostring", np.ndarray.tobytes)
    _set_method(np.bool_, "__index__", lambda flag: 1 if flag else 0)


def _set_method(kind: type, name: str, method: Callable[..., Any]) -> None:
    """Change a compiled class. Only so do `math.exp(a)` and `w[0] = a` follow, as well as `float(a)`."""
    flags = ctypes.c_ulong.from_address(id(kind) + _FLAGS_OFFSET)
    if sys.implementation.name == "cpython" and (before := flags.value) == kind.__flags__:
        flags.value &= ~_IMMUTABLE
        setattr(kind, name, method)
        flags.value |= before & _IMMUTABLE
