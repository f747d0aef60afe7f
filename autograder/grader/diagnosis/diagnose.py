"""Naming a mistake by behaviour: only when the student's function and a catalogued one do the same thing."""

import contextlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from autograder.files import digest
from autograder.grader.calls import Call, Callee, Local
from autograder.grader.diagnosis import experiments, patterns
from autograder.grader.diagnosis.catalogue import Catalogue, Variant
from autograder.grader.diagnosis.compare import NOISE, SAME, distance, leaves
from autograder.grader.diagnosis.evidence import Evidence, Named, Seen
from autograder.grader.hidden.replay import History

PROBES = 100
QUICK_REPEATS = 8
# Two writings of one mistake may part ways on a rare edge case, once for so many agreements.
AGREEMENTS_PER_EXCEPTION = 10


@dataclass(frozen=True)
class Diagnosis:
    mistake: str | None = None
    hint: str = ""
    behaviour: str = ""
    lazy: bool = False  # it returns a constant or its own input


class Diagnostician:
    """For one exercise. The probes are the calls that its tests make of the model solution."""

    def __init__(
        self, name: str, histories: list[History], model: dict[str, Any], catalogue: Catalogue
    ) -> None:
        self._name, self._model = name, Local(model)
        self._mistakes = catalogue.of(name)
        self._canonical, self._traits = catalogue.compared_by.get(name), catalogue.traits.get(name)
        self.signature = inspect.signature(model[name])
        share = max(1, PROBES // len(histories))
        chosen: History = []
        for history in histories:
            own = [entry for entry in history if entry[0].name == name]
            # An odd stride, so that a test that calls twice per example has both kinds of call sampled.
            chosen += own[:: (len(own) // share) | 1]
        self._probes = [call for call, _ in chosen]
        self._right = [Seen.of(reply, self._canonical) for _, reply in chosen]

    def observe(self, callee: Callee, call: Call) -> Seen:
        return Seen.of(callee.call(call), self._canonical)

    def differs(self, call: Call, seen: Seen) -> bool:
        right = self.observe(self._model, call)
        return seen.error != right.error or distance(seen.value, right.value) > NOISE

    @cached_property
    def _known(self) -> list[tuple[Variant, list[Seen]]]:
        return [
            (mistake, [self.observe(Local({self._name: mistake.function}), call) for call in self._probes])
            for mistake in self._mistakes
        ]

    def diagnose(self, student: Callee) -> Diagnosis:
        seen = [self.observe(student, call) for call in self._probes]
        if all(one.error for one in seen):
            return Diagnosis(behaviour=digest([str(seen[0].error)]))
        again, model = partial(self.observe, student), partial(self.observe, self._model)
        evidence = Evidence(self.signature, self._probes, seen, self._right, model, again)
        with np.errstate(all="ignore"):
            if named := self._name_it(evidence):
                return Diagnosis(*named)
            return Diagnosis(behaviour=self._behaviour(seen), lazy=patterns.is_lazy(evidence))

    def _name_it(self, evidence: Evidence) -> Named:
        seen = evidence.seen
        # Results that change from call to call could match an entry by chance.
        if named := experiments.not_repeatable(evidence, QUICK_REPEATS):
            return named
        if mistake := self._match_values(seen) or self._match_traits(seen):
            return mistake.name, mistake.hint
        named = (
            patterns.recognise(evidence)
            or experiments.wrong_default(evidence)
            or experiments.integer_input(evidence)
        )
        if not named and self._traits and self._flaws(seen) == self._flaws(self._right):
            return experiments.not_repeatable(evidence, PROBES) or experiments.unheeded_argument(evidence)
        return named

    def _match_values(self, seen: list[Seen]) -> Variant | None:
        ranked = []
        for mistake, wrong in self._known:
            agreed = against = 0
            for three in zip(seen, wrong, self._right, strict=True):
                vote = _vote(*three)
                agreed, against = agreed + (vote > 0), against + (vote < 0)
                if against * AGREEMENTS_PER_EXCEPTION > len(seen):
                    break
            if agreed and against * AGREEMENTS_PER_EXCEPTION <= agreed:
                ranked.append(((-against, agreed), mistake))
        best = max((rank for rank, _ in ranked), default=None)
        return _only([mistake for rank, mistake in ranked if rank == best])

    def _match_traits(self, seen: list[Seen]) -> Variant | None:
        if self._traits is None or (flaws := self._flaws(seen)) == self._flaws(self._right):
            return None
        return _only([mistake for mistake, its_flaws in self._known_flaws if its_flaws == flaws])

    @cached_property
    def _known_flaws(self) -> list[tuple[Variant, frozenset[str]]]:
        return [(mistake, self._flaws(wrong)) for mistake, wrong in self._known]

    def _flaws(self, seen: list[Seen]) -> frozenset[str]:
        traits: Callable[..., Any] = self._traits or (lambda *_, **__: ())
        flaws = {f"raises {one.error}" for one in seen if one.error}
        for call, one in zip(self._probes, seen, strict=True):
            try:
                flaws |= set() if one.error else set(traits(one.raw, *call.args, **call.kwargs))
            except Exception:
                flaws.add("malformed")
        return frozenset(flaws)

    def _behaviour(self, seen: list[Seen]) -> str:
        if self._traits and (flaws := self._flaws(seen)):
            return digest(sorted(flaws))
        parts = []
        for index, (one, right) in enumerate(zip(seen, self._right, strict=True)):
            if one.error != right.error or distance(one.value, right.value) > SAME:
                parts.append(f"{index} {one.error} {[_outline(leaf) for leaf in leaves(one.value)[:8]]}")
        return digest(parts[:12])


def _vote(student: Seen, wrong: Seen, right: Seen) -> int:
    """1 if the student shows the mistake on this input, -1 if they do something else, else 0."""
    if student.error or wrong.error:
        if student.error == wrong.error:
            return int(wrong.error != right.error)
        # Python raises where NumPy returns infinity or NaN.
        return 0 if student.broke_down and wrong.broke_down else -1
    gap = distance(student.value, wrong.value)
    if gap > SAME or set(wrong.changed) - set(student.changed):
        return -1
    flaw = distance(wrong.value, right.value)
    if (flaw > NOISE and gap < flaw / 100) or wrong.changed or right.error:
        return 1
    if flaw > 100 * NOISE and distance(student.value, right.value) < flaw / 100:
        return -1
    return int(wrong.overflowed and student.overflowed and not right.overflowed)


def _only(candidates: list[Variant]) -> Variant | None:
    return candidates[0] if len(candidates) == 1 else None


def _outline(leaf: Any) -> str:
    with contextlib.suppress(AttributeError):
        return f"{leaf.shape} {np.abs(leaf).sum():.3g}"
    return str(sorted(map(str, leaf))) if isinstance(leaf, frozenset) else type(leaf).__name__
