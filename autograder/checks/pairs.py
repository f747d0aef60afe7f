"""Naming catalogued mistakes in a function that has several, from results on given calls alone.

Each part of each result is one cell of a table. A mistake is known by the cells where it shows alone.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.blends import is_blend, is_mapped, line_through
from autograder.checks.compare import NOISE, SAME, distance, leaves, normalise
from autograder.checks.evidence import Observed
from autograder.checks.probes import Mistake, Probe

Cells = NDArray[np.bool_]
# Two writings of one mistake may part ways on a rare edge case, once for so many agreements.
AGREEMENTS_PER_EXCEPTION = 10
ENOUGH_BITS = 9  # of surprise at the agreements, to name a mistake while some results stay unexplained
BLEND_TRIES = 4


@dataclass(frozen=True, eq=False)
class Trace:
    """One catalogued mistake beside the student's function."""

    mistake: Mistake
    values: list[Any]
    shows: Cells  # it differs from the model solution
    shared: Cells  # and the student has the same
    absent: Cells  # or the student is right
    active: Cells  # it shows in some part of the same result
    reach: Cells  # and in this part of some result
    line: tuple[float, float] | None  # if all that it does is to scale and shift


@dataclass(frozen=True)
class Pair:
    mistakes: tuple[Mistake, ...]  # the one that shows more often comes first
    unexplained: int


