"""Calls and results as JSON, which reads the same under every version of Python and NumPy."""

import inspect
from typing import Any

import numpy as np

from autograder.checks.calls import Call, Error, Instance, Lambda, Reply, Step
from autograder.checks.render import MAX_PASTED, render_call
from autograder.checks.tables import is_table


class Unstorable(Exception):
    """The value is not plain data."""


def encode(value: Any, digits: int = 17) -> Any:
    def each(items: Any) -> list[Any]:
        return [encode(item, digits) for item in items]

    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        shape = list(value.shape) if isinstance(value, np.ndarray) else None
        return {"array": [value.dtype.name, shape, each(value.ravel().tolist())]}
    if isinstance(value, float):
        return float(f"{value:.{digits}g}") if digits < 17 else value
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, list):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, set | frozenset):
        return {"set": each(sorted(value, key=repr))}
    if isinstance(value, dict):
        return {"dict": [each(pair) for pair in value.items()]}
    if isinstance(value, Lambda):
        return {"lambda": [value.source, encode(value.values)]}
    if isinstance(value, Instance):
        return {"instance": value.number}
    if is_table(value) and value.size <= MAX_PASTED:
        return {"table": render_call(Call("table", (value,), {}))}
    raise Unstorable(type(value).__name__)


def decode(data: Any) -> Any:
    match data:
        case {"array": [dtype, shape, entries]}:
            array = np.array(entries, dtype=dtype)
            return array[0] if shape is None else array.reshape(shape)
        case {"tuple": items}:
            return tuple(map(decode, items))
        case {"set": items}:
            return frozenset(map(decode, items))
        case {"dict": pairs}:
            return dict(map(decode, pairs))
        case {"lambda": [source, values]}:
            return Lambda(source, **decode(values))
        case {"instance": number}:
            return Instance(number)
        case {"table": source}:
            import pandas as pd

            return eval(source, {"np": np, "pd": pd, "table": lambda table: table})
        case list():
            return [*map(decode, data)]
    return data


def encode_signature(signature: inspect.Signature) -> Any:
    parameters = signature.parameters.values()
    return [[p.name, p.kind, *([] if p.default is p.empty else [encode(p.default)])] for p in parameters]


def decode_signature(data: Any) -> inspect.Signature:
    empty = inspect.Parameter.empty
    return inspect.Signature(
        [
            inspect.Parameter(name, kind, default=decode(rest[0]) if rest else empty)
            for name, kind, *rest in data
        ]
    )


def encode_call(call: Call) -> Any:
    steps = [
        [*encode([s.on, s.member, s.args, s.kwargs]), s.signature and encode_signature(s.signature), s.raises]
        for s in call.steps
    ]
    return [call.name, encode(list(call.args)), encode(call.kwargs), steps, *call[4:]]


def decode_call(data: Any) -> Call:
    name, args, kwargs, stored, *rest = data
    steps = [
        Step(
            on, member, decode(given), decode(named), None if sign is None else decode_signature(sign), raises
        )
        for on, member, given, named, sign, raises in stored
    ]
    return Call(name, tuple(decode(args)), decode(kwargs), tuple(steps), *rest)


def encode_reply(reply: Reply, digits: int = 17) -> Any:
    """Without an error's text and lines, which could quote the course's code."""
    return [
        encode(reply.value, digits),
        reply.error and reply.error.kinds[0],
        reply.changed,
        reply.overflowed,
    ]


def decode_reply(data: Any) -> Reply:
    value, kind, changed, overflowed = data
    error = Error((kind,), "", ()) if kind else None
    return Reply(decode(value), error, tuple(changed), ("overflow",) * overflowed, ())
