"""A DataFrame or a Series as plain lists and arrays, and back. What comes back in is not trusted.

table:  [index, the columns' index, columns] or, for a Series, [index, [name], one column]
index:  ["range", name, start, stop, step], ["flat", name, column] or ["multi", names, levels, codes]
column: [kind, *parts], as in `_column_parts`
"""

import re
import warnings
from typing import Any

import numpy as np

from autograder.checks.tables import columns_of

MAX_ROWS = 1_000_000
# Of one value. A column costs far more to build than its bytes, and hashing categories can be made quadratic.
MAX_COLUMNS, MAX_CATEGORIES = 10_000, 20_000
_SCALARS = (type(None), bool, int, float, str, np.bool_, np.integer, np.floating)
_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean")
_TIMES = re.compile(r"(datetime|timedelta)64\[[mun]?s\]")


class Unfit(Exception):
    """Names the part of a table that cannot cross."""


def table_parts(table: Any) -> list[Any]:
    header = _index_parts(table.columns) if table.ndim == 2 else [_name(table.name)]
    return [_index_parts(table.index), header, [*map(_column_parts, columns_of(table))]]


def _index_parts(index: Any) -> list[Any]:
    import pandas as pd

    if isinstance(index, pd.RangeIndex):
        return ["range", _name(index.name), index.start, index.stop, index.step]
    if isinstance(index, pd.MultiIndex):
        return ["multi", [*map(_name, index.names)], [*map(_column_parts, index.levels)], [*index.codes]]
    return ["flat", _name(index.name), _column_parts(index)]


def _column_parts(column: Any) -> list[Any]:
    import pandas as pd

    dtype, array = column.dtype, column.array
    if isinstance(dtype, pd.CategoricalDtype):
        return ["category", array.codes, _column_parts(dtype.categories), bool(dtype.ordered)]
    if isinstance(dtype, pd.IntervalDtype):
        return ["interval", _column_parts(array.left), _column_parts(array.right), dtype.closed]
    if isinstance(dtype, pd.StringDtype):
        return ["text", column.to_numpy(object, na_value=None).tolist(), dtype.na_value is pd.NA]
    if _NULLABLE.fullmatch(dtype.name):
        return ["nullable", column.to_numpy(dtype.numpy_dtype, na_value=0), np.asarray(column.isna())]
    if _TIMES.fullmatch(dtype.name):
        return ["time", column.to_numpy().view("i8"), dtype.name]
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return ["numbers", column.to_numpy()]
    if dtype != np.dtype(object):
        raise Unfit(f"the dtype {dtype}")
    entries = column.tolist()
    gaps = np.array([entry is pd.NA for entry in entries], dtype=bool)
    return ["object", [None if entry is pd.NA else _scalar(entry) for entry in entries], gaps]


def _scalar(value: Any) -> Any:
    if not isinstance(value, _SCALARS) or (type(value) is int and not -(2**63) <= value < 2**64):
        raise Unfit(f"an entry or label of type {type(value).__name__}")
    return value


def _name(value: Any) -> Any:
    return tuple(map(_scalar, value)) if isinstance(value, tuple) else _scalar(value)


class TableReader:
    """For the tables of one value, which share its limits."""

    def __init__(self) -> None:
        self._columns = self._categories = 0

    def read(self, parts: list[Any]) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._table(*parts)
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # pandas has many ways to refuse parts that do not fit together
            raise ValueError(f"a table is malformed or too large: {error}") from None

    def _table(self, rows: Any, header: Any, columns: Any) -> Any:
        import pandas as pd

        self._count(columns=5)
        index = self._index(rows)
        series = [pd.Series(array, dtype=array.dtype, copy=False) for array in map(self._column, columns)]
        if any(len(column) != len(index) for column in series):
            raise ValueError("its lengths differ")
        if len(header) == 1:
            (table,) = series
            table.name = _name(header[0])
        else:
            table = pd.DataFrame(dict(enumerate(series)), index=pd.RangeIndex(len(index)))
            table.columns = self._index(header)
        table.index = index
        return table

    def _count(self, columns: int = 0, categories: int = 0) -> None:
        self._columns, self._categories = self._columns + columns, self._categories + categories
        if self._columns > MAX_COLUMNS or self._categories > MAX_CATEGORIES:
            raise ValueError("it has too many columns or categories")

    def _index(self, parts: Any) -> Any:
        import pandas as pd

        match parts:
            case ["range", name, int(start), int(stop), int(step)] if (
                len(range(start, stop, step)) <= MAX_ROWS
            ):
                if max(abs(start), abs(stop), abs(step)) < 2**62:
                    return pd.RangeIndex(start, stop, step, name=_name(name))
            case ["flat", name, column]:
                return self._labels(column).rename(_name(name))
            case ["multi", list(names), list(levels), list(codes)]:
                distinct = [self._labels(level, are_hashed=True) for level in levels]
                return pd.MultiIndex(distinct, [_array(c, "i") for c in codes], names=[*map(_name, names)])
        raise ValueError("an index is of no known kind")

    def _labels(self, parts: Any, are_hashed: bool = False) -> Any:
        import pandas as pd

        array = self._column(parts)
        self._count(categories=len(array) * are_hashed)
        return pd.Index(array, dtype=array.dtype)

    def _column(self, parts: Any) -> Any:
        import pandas as pd

        self._count(columns=1)
        match parts:
            case ["numbers", values]:
                return _array(values, "biuf")
            case ["time", values, str(name)] if _TIMES.fullmatch(name):
                return _array(values, "i").astype("i8").view(name)
            case ["nullable", values, gaps]:
                kinds = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
                kind = kinds.get(_array(values, "biuf").dtype.kind, pd.arrays.IntegerArray)
                return kind(values, _array(gaps, "b"))
            case ["text", list(entries), bool(has_na)] if {*map(type, entries)} <= {str, type(None)}:
                return pd.array(
                    entries, dtype=pd.StringDtype() if has_na else pd.StringDtype(na_value=np.nan)
                )
            case ["object", list(entries), gaps]:
                array = np.fromiter(map(_scalar, entries), object, len(entries))
                array[_array(gaps, "b")] = pd.NA
                return array
            case ["category", codes, categories, bool(ordered)]:
                labels = self._labels(categories, are_hashed=True)
                return pd.Categorical.from_codes(_array(codes, "i"), labels, ordered)
            case ["interval", left, right, str(closed)]:
                return pd.arrays.IntervalArray.from_arrays(self._labels(left), self._labels(right), closed)
        raise ValueError("a column is of no known kind")


def _array(value: Any, kinds: str) -> Any:
    if type(value) is not np.ndarray or value.ndim != 1 or value.dtype.kind not in kinds:
        raise ValueError("a column is not a row of numbers")
    return value