class Table:
    def __init__(self, probes: list[Probe], seen: list[Observed], failing: Sequence[bool]) -> None:
        """`failing` tells the probes of the tests that failed. Right answers may differ on the others."""
        self._probes, self._seen = probes, seen
        rows = [_parts(one, probe.right) for probe, one in zip(probes, seen, strict=True)]
        self._found = [part for row in rows for part in row]
        self._right = [part for probe in probes for part in _parts(probe.right, probe.right)]
        self._row = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        self._off = np.array([*map(distance, self._found, self._right)])
        self._wrong = self._off > SAME
        self._part = np.array([at - len(row) for row in rows for at in range(len(row))])
        self._is_value = self._part < -2
        self._failing = np.array(failing)[self._row] | (self._wrong & (self._part == -2))
        # A value that the function returns all the time, such as False, would agree with a mistake by chance.
        keys = [*zip(self._part, map(_key, self._found), strict=True)]
        counts = Counter(keys)
        self._bits = np.array([math.log2(len(rows) / counts[key]) for key in keys])
        # So would a count that has only reached the limit that the call gives.
        given = [{_key(normalise(v)) for v in probe.call.values if isinstance(v, int)} for probe in probes]
        self._bits[[key in given[row] for row, (_, key) in zip(self._row, keys, strict=True)]] = 0
        self.traces = [trace for m in probes[0].comparison.mistakes if (trace := self._trace(m))]
        # What many entries give alike, such as another right method's result, points to none of them.
        self._is_rare = sum((trace.shared for trace in self.traces), np.zeros(len(keys))) <= 3

    def _trace(self, mistake: Mistake) -> Trace | None:
        """None once it is plain that the student does not make it, which spares the remaining calls."""
        values: list[Any] = [None] * len(self._found)
        shows, shared, absent = np.zeros((3, len(values)), dtype=bool)
        wrong_rows, refuted = set(self._row[self._wrong].tolist()), 0
        for row in sorted(range(len(self._probes)), key=wrong_rows.__contains__):
            probe, seen = self._probes[row], self._seen[row]
            cells, wrong = np.flatnonzero(self._row == row), probe.wrong(mistake)
            for cell, value in zip(cells, _parts(wrong, probe.right), strict=True):
                flaw, gap = distance(value, self._right[cell]), distance(value, self._found[cell])
                # Python raises where NumPy returns infinity or NaN.
                alike = bool(seen.error) != bool(wrong.error) and seen.broke_down and wrong.broke_down
                values[cell] = value
                shared[cell] = flaw > NOISE and (gap < min(flaw / 100, SAME) or (alike and self._wrong[cell]))
                absent[cell] = flaw > 100 * NOISE and self._off[cell] < min(flaw / 100, SAME)
                shows[cell] = flaw > SAME or shared[cell] or absent[cell]
            refuted += row not in wrong_rows and bool(absent[cells].any())
            if refuted > 2:
                return None
        if not shows.any():
            return None
        active = np.isin(self._row, self._row[shows])
        reach = active & (np.isin(self._part, self._part[shows]) | ~self._is_value)
        cells = np.flatnonzero(self._is_value)
        line = line_through([self._right[c] for c in cells], [values[c] for c in cells])
        return Trace(mistake, values, shows, shared, absent, active, reach, line)

    def best_pair(self) -> Pair | None:
        """If several pairs fit equally well, it holds only what they have in common."""
        pairs = [pair for a, b in itertools.combinations(self.traces, 2) if (pair := self._pair(a, b))]
        if not pairs:
            return None
        least = min(pair.unexplained for pair in pairs)
        return Pair(common([pair.mistakes for pair in pairs if pair.unexplained == least]), least)

    def _pair(self, a: Trace, b: Trace) -> Pair | None:
        # Where both are at work, one may hide or alter the other. Anywhere else the result is foreseen.
        shared, wrong = a.shared | b.shared, self._wrong & self._is_value
        unmatched = ~shared & (a.shows | b.shows | wrong)
        mixed = a.active | b.active if a.line or b.line else a.active & b.active
        if self._rows(unmatched & ~mixed) * AGREEMENTS_PER_EXCEPTION > self._rows(shared | mixed):
            return None
        blended = self._blended(a, b, mixed & (unmatched | (wrong & bool(a.line or b.line))))
        left = unmatched & ~blended
        missed = left & ~(a.reach & b.reach)
        if self._rows(missed) * AGREEMENTS_PER_EXCEPTION > self._rows(shared | blended):
            return None
        for one, other in (a, b), (b, a):
            # To equal one here and the other there is coincidence, as for a * a, 2 * a and a / 2.
            hides = not (one.shows & other.shows & ~one.shared).any()
            own = ((one.shared & (hides | ~other.shows)) | (blended & one.active)) & ~other.shared
            if self._rows(missed & one.shows) * AGREEMENTS_PER_EXCEPTION > self._rows(own):
                return None
            needed = ENOUGH_BITS if (left & one.shows).any() else ENOUGH_BITS / 3 if left.any() else 0
            if self._surprise(own & self._is_rare) < needed or not (own & self._failing).any():
                return None
        first, second = sorted((a, b), key=lambda trace: -self._rows(trace.shows))
        return Pair((first.mistake, second.mistake), int(left.sum()))

    def _blended(self, a: Trace, b: Trace, cells: Cells) -> Cells:
        blended, rows = np.zeros_like(cells), np.unique(self._row[cells])

        def blend(row: int) -> None:
            probe, own = self._probes[row], cells & (self._row == row) & self._is_value
            whole = self._seen[row], probe.wrong(a.mistake), probe.wrong(b.mistake), probe.right
            if any(one.error for one in whole):
                return
            for cell in np.flatnonzero(own):
                found, first, second = self._found[cell], a.values[cell], b.values[cell]
                blended[cell] = (
                    is_mapped(found, first, b.line)
                    or is_mapped(found, second, a.line)
                    or (a.shows[cell] and b.shows[cell] and is_blend(found, first, second, self._right[cell]))
                )
            has_parts = self._part[self._row == row][0] < -3
            if has_parts and not blended[own].all() and is_blend(*(one.value for one in whole)):
                blended[own] = True

        sample = rows[:: len(rows) // BLEND_TRIES + 1]
        for row in sample:
            blend(row)
        for row in np.setdiff1d(rows, sample) if blended.any() else ():
            blend(row)
        return blended

    def certain(self) -> list[Trace]:
        """The mistakes that the student makes, whatever else is wrong."""
        likely = [trace for trace in self.traces if self._stands_alone(trace)]
        kept = [one for one in likely if not any(self._outdoes(other, one) for other in self.traces)]
        found: list[Trace] = []
        for one in sorted(kept, key=lambda trace: -trace.shared.sum()):
            if not any((one.shared & other.shared).any() for other in found):
                found.append(one)
        return found

    def _stands_alone(self, trace: Trace) -> bool:
        agreed, denied = self._rows(trace.shared), self._rows(trace.absent)
        if denied * AGREEMENTS_PER_EXCEPTION > agreed or not (trace.shared & self._failing).any():
            return False
        bits = self._surprise(trace.shared & self._amid_right_results(trace))
        others = self._rows(trace.shows & ~trace.shared)
        if others * AGREEMENTS_PER_EXCEPTION <= agreed:
            return agreed > 1 and bits >= (ENOUGH_BITS if agreed < 4 else ENOUGH_BITS / 2)
        # A function that errs only where this mistake does, but otherwise, has a like fault and not a second.
        has_second = (self._wrong & ~trace.shows).any() or trace.active.mean() > 0.8
        return bool(has_second and others <= agreed and bits >= 2 * ENOUGH_BITS)

    def _outdoes(self, rival: Trace, trace: Trace) -> bool:
        """Whether another mistake accounts for the same agreements at least as well."""
        if rival.mistake.hint == trace.mistake.hint:
            return False
        if (trace.shared & ~rival.shared).any():
            # Half of them are enough, if the other is far wider and fits nearly everywhere.
            is_wider = rival.shared.sum() >= max(2 * trace.shared.sum(), 0.8 * rival.shows.sum())
            return bool(is_wider and 2 * (trace.shared & rival.shared).sum() >= trace.shared.sum())
        return bool((rival.shows & ~rival.shared).sum() <= (trace.shows & ~trace.shared).sum())

    def _amid_right_results(self, trace: Trace) -> Cells:
        """In a part that is wrong on every input, a narrow mistake may be one case of a wider one."""
        quiet = {part: self._wrong[(self._part == part) & ~trace.shows] for part in set(self._part)}
        return np.isin(
            self._part, [part for part, wrong in quiet.items() if wrong.sum() <= 2 * (~wrong).sum() + 2]
        )

    def _rows(self, cells: Cells) -> int:
        return len(set(self._row[cells]))

    def _surprise(self, cells: Cells) -> float:
        """Of a result's parts, the most telling one counts."""
        most = np.zeros(len(self._probes))
        np.maximum.at(most, self._row[cells], self._bits[cells])
        return float(most.sum())


def common(explanations: Sequence[Sequence[Mistake]]) -> tuple[Mistake, ...]:
    """What every explanation names. Two entries with one hint are two writings of one mistake."""
    hints = [{mistake.hint for mistake in explanation} for explanation in explanations]
    shared = (
        {m.hint: m for m in reversed(explanations[0]) if all(m.hint in h for h in hints)} if hints else {}
    )
    return tuple(reversed(shared.values()))


def _parts(seen: Observed, right: Observed) -> list[Any]:
    """As many as the right result has, and then two for the call's side effects."""
    value, wanted = seen.error or seen.value, right.value
    parts = [value]
    if isinstance(wanted, dict):
        is_alike = isinstance(value, dict) and value.keys() == wanted.keys()
        parts = [value[key] if is_alike else value for key in wanted]
    elif isinstance(right.raw, tuple) and _length(wanted):
        parts = [*value] if _length(value) == len(wanted) else parts * len(wanted)
        parts = [np.asarray(part) if isinstance(part, np.generic) else part for part in parts]
    only_warns = seen.overflowed and not seen.error and seen.is_finite
    return [*parts, "changed" * bool(seen.changed), "overflow" * only_warns]


def _length(value: Any) -> int:
    return len(value) if isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim) else 0


def _key(part: Any) -> str:
    """Equal for results that look alike: zeros of any shape, say."""
    return str(
        [
            np.unique(leaf.round(9))[:6].tolist() if isinstance(leaf, np.ndarray) else leaf
            for leaf in leaves(part)[:8]
        ]
    )
