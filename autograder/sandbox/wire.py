"""The values that cross the sandbox's wall, as MessagePack.

Only plain data crosses: None, booleans, numbers, text, lists, tuples, sets, dicts and numeric arrays.
The rest is reduced to one of those or arrives as an `Opaque` type name, so no student's method runs outside.
A message on the channel is a four-byte length and then one packed list.
"""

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

HEADER = struct.Struct("!I")
OUT_OF_MEMORY = 117  # the exit code of a sandbox that has no memory left to say so
MAX_ITEMS = 250_000
MAX_TOTAL = 4 * MAX_ITEMS  # in all the lists and dicts of a value; each costs far more than its bytes
MAX_KEYS = 10_000  # hashing can be made quadratic, so sets and dicts stay small
_ARRAY, _SCALAR, _TUPLE, _SET, _FUNCTION, _OPAQUE = range(1, 7)
_DTYPES = [np.dtype(name) for name in ("f8", "i8", "?", "f4", "f2", "i4", "i2", "i1", "u8", "u4", "u2", "u1")]
_CODES = {dtype: code for code, dtype in enumerate(_DTYPES)}


class Malformed(Exception):
    """The bytes are not a value of this protocol."""


@dataclass(frozen=True)
class Opaque:
    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


# A tuple or set is a list that starts with a marker. Unpacking them recursively could overflow the C stack.
_MARKERS = {_TUPLE: Opaque("tuple"), _SET: Opaque("set")}


def pack(value: Any) -> bytes:
    packed: bytes = msgpack.packb(value, default=_reduce, strict_types=True, unicode_errors="replace")
    return packed


def pack_function(number: int) -> bytes:
    """An argument that stands for a function on the trusted side."""
    return pack(msgpack.ExtType(_FUNCTION, bytes([number])))


def frame(message: list[Any]) -> bytes:
    body = pack(message)
    return HEADER.pack(len(body)) + body


def _reduce(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if array.dtype not in _CODES:
            if array.dtype.kind != "f":
                plain = array.tolist()
                return plain if type(plain) in (list, str, float, bool, bytes) else _reduce(plain)
            array = array.astype(float)
        header = struct.pack(f"!BB{array.ndim}I", _CODES[array.dtype], array.ndim, *array.shape)
        return msgpack.ExtType(_ARRAY if isinstance(value, np.ndarray) else _SCALAR, header + array.tobytes())
    if isinstance(value, tuple):
        return [msgpack.ExtType(_TUPLE, b""), *value]
    if isinstance(value, set | frozenset):
        return [msgpack.ExtType(_SET, b""), *value]
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, numbers.Real | Decimal):
        return int(value) if isinstance(value, int) and abs(value) < 2**63 else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(type(value), "__array__"):
        return _reduce(np.asarray(value))
    if isinstance(value, Iterable):
        return list(itertools.islice(value, MAX_ITEMS + 1))
    return msgpack.ExtType(_OPAQUE, type(value).__name__.encode()[:80])


def unpack(data: bytes, function: Callable[[int], Any] | None = None) -> Any:
    """Decode untrusted bytes. `function` makes the stand-in for a function argument, where one may come."""

    def extension(code: int, body: bytes) -> Any:
        if code in (_ARRAY, _SCALAR):
            return _array(body) if code == _ARRAY else _array(body).reshape(())[()]
        if code == _FUNCTION and function:
            return function(body[0])
        return Opaque(body[:80].decode(errors="replace")) if code == _OPAQUE else _MARKERS[code]

    try:
        return msgpack.unpackb(
            data,
            ext_hook=extension,
            timestamp=1,
            strict_map_key=False,
            max_array_len=MAX_ITEMS,
            max_map_len=MAX_KEYS,
            **(_PLAIN_HOOKS if len(data) <= MAX_TOTAL else _counting_hooks()),
        )
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise Malformed(str(error)) from None


def _array(body: bytes) -> Any:
    dtype, ndim = _DTYPES[body[0]], body[1]
    shape = struct.unpack_from(f"!{ndim}I", body, 2)
    if math.prod(filter(None, shape)) > max(len(body), MAX_ITEMS):
        raise ValueError("an array claims more entries than it has")
    return np.frombuffer(body, dtype, offset=2 + 4 * ndim).reshape(shape).copy()


def _collection(items: list[Any]) -> Any:
    if items and items[0] is _MARKERS[_TUPLE]:
        return tuple(items[1:])
    if items and items[0] is _MARKERS[_SET]:
        if len(items) > MAX_KEYS:
            raise ValueError("a set is too large")
        return frozenset(items[1:])
    return items


def _counting_hooks() -> dict[str, Any]:
    room = MAX_TOTAL

    def count(items: Any) -> Any:
        nonlocal room
        if (room := room - len(items)) < 0:
            raise ValueError("a value has too many parts")
        return _collection(items) if isinstance(items, list) else items

    return {"list_hook": count, "object_hook": count}


_PLAIN_HOOKS = {"list_hook": _collection}
