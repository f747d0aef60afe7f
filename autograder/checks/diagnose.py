"""Naming a mistake by behaviour: only when the student's function and a catalogued one do the same thing."""

import contextlib
import hashlib
import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from autograder.checks import patterns
from autograder.checks.calls import Call, Callee, CallLog, Stopped
from autograder.checks.compare import NOISE, SAME, distance, leaves
from autograder.checks.evidence import Evidence, Observed
from autograder.checks.inquiry import Inquiry, Names, names_of
from autograder.checks.matching import match_values
from autograder.checks.probes import Comparison, Place, Probes
from autograder.core.messages import NOTHING, Message


@dataclass(frozen=True)
class Diagnosis:
    mistake: str | None = None
    hint: Message = NOTHING
    behaviour: str = ""
    lazy: bool = False  # it returns a constant or its own input
    others: tuple[tuple[str, Message], ...] = ()  # the mistakes after the first, each with its hint

    @classmethod
    def of(cls, names: Names) -> "Diagnosis":
        return cls(*names[0], others=tuple(names[1:])) if names else cls()

    @property
    def names(self) -> Names:
        return [(self.mistake, self.hint), *self.others] if self.mistake else []


class Diagnostician:
    """For one exercise. `histories` are the calls that its tests make of the model solution."""

    def __init__(
        self,
        name: str,
        signature: inspect.Signature,
        model: Callee,
        comparison: Comparison,
        histories: list[CallLog],
    ) -> None:
        self.signature, self._comparison = signature, comparison
        self._probes = Probes(name, histories, comparison)
        self._model = partial(comparison.observe, model)

    def differs(self, call: Call, seen: Observed) -> bool:
        right = self._model(call)
        return seen.error != right.error or distance(seen.value, right.value) > NOISE

    def diagnose(self, student: Callee, failures: Iterable[Place] = ()) -> Diagnosis:
        failures = list(failures)
        probes, observe = self._probes.around(failures), partial(self._comparison.observe, student)
        calls = [probe.call for probe in probes]
        seen: list[Observed] = []
        try:
            for call in calls:
                seen.append(observe(call))
        except Stopped:
            # A mistake may run away on an input that the tests never reached. What came before still counts.
            is_enough = 2 * len(seen) >= len(probes)
            return Diagnosis.of(names_of(match_values(probes[: len(seen)], seen)) if is_enough else [])
        if all(one.error for one in seen):
            return Diagnosis(behaviour=_digest([str(seen[0].error)]))
        evidence = Evidence(self.signature, calls, seen, [p.right for p in probes], self._model, observe)
        # If a changed argument is the only fault found, the results are right, however they differ from ours.
        failing = self._probes.of_tests(failures) or set(() if any(one.changed for one in seen) else probes)
        inquiry = Inquiry(self._comparison, probes, evidence, [probe in failing for probe in probes])
        with np.errstate(all="ignore"):
            if names := inquiry.names():
                return Diagnosis.of(names)
            behaviour = _digest(sorted(inquiry.flaws)) if inquiry.flaws else _behaviour(evidence)
            return Diagnosis(behaviour=behaviour, lazy=patterns.is_lazy(evidence))


def _behaviour(evidence: Evidence) -> str:
    parts = [
        f"{index} {one.error} {[_outline(leaf) for leaf in leaves(one.value)[:8]]}"
        for index, (one, right) in enumerate(zip(evidence.seen, evidence.right, strict=True))
        if one.error != right.error or distance(one.value, right.value) > SAME
    ]
    return _digest(parts[:12])


def _outline(leaf: Any) -> str:
    with contextlib.suppress(AttributeError):
        return f"{leaf.shape} {np.abs(leaf).sum():.3g}"
    return str(sorted(map(str, leaf))) if isinstance(leaf, frozenset) else type(leaf).__name__


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
