"""The values that cross the sandbox's wall, as MessagePack.

Only plain data crosses: None, booleans, numbers, text, lists, tuples, sets, dicts, numeric arrays, tables
and the numbers that stand for objects.
The rest is reduced to one of those or arrives as an `Opaque` type name, so no student's method runs outside.
A message on the channel is a four-byte length and then one packed list.
"""

import functools
import itertools
import math
import numbers
import struct
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgpack
import numpy as np

from autograder.checks.calls import Instance
from autograder.checks.tables import is_table
from autograder.sandbox.tables import TableReader, Unfit, table_parts

HEADER = struct.Struct("!I")
OUT_OF_MEMORY = 117  # the exit code of a sandbox that has no memory left to say so
MAX_TEXT = 20_000  # characters of one output of a notebook's cell
MAX_OUTPUTS = 50  # of one cell
MAX_PICTURE = 250_000  # characters of base64
MAX_ITEMS = 250_000
MAX_TOTAL = 4 * MAX_ITEMS  # in all the lists and dicts of a value; each costs far more than its bytes
MAX_KEYS = 10_000  # hashing can be made quadratic, so sets and dicts stay small
_ARRAY, _SCALAR, _TUPLE, _SET, _FUNCTION, _OPAQUE, _TABLE, _INSTANCE = range(1, 9)
DTYPES = [np.dtype(name) for name in ("f8", "i8", "?", "f4", "f2", "i4", "i2", "i1", "u8", "u4", "u2", "u1")]
_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}


class Malformed(Exception):
    """The bytes are not a value of this protocol."""


@dataclass(frozen=True)
class Opaque:
    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


# A tuple, set or table is a list that starts with a marker. Unpacking recursively could overflow the C stack.
_MARKERS = {_TUPLE: Opaque("tuple"), _SET: Opaque("set"), _TABLE: Opaque("table")}
_TUPLE_START = msgpack.ExtType(_TUPLE, b"")


def pack(value: Any, tables: bool = True) -> bytes:
    """Without `tables`, a DataFrame or a Series goes as an array."""
    reduce = _reduce_tables_too if tables else _reduce
    packed: bytes = msgpack.packb(value, default=reduce, strict_types=True, unicode_errors="replace")
    return packed


def pack_function(number: int) -> bytes:
    """An argument that stands for a function on the trusted side."""
    return pack(msgpack.ExtType(_FUNCTION, HEADER.pack(number)))


def frame(message: list[Any]) -> bytes:
    body = pack(message)
    return HEADER.pack(len(body)) + body


def _reduce_tables_too(value: Any) -> Any:
    if type(value) in (np.ndarray, tuple, np.float64) or not is_table(value):  # the usual ones, quickly
        return _reduce(value)
    try:
        return [msgpack.ExtType(_TABLE, b""), *table_parts(value)]
    except Unfit as part:
        return msgpack.ExtType(_OPAQUE, f"{type(value).__name__} with {part}".encode()[:80])


def _reduce(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        array = np.asarray(value)
        if array.dtype not in _CODES:
            if array.dtype.kind != "f":
                plain = array.tolist()
                return plain if type(plain) in (list, str, float, bool, bytes) else _reduce(plain)
            array = array.astype(float)
        body = _header(array.dtype, array.shape) + array.tobytes()
        return msgpack.ExtType._make((_ARRAY if isinstance(value, np.ndarray) else _SCALAR, body))
    if isinstance(value, tuple):
        return [_TUPLE_START, *value]
    if isinstance(value, set | frozenset):
        return [msgpack.ExtType(_SET, b""), *value]
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, numbers.Real | Decimal):
        return int(value) if isinstance(value, int) and abs(value) < 2**63 else float(value)
    if isinstance(value, Instance):
        return msgpack.ExtType(_INSTANCE, HEADER.pack(value.number))
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(type(value), "__array__"):
        return _reduce(np.asarray(value))
    if isinstance(value, Iterable):
        return list(itertools.islice(value, MAX_ITEMS + 1))
    return msgpack.ExtType(_OPAQUE, type(value).__name__.encode()[:80])


@functools.lru_cache(256)
def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    return struct.pack(f"!BB{len(shape)}I", _CODES[dtype], len(shape), *shape)


def unpack(data: bytes, function: Callable[[int], Any] | None = None, tables: bool = False) -> Any:
    """Decode untrusted bytes. `function` makes the stand-in for a function argument, where one may come."""
    collection = functools.partial(_collection, reader=TableReader()) if tables else _collection

    def extension(code: int, body: bytes) -> Any:
        if code in (_ARRAY, _SCALAR):
            return _array(body) if code == _ARRAY else _array(body).reshape(())[()]
        if code == _FUNCTION and function:
            return function(*HEADER.unpack(body))
        if code == _INSTANCE:
            return Instance(*HEADER.unpack(body))
        return Opaque(body[:80].decode(errors="replace")) if code == _OPAQUE else _MARKERS[code]

    try:
        return msgpack.unpackb(
            data,
            ext_hook=extension,
            timestamp=1,
            strict_map_key=False,
            max_array_len=MAX_ITEMS,
            max_map_len=MAX_KEYS,
            **({"list_hook": collection} if len(data) <= MAX_TOTAL else _counting_hooks(collection)),
        )
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise Malformed(str(error)) from None


def _array(body: bytes) -> Any:
    dtype, shape, claimed = _read_header(header := body[: 2 + 4 * body[1]])
    if claimed > MAX_ITEMS and claimed > len(body):
        raise ValueError("an array claims more entries than it has")
    return np.frombuffer(body, dtype, -1, len(header)).reshape(shape).copy()


@functools.lru_cache(256)
def _read_header(header: bytes) -> tuple[np.dtype[Any], tuple[int, ...], int]:
    shape = struct.unpack_from(f"!{header[1]}I", header, 2)
    return DTYPES[header[0]], shape, math.prod(filter(None, shape))


def _collection(items: list[Any], reader: TableReader | None = None) -> Any:
    if items and items[0] is _MARKERS[_TUPLE]:
        return tuple(items[1:])
    if items and items[0] is _MARKERS[_SET]:
        if len(items) > MAX_KEYS:
            raise ValueError("a set is too large")
        return frozenset(items[1:])
    if items and items[0] is _MARKERS[_TABLE]:
        if reader is None:
            raise ValueError("no table was asked for")
        return reader.read(items[1:])
    return items


def _counting_hooks(collection: Callable[[list[Any]], Any]) -> dict[str, Any]:
    room = MAX_TOTAL

    def count(items: Any) -> Any:
        nonlocal room
        if (room := room - len(items)) < 0:
            raise ValueError("a value has too many parts")
        return collection(items) if isinstance(items, list) else items

    return {"list_hook": count, "object_hook": count}
