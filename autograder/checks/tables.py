"""Reading, comparing and printing a DataFrame or a Series. pandas is imported only once there is one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.checks.values import assert_close
from autograder.core.messages import Message

MAX_LABELS_SHOWN = 12


def is_table(value: Any) -> bool:
    return hasattr(type(value), "iloc")


def holds_table(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(holds_table, value.values() if isinstance(value, dict) else value))
    return is_table(value)


def columns_of(table: Any) -> list[Any]:
    return [column for _, column in table.items()] if table.ndim == 2 else [table]


def _entries(column: Any) -> list[Any]:
    """With None for each kind of missing value."""
    if getattr(column, "nlevels", 1) > 1:
        return list(zip(*(_entries(column.get_level_values(n)) for n in range(column.nlevels)), strict=True))
    return [None if gap else entry for entry, gap in zip(column.tolist(), column.isna(), strict=True)]


def _numbers(column: Any) -> Any:
    return column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "biuf" else None


def comparable(table: Any) -> dict[Any, Any]:
    """Each column of numbers as an array, and all else as text, which is either equal or not."""
    columns = columns_of(table)
    kinds = ["c" if c.dtype.name == "category" else c.dtype.kind.replace("u", "i") for c in columns]
    parts: dict[Any, Any] = {"labels": repr([kinds, *map(_entries, table.axes)])}
    for at, column in enumerate(columns):
        parts[at] = repr(_entries(column)) if (numbers := _numbers(column)) is None else numbers
    return parts


def _failure(key: str, what: str, **fields: Any) -> AssertionError:
    return AssertionError(Message(key, what=Message(what), **fields))


def _require(value: Any, ndim: int, what: str) -> None:
    if value is None:
        raise _failure("{what} is None", what)
    if not is_table(value) or value.ndim != ndim:
        found = getattr(value, "type_name", type(value).__name__)
        wanted = "DataFrame" if ndim == 2 else "Series"
        raise _failure(
            "{what} has the type {found}, where a {wanted} was asked for", what, found=found, wanted=wanted
        )


def _shown(labels: list[Any]) -> str:
    return repr(labels[:MAX_LABELS_SHOWN])[:-1][:300] + (", ...]" if labels[MAX_LABELS_SHOWN:] else "]")


def as_series(value: Any, what: str = "the result") -> Any:
    _require(value, 1, what)
    return value


def as_table(value: Any, columns: Sequence[Any] | None = None, what: str = "the result") -> Any:
    """`value`, which must be a DataFrame, and have just these columns in this order."""
    _require(value, 2, what)
    if columns is not None and (found := _entries(value.columns)) != list(columns):
        key = "{what} has the columns {found}, where {wanted} was asked for"
        raise _failure(key, what, found=_shown(found), wanted=_shown(list(columns)))
    return value


def assert_same_table(
    actual: Any, expected: Any, what: str = "the result", rtol: float = 1e-9, atol: float = 1e-12
) -> None:
    """The same labels in the same order, and the same entries. Dtypes and names are not compared."""
    if expected.ndim == 2:
        as_table(actual, _entries(expected.columns), what)
    else:
        as_series(actual, what)
    found, rows = _entries(actual.index), _entries(expected.index)
    if len(found) != len(rows):
        raise _failure(
            "{what} has {found} rows, but should have {wanted}", what, found=len(found), wanted=len(rows)
        )
    if found != rows:
        key = "{what} has the row labels {found}, where {wanted} was asked for"
        raise _failure(key, what, found=_shown(found), wanted=_shown(rows))
    for ours, theirs in zip(columns_of(actual), columns_of(expected), strict=True):
        for row, a, b in zip(rows, _entries(ours), _entries(theirs), strict=True):
            if a != b and not _are_close(a, b, rtol, atol):
                place = repr([row, theirs.name] if expected.ndim == 2 else [row])
                a, b = (Message("missing") if entry is None else repr(entry)[:80] for entry in (a, b))
                raise _failure("{what} at {place} is {a}, but should be {b}", what, place=place, a=a, b=b)


def _are_close(a: Any, b: Any, rtol: float, atol: float) -> bool:
    if not all(isinstance(entry, int | float | np.number) for entry in (a, b)):
        return False
    try:
        assert_close(a, b, rtol=rtol, atol=atol)
    except AssertionError:
        return False
    return True


def table_view(table: Any) -> str:
    """A short view of a result."""
    if table.ndim == 1:
        return str(table.to_string(max_rows=12, dtype=True))[:1500]
    kinds = ", ".join(map(str, table.dtypes.iloc[:MAX_LABELS_SHOWN]))
    view = table.to_string(max_rows=12, max_cols=MAX_LABELS_SHOWN, max_colwidth=30)
    return f"{view[:1500]}\ndtypes: {kinds}"


def table_literal(table: Any, literal: Callable[[Any], str]) -> str:
    """Python that builds an equal table, with the same dtypes."""
    import pandas as pd

    def values(column: Any) -> str:
        dtype = column.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            parts = f"{column.array.codes.tolist()}, {values(dtype.categories)}, ordered={dtype.ordered}"
            return f"pd.Categorical.from_codes({parts})"
        if isinstance(dtype, pd.IntervalDtype):
            ends = f"{values(column.array.left)}, {values(column.array.right)}"
            return f"pd.IntervalIndex.from_arrays({ends}, closed={dtype.closed!r})"
        entries = (
            column.tolist() if dtype == np.dtype(object) or dtype == np.dtype(float) else _entries(column)
        )
        entries = (
            [None if entry is None else str(entry) for entry in entries] if dtype.kind in "mM" else entries
        )
        text = f"[{', '.join('pd.NA' if entry is pd.NA else literal(entry) for entry in entries)}]"
        is_inferred = entries and dtype.kind not in "mM" and pd.Series(entries).dtype == dtype
        return text if is_inferred else f"pd.Index({text}, dtype={str(dtype)!r})"

    def labels(index: Any) -> str:
        if index.nlevels > 1:
            levels, codes = ", ".join(map(values, index.levels)), [codes.tolist() for codes in index.codes]
            return f"pd.MultiIndex([{levels}], {codes}, names={literal(list(index.names))})"
        return (
            values(index) if index.name is None else f"pd.Index({values(index)}, name={literal(index.name)})"
        )

    index, columns = table.index, columns_of(table)
    is_counted = columns and index.name is None and isinstance(index, pd.RangeIndex)
    rest = "" if is_counted and index.identical(pd.RangeIndex(len(index))) else f", index={labels(index)}"
    if table.ndim == 1:
        return (
            f"pd.Series({values(table)}{rest}{'' if table.name is None else f', name={literal(table.name)}'})"
        )
    names = table.columns
    are_keys = names.is_unique and names.name is None and all(isinstance(name, str) for name in names)
    keys = names if are_keys else range(len(names))
    body = ", ".join(f"{key!r}: {values(column)}" for key, column in zip(keys, columns, strict=True))
    return f"pd.DataFrame({{{body}}}{rest})" + ("" if are_keys else f".set_axis({labels(names)}, axis=1)")
