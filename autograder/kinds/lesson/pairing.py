"""Recording what two catalogued mistakes give together, where neither's own results foretell it."""

import itertools
from collections import defaultdict
from typing import Any

from autograder.checks.calls import Callee
from autograder.checks.evidence import Observed
from autograder.kinds.lesson.catalogue import Catalogue
from autograder.kinds.lesson.nesting import nested
from autograder.practice.fingerprints import coarse, fingerprint
from autograder.practice.records import Records
from autograder.practice.stored import decode_reply

CASES = 6
TELLING = 4  # distinct results, so that an unlike function does not give them all by chance
MOST_STEPS = 5000  # there are many pairs, so slow ones are left to the grader


def pairs_of(records: Records, catalogue: Catalogue) -> dict[str, Any]:
    """The places of a few practice calls, and by the digest of their results, the mistakes that give them."""
    usable = [at for at, case in enumerate(records.cases) if case.demand and case.twin is None]
    places = sorted(usable, key=lambda at: -len(records.cases[at].wrong))[:CASES]
    cases = [records.cases[at] for at in places]

    def alone(name: str) -> list[Any]:
        replies = (decode_reply(case.wrong[name]) if name in case.wrong else case.right for case in cases)
        return [Observed.of(reply, records.canonical).value for reply in replies]

    def results_of(callee: Callee) -> list[Any]:
        seen = (Observed.of(callee.call(case.call), records.canonical) for case in cases)
        return [one.value for one in itertools.takewhile(lambda one: not one.error, seen)]

    hints = {name: mistake["hint"] for name, mistake in records.mistakes.items()}
    showing = [name for name in hints if any(name in case.wrong for case in cases)]
    simpler = {fingerprint(alone(name)) for name in ("", *showing)}
    found = defaultdict(list)
    for pair in itertools.permutations(showing, 2):
        callee = nested(catalogue, records.name, *pair, most_steps=MOST_STEPS)
        results = results_of(callee) if callee and hints[pair[0]] != hints[pair[1]] else []
        if len(results) == len(cases) and len({*map(coarse, results)}) >= TELLING:
            found[fingerprint(results)].append(pair)
    # Of several pairs that give the same, only what they share is named.
    names = {
        key: [name for name in pairs[0] if all(hints[name] in map(hints.get, pair) for pair in pairs)]
        for key, pairs in found.items()
        if key not in simpler
    }
    return {"cases": places, "names": {key: shared for key, shared in names.items() if shared}}
