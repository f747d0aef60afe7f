"""Telling an error of this machine, which lacks what the student's has, from a mistake of the student's."""

import dis
import sys
import traceback
import types
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import numpy as np

from autograder.core import chunks
from autograder.sandbox import syntax
from autograder.sandbox.standins import NeedsTheLibrary, StandIn, library_of

Lack = tuple[Literal["syntax", "library", "name", "stand_in", "pandas"], str]

# By module or class: names that some Python from 3.11, NumPy from 2.0 or pandas from 2.2 has, and some lacks.
_NAMES = {
    "numpy": "cumulative_prod cumulative_sum matvec unstack vecmat chararray",
    "numpy.fft": "helper",
    "numpy.linalg": "linalg",
    "numpy.strings": "partition rpartition slice",
    "collections.abc": "Buffer ByteString",
    "copy": "replace",
    "enum": "EnumDict",
    "functools": "Placeholder",
    "heapq": "heapify_max heappop_max heappush_max heappushpop_max heapreplace_max",
    "math": "fma",
    "operator": "is_none is_not_none",
    "random": "binomialvariate",
    "re": "PatternError",
    "statistics": "kde kde_random",
    "typing": "NoDefault ReadOnly TypeAliasType TypeIs get_protocol_members is_protocol",
    "warnings": "deprecated",
    "int": "is_integer",
    "float": "from_number",
    "complex": "from_number",
    "float64": "device to_device tostring",
    "Fraction": "from_number is_integer",
    "Random": "binomialvariate",
    "DataFrame": "applymap backfill bool first last pad swapaxes",
    "Series": "backfill bool first last pad ravel swapaxes view",
}
_PYTHON, _NUMPY = sys.version_info[:2], tuple(map(int, np.__version__.split(".")[:2]))
# (function, keyword): whether this machine lacks it.
_KEYWORDS = {
    ("clip", "min"): _NUMPY < (2, 1),
    ("clip", "max"): _NUMPY < (2, 1),
    ("reshape", "shape"): _NUMPY < (2, 1),
    ("reshape", "copy"): _NUMPY < (2, 1),
    ("trim_zeros", "axis"): _NUMPY < (2, 2),
    ("unique", "sorted"): _NUMPY < (2, 3),
    ("array2string", "style"): _NUMPY >= (2, 4),
    ("sort", "descending"): _NUMPY < (2, 5),
    ("argsort", "descending"): _NUMPY < (2, 5),
    ("as_strided", "check_bounds"): _NUMPY < (2, 5),
    ("correlation", "method"): _PYTHON < (3, 12),
    ("replace", "count"): _PYTHON < (3, 13),
    ("map", "strict"): _PYTHON < (3, 14),
    ("reduce", "initial"): _PYTHON < (3, 14),
    ("fillna", "method"): True,
}
# A missing module is taken for a real library, unless its name is nearly one of these.
_OFTEN_MISTYPED = """
    numpy np matplotlib plt pyplot pandas pd scipy sklearn statsmodels seaborn tqdm numba linalg figures
    math random itertools functools collections statistics typing warnings operator fractions copy time
"""
_REAL = "scipy sklearn statsmodels mpmath numpyro cupy cunumpy geopandas pandera sparse mypy scapy"


def lack_behind(error: BaseException) -> Lack | None:
    if isinstance(error, NeedsTheLibrary):
        return "stand_in", error.library
    if isinstance(error, SyntaxError):
        return ("syntax", "") if isinstance(error, syntax.NewerSyntax) or _is_newer_module(error) else None
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return None if _is_mistyped(error.name) else ("library", error.name)
    if isinstance(error, ModuleNotFoundError):
        return _named(*(error.name or "").rpartition(".")[::2])
    if isinstance(error, AttributeError):
        owner = error.obj if isinstance(error.obj, types.ModuleType | type) else type(error.obj)
        return _named(getattr(owner, "__name__", ""), error.name or "")
    if not isinstance(error, ImportError | TypeError | ValueError | LookupError):
        return None
    steps, last = [], error.__traceback__
    while last:
        steps += [last] * last.tb_frame.f_code.co_filename.startswith("<cell ")
        last = last.tb_next
    if not steps:
        return None
    words = _words_at(steps[-1])
    if isinstance(error, ImportError):
        return next(filter(None, (_named(error.name or "", word) for word in words[-1:])), None)
    frame = steps[-1].tb_frame
    values = _values_at(error, frame, words)
    if stand_ins := [value for value in values if type(value) is StandIn]:
        return "stand_in", library_of(stand_ins[0])
    return _keyword_at(error, frame, words) or _older_pandas(error, values, steps[-1])


def _named(owner: str, name: str) -> Lack | None:
    return ("name", f"{owner}.{name}") if name in _NAMES.get(owner, "").split() else None


def _is_mistyped(module: str) -> bool:
    alike = get_close_matches(module.lower(), _OFTEN_MISTYPED.split(), 1, 0.75)
    return bool(alike) and module not in _REAL.split()


def _is_newer_module(error: SyntaxError) -> bool:
    """Whether a module of the student's, which Python itself parses, would import on a later Python."""
    try:
        syntax.parse(text := Path(error.filename or "").read_text(encoding="utf-8"))
    except (OSError, ValueError, SyntaxError) as again:
        return isinstance(again, syntax.NewerSyntax)
    return chunks.parse(text) is None


def _done_at(step: types.TracebackType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(step.tb_frame.f_code) if each.offset <= step.tb_lasti]


def _words_at(step: types.TracebackType) -> list[str]:
    """The names in the expression that failed."""
    done = _done_at(step)
    first = (done[-1].positions and done[-1].positions.lineno) or 0
    values = [each.argval for each in done if ((each.positions and each.positions.lineno) or 0) >= first]
    return [word for value in values for word in _parts(value) if isinstance(word, str)]


def _parts(value: Any) -> list[Any]:
    value = list(value.values()) if type(value) is dict else value
    return list(value[:20]) if type(value) in (list, tuple) else [value]


def _values_at(error: BaseException, frame: types.FrameType, words: list[str]) -> list[Any]:
    """Those in the failing expression, and those handed to the library that raised."""
    values = [(frame.f_globals | dict(frame.f_locals)).get(word) for word in words]
    for inner, _ in traceback.walk_tb(error.__traceback__):
        if inner.f_back is frame:
            values += inner.f_locals.values()
    return [part for value in values for part in _parts(value)]


def _older_pandas(error: BaseException, values: list[Any], step: types.TracebackType) -> Lack | None:
    """Two habits that pandas 3 ended."""
    pandas = sys.modules.get("pandas")
    if not pandas or pandas.__version__.startswith("2."):
        return None
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    last = _done_at(step)[-1]
    writes = last.opname == "STORE_SUBSCR" or last.argrepr.endswith("=") or "sort" in _words_at(step)
    if type(error) is ValueError and writes and not all(array.flags.writeable for array in arrays):
        return "pandas", "df.values[...] = ..."
    labelled = any(isinstance(value, pandas.Series) and value.index.dtype.kind == "O" for value in values)
    if isinstance(error, KeyError) and labelled and isinstance(error.args[0], int | np.integer):
        return "pandas", "series[position]"
    return None


def _keyword_at(error: BaseException, frame: types.FrameType, words: list[str]) -> Lack | None:
    keywords = [word for constant in frame.f_code.co_consts if type(constant) is tuple for word in constant]
    for (function, keyword), is_lacking in _KEYWORDS.items():
        if is_lacking and isinstance(error, TypeError) and function in words and keyword in keywords:
            return "name", f"{function}({keyword}=...)"
    return None
