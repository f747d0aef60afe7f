"""What the student's function and the model solution did on the same calls."""

import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checks.calls import Call, Reply
from autograder.checks.compare import SAME, distance, leaves, normalise
from autograder.core.messages import Message

Named = tuple[str, Message] | None  # the mistake's name and its hint


@dataclass(frozen=True)
class Observed:
    """What a function did on one input."""

    raw: Any
    value: Any
    error: str | None
    changed: tuple[int, ...]
    overflowed: bool

    @classmethod
    def of(cls, reply: Reply, canonical: Callable[[Any], Any] | None) -> "Observed":
        try:
            value = normalise(canonical(reply.value) if canonical and not reply.error else reply.value)
        except Exception:
            value = normalise(reply.value)
        return cls(reply.value, value, reply.error and reply.error.kinds[0], reply.changed, reply.overflowed)

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(leaf).all() for leaf in leaves(self.value) if isinstance(leaf, np.ndarray))

    @property
    def broke_down(self) -> bool:
        return bool(self.error) or self.overflowed or not self.is_finite


@dataclass(frozen=True)
class Evidence:
    signature: inspect.Signature
    calls: list[Call]
    seen: list[Observed]
    right: list[Observed]
    model: Callable[[Call], Observed]
    student: Callable[[Call], Observed]

    @cached_property
    def cases(self) -> list[tuple[Call, Observed, Observed]]:
        """The inputs on which the model solution returns a value."""
        return [case for case in zip(self.calls, self.seen, self.right, strict=True) if not case[2].error]

    @cached_property
    def wrong(self) -> list[tuple[Call, Observed, Observed]]:
        return [case for case in self.cases if case[1].error or distance(case[1].value, case[2].value) > SAME]

    def explained_by(self, guess: Callable[[Call, Observed], Any]) -> bool:
        """Whether `guess`, given a call and the right result, predicts all that the student returned."""
        return bool(self.wrong) and all(
            not seen.error and distance(seen.value, guess(call, right)) <= SAME
            for call, seen, right in itertools.chain(self.wrong[:1], self.cases)
        )


def optional_parameters(signature: inspect.Signature) -> dict[str, Any]:
    return {name: p.default for name, p in signature.parameters.items() if p.default is not p.empty}


def without(signature: inspect.Signature, call: Call, name: str) -> Call | None:
    """The call with `name` left at its default; None if it already is."""
    arguments = signature.bind(*call.args, **call.kwargs).arguments
    rest = {key: value for key, value in arguments.items() if key != name}
    return call._replace(args=(), kwargs=rest) if name in arguments else None


def argument_name(signature: inspect.Signature, call: Call, position: int) -> str:
    names = [*list(signature.parameters)[: len(call.args)], *call.kwargs]
    for step in call.steps:
        known = [*step.signature.parameters] if step.signature else []
        names += [*[*known, *["argument"] * len(step.values)][: len(step.args or ())], *step.kwargs]
    return names[position] if 0 <= position < len(names) else "argument"
