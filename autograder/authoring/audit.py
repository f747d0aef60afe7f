"""`linlab audit`: trials over assignments and seeds, and what they add up to."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from autograder.core.processes import usable_cores, worker_pool
from autograder.course.layout import Course
from autograder.kinds.open import open_assignment
from autograder.kinds.protocol import AnswerKind, Trial

AT_LEAST = 3  # alternatives, and mistakes, for each exercise
KINDS: tuple[AnswerKind, ...] = ("right", "lazy", "mistake")


def audit_once(course: Course, name: str, seed: int, only: str | None, confined: bool) -> list[Trial]:
    return open_assignment(course, name).audit(seed, only, confined)


def audit_course(
    course: Course, names: list[str], seeds: int, only: str | None, jobs: int | None, confined: bool
) -> Iterator[list[Trial]]:
    run = partial(audit_once, course, only=only, confined=confined)
    tasks = [name for name in names for _ in range(seeds)], list(range(seeds)) * len(names)
    jobs = min(jobs or usable_cores(), len(names) * seeds)
    if jobs <= 1:
        yield from map(run, *tasks)
    else:
        with worker_pool(jobs) as pool:
            yield from pool.map(run, *tasks)


class AuditSummary:
    def __init__(self) -> None:
        self._trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)

    def add(self, trials: list[Trial]) -> None:
        for trial in trials:
            self._trials[trial.assignment, trial.exercise].append(trial)

    @property
    def breaches(self) -> list[str]:
        return [breach for trials in self._trials.values() for breach in _breaches(trials)]

    def rows(self) -> Iterator[list[object]]:
        for key, trials in self._trials.items():
            slowest = max(trial.cpu_seconds for trial in trials if trial.kind == "right")
            counts = [len(_names(trials, kind)) for kind in KINDS]
            yield [*key, *counts, f"{slowest:.1f} s", len(_breaches(trials)) or "none"]

    def notes(self) -> Iterator[str]:
        for (_, exercise), trials in self._trials.items():
            needed = {trial.caught_by[0] for trial in trials if len(trial.caught_by) == 1}
            if spare := [test for test in trials[0].tests if test not in needed]:
                yield f"{exercise}: catches nothing that the other tests miss: {', '.join(spare)}"
        tried = [t for group in self._trials.values() for t in group if t.kind == "mistake" and t.practice]
        for key, trials in self._trials.items():
            if missed := [t.name for t in trials if t.kind == "mistake" and t.practice == "passed"]:
                yield f"{key[1]}: the notebook's check lets these mistakes pass: {', '.join(missed)}"
        if tried:
            stopped, named = (
                sum(t.practice in ways for t in tried) for ways in (["stopped", "named"], ["named"])
            )
            yield f"Of {len(tried)} mistakes, the notebook's check stops {stopped} and names {named}."

    def totals(self, seeds: int) -> str:
        trials = [trial for group in self._trials.values() for trial in group]
        right, lazy, wrong = (sum(trial.kind == kind for trial in trials) for kind in KINDS)
        return (
            f"Exercises: {len(self._trials)}. Seeds: {seeds}. Graded {right} right, {lazy} lazy and "
            f"{wrong} mistaken answers, with {len(self.breaches)} breaches."
        )


def _names(trials: list[Trial], kind: AnswerKind) -> set[str]:
    return {trial.name for trial in trials if trial.kind == kind}


def _breaches(trials: list[Trial]) -> list[str]:
    subject = f"{trials[0].assignment}, {trials[0].exercise}"
    counts = {"alternatives": len(_names(trials, "right")) - 1, "mistakes": len(_names(trials, "mistake"))}
    lines = [
        f"{subject}: {file}.py has {n}, and needs {AT_LEAST}."
        for file, n in counts.items()
        if n < AT_LEAST and trials[0].tests  # without hidden tests, there are no such files
    ]
    failed: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.breach:
            failed[trial.name].append(trial)
    for name, group in failed.items():
        seeds = ", ".join(str(trial.seed) for trial in group)
        lines.append(f"{subject}, seed {seeds}: `{name}` {group[0].breach}")
    return lines
