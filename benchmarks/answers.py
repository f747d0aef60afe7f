"""How the notebook's check and the grader treat labelled answers: `python -m benchmarks.answers FILE...`.

Each answer follows a line `### KIND LESSON: what is special about it`, and is judged as the last exercise
that it defines. The kinds are `right`, `wrong`, `pair` (two mistakes) and `slip` (one small fault).
"""

import argparse
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.core import chunks
from autograder.core.messages import verbatim
from autograder.core.result import ExerciseResult
from autograder.course.layout import Course
from autograder.course.master import Master
from autograder.intake.graft import Code, Work
from autograder.kinds.lesson.assignment import Lesson
from autograder.kinds.lesson.judge import Judge
from autograder.kinds.lesson.rehearsal import Rehearsal
from autograder.kinds.lesson.trials import SLIP_KEEPS
from autograder.kinds.shared.bundle import helper_cell_in

KINDS = ("right", "wrong", "pair", "slip")
RIGHT, WRONG = KINDS[:1], KINDS[1:]


class Answer(NamedTuple):
    kind: str
    lesson: str
    about: str
    source: str

    def exercise(self, master: Master) -> str:
        bound = (name for part in chunks.split(self.source) for name in chunks.bound_names(part.text))
        if not (names := [name for name in bound if name in master.exercises]):
            raise SystemExit(f"This answer defines no exercise of {self.lesson}: {self.about}")
        return names[-1]


class Outcome(NamedTuple):
    answer: Answer
    graded: ExerciseResult
    objection: Exception | None  # of the notebook's check
    catalogue: frozenset[str]  # the names of the exercise's entries

    @property
    def share(self) -> float:
        return round(self.graded.points / self.graded.max_points, 6)

    @property
    def hinted(self) -> tuple[str, ...]:
        return getattr(self.objection, "mistakes", ())

    def __str__(self) -> str:
        answer, graded = self.answer, self.graded
        check = "+".join(self.hinted) or ("stops" if self.objection else "passes")
        if not isinstance(self.objection, AssertionError | None):
            check = f"CRASHES with {self.objection!r}"
        return (
            f"{answer.kind} {answer.lesson}.{graded.name} {self.share:.0%} | "
            f"grader: {'+'.join(graded.mistakes) or '-'} | check: {check} | {answer.about}"
        )


class Row(NamedTuple):
    title: str
    among: tuple[str, ...]
    counts: Callable[[Outcome], object]
    is_good: bool | None  # whether to be counted is what the bar asks for; None for a row with no bar

    def misses(self, outcome: Outcome) -> bool:
        return outcome.answer.kind in self.among and self.is_good == (not self.counts(outcome))

    def summary(self, outcomes: list[Outcome]) -> str:
        among = [outcome for outcome in outcomes if outcome.answer.kind in self.among]
        count = sum(bool(self.counts(outcome)) for outcome in among)
        return f"{self.title}: {count} of {len(among)}" + (f" ({count / len(among):.0%})" if among else "")


ROWS = (
    Row("Right answers that the notebook's check alarms", RIGHT, lambda o: o.objection, False),
    Row("Wrong answers that it lets pass", WRONG, lambda o: not o.objection, False),
    Row("Wrong answers that it gives a catalogue hint", WRONG, lambda o: o.catalogue & {*o.hinted}, True),
    Row("  or a general one", WRONG, lambda o: o.hinted, None),
    Row("Answers with two mistakes that the grader names", ("pair",), lambda o: o.graded.mistakes, True),
    Row("  with two names", ("pair",), lambda o: o.graded.others, None),
    Row("Slips that keep 40% or more", ("slip",), lambda o: o.share >= SLIP_KEEPS[0], True),
    Row("Right answers marked down", RIGHT, lambda o: o.share < 1, False),
    Row("Wrong answers at full marks", WRONG, lambda o: o.share == 1, False),
)


def read_answers(path: Path) -> list[Answer]:
    parts = re.split(r"(?m)^### (\w+) (\w+): (.*)\n", path.read_text("utf-8"))[1:]
    answers = [Answer(*parts[at : at + 4]) for at in range(0, len(parts), 4)]
    if unknown := {answer.kind for answer in answers} - set(KINDS):
        raise SystemExit(f"{path}: {min(unknown)} is none of {', '.join(KINDS)}.")
    return answers


def try_answers(course: Course, name: str, answers: list[Answer]) -> Iterator[Outcome]:
    """Each replaces one exercise of the model solution. The check runs it in this process, unconfined."""
    lesson, folder = Lesson(course, name), course.released(name)
    lesson.prepare()
    master = lesson.master
    rehearsal = Rehearsal(master, helper_cell_in(folder / f"{name}.ipynb"), folder)
    with lesson.sandboxes(True) as server:
        judge = Judge(course, master, lesson.drawn, server)
        for answer in answers:
            exercise = answer.exercise(master)
            cells = [Code(verbatim("the answer"), text) for text in (*master.model_solution(), answer.source)]
            (graded,) = judge.judge(Work(cells), exercise)[1]
            catalogue = frozenset(entry.name for entry in judge.suites[exercise].mistakes.of(exercise))
            try:
                objection: Exception | None = rehearsal.check(exercise, [answer.source])
            except Exception as crash:
                objection = crash
            yield Outcome(answer, graded, objection, catalogue)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--all", action="store_true", help="list every answer, not only those that miss")
    parser.add_argument("--words", action="store_true", help="also print what the student would read")
    options = parser.parse_args(arguments)
    course, outcomes = Course.open(Path()), []
    answers = [answer for path in options.files for answer in read_answers(path)]
    for lesson in dict.fromkeys(answer.lesson for answer in answers):
        for outcome in try_answers(course, lesson, [one for one in answers if one.lesson == lesson]):
            outcomes.append(outcome)
            if (misses := any(row.misses(outcome) for row in ROWS)) or options.all:
                print("MISS" if misses else "  ok", outcome, flush=True)
                if options.words:
                    print(f"Grader: {outcome.graded.message}\nCheck: {outcome.objection or 'passes'}\n")
    print("", *(row.summary(outcomes) for row in ROWS), sep="\n")


if __name__ == "__main__":
    main()
