"""Naming a mistake by behaviour: only when the student's function and a catalogued one do the same thing."""

import contextlib
import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from autograder.checks import experiments, patterns
from autograder.checks.calls import Call, Callee, CallLog, Stopped
from autograder.checks.compare import NOISE, SAME, distance, leaves
from autograder.checks.evidence import Evidence, Named, Observed
from autograder.checks.probes import SAMPLE, Comparison, Mistake, Place, Probe, Probes
from autograder.core.files import digest
from autograder.core.messages import NOTHING, Message

QUICK_REPEATS = 8
# Two writings of one mistake may part ways on a rare edge case, once for so many agreements.
AGREEMENTS_PER_EXCEPTION = 10


@dataclass(frozen=True)
class Diagnosis:
    mistake: str | None = None
    hint: Message = NOTHING
    behaviour: str = ""
    lazy: bool = False  # it returns a constant or its own input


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
        probes, observe = self._probes.around(failures), partial(self._comparison.observe, student)
        calls = [probe.call for probe in probes]
        seen: list[Observed] = []
        try:
            for call in calls:
                seen.append(observe(call))
        except Stopped:
            return self._cut_short(probes, seen)
        if all(one.error for one in seen):
            return Diagnosis(behaviour=digest([str(seen[0].error)]))
        evidence = Evidence(self.signature, calls, seen, [p.right for p in probes], self._model, observe)
        with np.errstate(all="ignore"):
            flaws = self._own_flaws(probes, seen)
            if named := self._name_it(probes, evidence, flaws):
                return Diagnosis(*named)
            behaviour = digest(sorted(flaws)) if flaws else _behaviour(evidence)
            return Diagnosis(behaviour=behaviour, lazy=patterns.is_lazy(evidence))

    def _cut_short(self, probes: list[Probe], seen: list[Observed]) -> Diagnosis:
        """A mistake may run away on an input that the tests never reached. What came before still counts."""
        mistake = self._match_values(probes[: len(seen)], seen) if 2 * len(seen) >= len(probes) else None
        return Diagnosis(mistake.name, mistake.hint) if mistake else Diagnosis()

    def _own_flaws(self, probes: list[Probe], seen: list[Observed]) -> set[str] | None:
        """None if the exercise has no traits, or they show nothing that the model solution does not."""
        if self._comparison.traits is None:
            return None
        flaws = _union(map(self._comparison.flaws, (probe.call for probe in probes), seen))
        return None if flaws == _union(probe.flaws_when_right for probe in probes) else flaws

    def _name_it(self, probes: list[Probe], evidence: Evidence, flaws: set[str] | None) -> Named:
        # Results that change from call to call could match an entry by chance.
        if named := experiments.not_repeatable(evidence, QUICK_REPEATS):
            return named
        if mistake := self._match_values(probes, evidence.seen) or self._match_flaws(probes, flaws):
            return mistake.name, mistake.hint
        named = (
            patterns.recognise(evidence)
            or experiments.wrong_default(evidence)
            or experiments.integer_input(evidence)
        )
        if not named and self._comparison.traits and flaws is None:
            return experiments.not_repeatable(evidence, SAMPLE) or experiments.unheeded_argument(evidence)
        return named

    def _match_values(self, probes: list[Probe], seen: list[Observed]) -> Mistake | None:
        ranked = []
        for mistake in self._comparison.mistakes:
            agreed = against = 0
            for probe, one in zip(probes, seen, strict=True):
                vote = _vote(one, probe.wrong(mistake), probe.right)
                agreed, against = agreed + (vote > 0), against + (vote < 0)
                if against * AGREEMENTS_PER_EXCEPTION > len(seen):
                    break
            if agreed and against * AGREEMENTS_PER_EXCEPTION <= agreed:
                ranked.append(((-against, agreed), mistake))
        best = max((rank for rank, _ in ranked), default=None)
        return _only([mistake for rank, mistake in ranked if rank == best])

    def _match_flaws(self, probes: list[Probe], flaws: set[str] | None) -> Mistake | None:
        known = enumerate(self._comparison.mistakes if flaws is not None else ())
        return _only([m for n, m in known if flaws == _union(probe.flaws_when_wrong[n] for probe in probes)])


def _union(sets: Iterable[set[str]]) -> set[str]:
    return {flaw for flaws in sets for flaw in flaws}


def _behaviour(evidence: Evidence) -> str:
    parts = [
        f"{index} {one.error} {[_outline(leaf) for leaf in leaves(one.value)[:8]]}"
        for index, (one, right) in enumerate(zip(evidence.seen, evidence.right, strict=True))
        if one.error != right.error or distance(one.value, right.value) > SAME
    ]
    return digest(parts[:12])


def _vote(student: Observed, wrong: Observed, right: Observed) -> int:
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


def _only(candidates: list[Mistake]) -> Mistake | None:
    return candidates[0] if len(candidates) == 1 else None


def _outline(leaf: Any) -> str:
    with contextlib.suppress(AttributeError):
        return f"{leaf.shape} {np.abs(leaf).sum():.3g}"
    return str(sorted(map(str, leaf))) if isinstance(leaf, frozenset) else type(leaf).__name__
