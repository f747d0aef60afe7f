"""Weighing the explanations of one wrong function, from a single mistake to a pair."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from autograder.checks import experiments, patterns
from autograder.checks.evidence import Evidence, Named, Observed, without
from autograder.checks.matching import is_right, match_flaws, match_values, rank, union, vote
from autograder.checks.members import by_member
from autograder.checks.pairs import Table, common
from autograder.checks.probes import SAMPLE, Comparison, Mistake, Probe
from autograder.core.messages import NOTHING, Message

QUICK_REPEATS = 8
FEW = 5
Names = list[tuple[str, Message]]


@dataclass
class Inquiry:
    """Into one function. The simplest explanation that fits is taken."""

    comparison: Comparison
    probes: list[Probe]
    evidence: Evidence
    failing: list[bool]

    def names(self) -> Names:
        # Results that change from call to call could match an entry by chance.
        unsteady = experiments.not_repeatable(self.evidence, QUICK_REPEATS)
        names = [unsteady] if unsteady else self._of_the_results()
        entries = [mistake for mistake in self.comparison.mistakes if mistake.name in dict(names)]
        changed = patterns.changed_argument(self.evidence)
        if changed and all(seen.error for _, seen, _ in self.evidence.wrong):
            # Writing into an array of ints raises, and converting it would leave floats changed.
            names = [named for named in names if named[0] != "integer_input"]
        if changed and not any(probe.wrong(entry).changed for entry in entries for probe in self.probes):
            names.append(changed)
        return names

    def _of_the_results(self) -> Names:
        evidence = self.evidence
        single = match_values(self.probes, evidence.seen)
        if single and self._explains_all(single[0]):
            return names_of(single)
        if single:
            names = self._several()
            return (
                names
                if names_of(single)[0] in names
                else _listed(patterns.recognise(evidence)) or names_of(single)
            )
        if single := match_flaws(self.probes, self.flaws, 1):
            return self._by_flaws(single[0])
        general = by_member(evidence, _general)
        if (
            general
            and general[0] == "constant_factor"
            and (pair := self._nested(self.comparison.mistakes))[1:]
        ):
            return names_of(pair)  # a wrong sign and a sum, say
        if not general and self.comparison.traits and self.flaws is None:
            general = experiments.not_repeatable(evidence, SAMPLE) or experiments.unheeded_argument(evidence)
        return _listed(general) or self._several()

    def _by_flaws(self, mistake: Mistake) -> Names:
        """Flaws are coarse: a fit that never heeds its limit shows those of one that is off by one."""
        ignored = experiments.unheeded_argument(self.evidence)
        if not ignored or experiments.unheeded_argument(self._as_student(mistake)):
            return names_of([mistake])
        heedless = self._heedless(ignored[1])
        is_the_cause = (self.flaws or set()) <= (self._flaws_in(self.probes, heedless) or set())
        return [ignored] if is_the_cause else [*names_of([mistake]), ignored]

    def _explains_all(self, mistake: Mistake) -> bool:
        return all(
            vote(seen, wrong := probe.wrong(mistake), probe.right) >= 0
            and seen.overflowed <= (wrong.broke_down or probe.right.overflowed)
            and set(seen.changed) <= set(wrong.changed)
            for probe, seen in zip(self.probes, self.evidence.seen, strict=True)
        )

    def _several(self) -> Names:
        table = Table(self.probes, self.evidence.seen, self.failing)
        pair = table.best_pair()
        if pair and pair.mistakes[1:] and not pair.unexplained:
            return names_of(pair.mistakes)
        possible = [trace.mistake for trace in table.traces]
        if (nested := self._nested(possible))[1:]:
            return names_of(nested)
        reshaped = [
            (trace.mistake, general)
            for trace in table.traces
            if not trace.absent.any() and (general := patterns.reshaping(self._as_model(trace.mistake)))
        ]
        first = common([[mistake] for mistake, _ in reshaped])
        if pair and pair.mistakes[1:] and set(first) <= set(pair.mistakes):
            return names_of(pair.mistakes)
        if first and reshaped[0][1][0] != "missing_return":
            return [*names_of(first), reshaped[0][1]]
        if names := self._beside_ignored_argument():
            return names
        found = nested or (pair and pair.mistakes) or [trace.mistake for trace in table.certain()]
        if len(found) == 1:
            return names_of(found) + self._beside(
                found[0], [trace.mistake for trace in table.traces if trace.shared.any()]
            )
        return names_of(found or match_flaws(self.probes, self.flaws, self.comparison.most_by_flaws))

    def _nested(self, mistakes: list[Mistake]) -> tuple[Mistake, ...]:
        """Two that act on each other, so that only running one inside the other foresees the results."""
        nest = self.comparison.nest
        cases = [
            (probe, seen)
            for probe, seen, failing in zip(self.probes, self.evidence.seen, self.failing, strict=True)
            if failing or is_right(seen, probe)
        ]

        def fits(outer: Mistake, inner: Mistake) -> bool:
            # A few results that neither gives alone rule out nearly every pair.
            joint = (
                (probe, seen)
                for probe, seen in cases
                if all(
                    vote(seen, one, probe.right) < 0
                    for one in (probe.right, probe.wrong(outer), probe.wrong(inner))
                )
            )
            if not (nest and (callee := nest(outer.name, inner.name))):
                return False
            both = Mistake(f"{outer.name}({inner.name})", NOTHING, callee)
            telling = [*itertools.islice(joint, 2)]
            if not any(vote(seen, probe.wrong(both), probe.right) > 0 for probe, seen in telling):
                return False
            return rank(both, cases) is not None

        return common([pair for pair in itertools.permutations(mistakes, 2) if fits(*pair)])

    def _beside_ignored_argument(self) -> Names:
        """The other mistake shows alone wherever the argument makes no difference."""
        if not (ignored := experiments.unheeded_argument(self.evidence)):
            return []
        alone = [
            (probe, seen)
            for probe, seen, heedless in zip(
                self.probes, self.evidence.seen, self._heedless(ignored[1]), strict=True
            )
            if is_right(heedless, probe)
        ]
        other = match_values([probe for probe, _ in alone], [seen for _, seen in alone])
        is_apart = (
            other and len(alone) >= FEW and not experiments.unheeded_argument(self._as_student(other[0]))
        )
        return [*names_of(other), ignored] if is_apart else []

    def _heedless(self, hint: Message) -> list[Observed]:
        """The model solution's results without the argument that the hint names."""
        signature, name = self.evidence.signature, hint.fields["name"]
        bare = ((probe, without(signature, probe.call, name)) for probe in self.probes)
        return [self.evidence.model(call) if call else probe.right for probe, call in bare]

    def _beside(self, first: Mistake, weighed: list[Mistake]) -> Names:
        """A second mistake that no entry's values match: a general one, or one that is known by its flaws."""
        rest = self._as_model(first)
        alone = [
            (probe, seen)
            for probe, seen in zip(self.probes, self.evidence.seen, strict=True)
            if is_right(probe.wrong(first), probe)
        ]
        probes, seen = [probe for probe, _ in alone], [one for _, one in alone]
        second = match_flaws(probes, self._flaws_in(probes, seen), 1) if rest.wrong else ()
        return names_of(m for m in second if m not in weighed) or _listed(
            (patterns.overflow(rest) if rest.wrong else None)
            or experiments.wrong_default(rest)
            or experiments.integer_input(rest)
        )

    def _as_model(self, mistake: Mistake) -> Evidence:
        """With the mistake taken as right, what stays wrong is due to another."""
        return replace(self.evidence, right=[probe.wrong(mistake) for probe in self.probes])

    def _as_student(self, mistake: Mistake) -> Evidence:
        seen = [probe.wrong(mistake) for probe in self.probes]
        return replace(self.evidence, seen=seen, student=partial(self.comparison.observe, mistake.callee))

    @cached_property
    def flaws(self) -> set[str] | None:
        return self._flaws_in(self.probes, self.evidence.seen)

    def _flaws_in(self, probes: list[Probe], seen: list[Observed]) -> set[str] | None:
        """None if the exercise has no traits, or they show nothing that the model solution does not."""
        if self.comparison.traits is None:
            return None
        flaws = union(map(self.comparison.flaws, (probe.call for probe in probes), seen))
        return None if flaws == union(probe.flaws_when_right for probe in probes) else flaws


def names_of(mistakes: Iterable[Mistake]) -> Names:
    return [(mistake.name, mistake.hint) for mistake in mistakes]


def _general(evidence: Evidence) -> Named:
    return (
        patterns.recognise(evidence)
        or experiments.wrong_default(evidence)
        or experiments.integer_input(evidence)
    )


def _listed(named: Named) -> Names:
    return [named] if named else []
