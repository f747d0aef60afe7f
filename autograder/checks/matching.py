"""Matching a function with one catalogued mistake, by its values or by its flaws."""

import itertools
from collections.abc import Iterable

from autograder.checks.compare import NOISE, SAME, distance
from autograder.checks.evidence import Observed
from autograder.checks.pairs import AGREEMENTS_PER_EXCEPTION, common
from autograder.checks.probes import Mistake, Probe


def match_values(probes: list[Probe], seen: list[Observed]) -> tuple[Mistake, ...]:
    """The one entry that does what the student's function does, if there is one."""
    cases = [*zip(probes, seen, strict=True)]
    mistakes = probes[0].comparison.mistakes if probes else []
    ranked = [(fit, mistake) for mistake in mistakes if (fit := rank(mistake, cases))]
    best = max((fit for fit, _ in ranked), default=None)
    return common([[mistake] for fit, mistake in ranked if fit == best])


def rank(mistake: Mistake, cases: list[tuple[Probe, Observed]]) -> tuple[int, int] | None:
    """Higher for a better match, and None for no match."""
    agreed = against = 0
    for probe, seen in cases:
        side = vote(seen, probe.wrong(mistake), probe.right)
        agreed, against = agreed + (side > 0), against + (side < 0)
        if against * AGREEMENTS_PER_EXCEPTION > len(cases):
            return None
    return (-against, agreed) if agreed and against * AGREEMENTS_PER_EXCEPTION <= agreed else None


def match_flaws(probes: list[Probe], flaws: set[str] | None, count: int) -> tuple[Mistake, ...]:
    """So many entries that have the student's flaws between them, and of which each is needed."""
    if flaws is None:
        return ()
    mistakes = probes[0].comparison.mistakes
    known = [(m, union(probe.flaws_when_wrong[n] for probe in probes)) for n, m in enumerate(mistakes)]
    fitting = [
        [mistake for mistake, _ in group]
        for group in itertools.combinations(known, count)
        if union(own for _, own in group) == flaws and (count == 1 or all(own != flaws for _, own in group))
    ]
    return common(fitting)


def union(sets: Iterable[set[str]]) -> set[str]:
    return {flaw for flaws in sets for flaw in flaws}


def vote(student: Observed, wrong: Observed, right: Observed) -> int:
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


def is_right(seen: Observed, probe: Probe) -> bool:
    return seen.error == probe.right.error and distance(seen.value, probe.right.value) <= NOISE
