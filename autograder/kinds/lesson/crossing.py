"""What the tests and the model solution pass each other: where it holds tables, and whether it can cross."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checks.calls import Call, Form, Instance, Reply
from autograder.checks.objects import methods_of
from autograder.checks.proxy import Handle, Interface
from autograder.checks.tables import holds_table, is_table
from autograder.core.errors import GraderFault
from autograder.sandbox import wire
from autograder.sandbox.lent import Helper
from autograder.sandbox.replies import Local
from autograder.sandbox.tables import Unfit, table_parts

_AS_THEY_ARE = (type(None), bool, float, str, bytes, np.str_, Instance)


class CannotCross(GraderFault):
    pass


class Witness:
    """The model solution, with a note of each subject that meets a table or gives one."""

    def __init__(self, model: dict[str, Any], is_strict: bool = False) -> None:
        self._passed: list[Any] = []
        self._local, self._is_strict = Local(model, self._passed.append), is_strict
        self.give_tables: set[str] = set()
        self.meet_tables: set[str] = set()

    def call(self, call: Call) -> Reply:
        given = call.steps[-1].values if call.steps else call.values
        self._vet(call, "is given", [v for v in given if isinstance(v, Handle) or not callable(v)])
        self._passed.clear()
        try:
            reply = self._local.call(call)
        finally:
            self._vet(call, "holds" if call.form == "variable" else "gives", self._passed)
        if holds_table(reply.value):
            self.give_tables.add(call.subject)
        if holds_table([given, self._passed]):
            self.meet_tables.add(call.subject)
        return reply

    def _vet(self, call: Call, verb: str, values: list[Any]) -> None:
        for value in values if self._is_strict else ():
            if unfit := next(_unfit_parts(value), None) or _too_large(value):
                raise CannotCross(
                    f"{call.subject} {verb} {unfit}, which cannot cross to or from the sandbox. "
                    'See "What crosses" in the guide to writing an assignment.'
                )


def _unfit_parts(value: Any) -> Iterator[str]:
    kind = type(value)
    if kind in (list, tuple, set, frozenset, dict):
        for part in value.items() if kind is dict else value:
            yield from _unfit_parts(part)
    elif is_table(value):
        try:
            table_parts(value)
        except Unfit as part:
            yield f"a {kind.__name__} with {part}"
    elif kind is int:
        yield from ["an int of more than 64 bits"] * (not -(2**63) <= value < 2**64)
    elif kind is np.ndarray:
        yield from [f"an array of dtype {value.dtype}"] * (value.dtype not in wire.DTYPES)
    elif kind not in _AS_THEY_ARE and not (isinstance(value, np.generic) and value.dtype in wire.DTYPES):
        yield repr(value) if kind is Handle else f"a value of type {kind.__name__}"


def _too_large(value: Any) -> str:
    with contextlib.suppress(wire.Malformed):
        wire.unpack(wire.pack(value), tables=True)
        return ""
    return f"a {type(value).__name__} with too many parts"


def as_helper(name: str, form: Form, interface: Interface) -> Helper:
    methods = methods_of(interface.model[name]) if form == "class" else {}
    subjects = (subject.partition(".") for subject in interface.meet_tables or ())
    offered = [method for method in methods if method.startswith("__") or not method.startswith("_")]
    return Helper(form, offered, [member for owner, _, member in subjects if owner == name])
