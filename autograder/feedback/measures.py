"""The report's statistics, as docs/feedback.md defines them."""

import itertools
import math
import statistics
from collections import Counter
from dataclasses import dataclass

from autograder.course.questions import Question
from autograder.feedback.tally import ExerciseTally

MAX_BINS = 14
MIN_STUDENTS = 10  # below this a correlation is mostly noise
MAX_NUMBERS = 3  # unforeseen wrong numbers shown for one question


@dataclass(frozen=True)
class Spread:
    mean: float
    quartiles: list[float]
    step: float
    counts: list[int]  # of scores from each multiple of `step` up to the next; the last bin is closed


def spread(scores: list[float], max_points: float) -> Spread:
    steps = (unit * 10**power for power in itertools.count() for unit in (0.5, 1, 2))
    step = next(step for step in steps if max_points <= step * MAX_BINS)
    counts = [0] * max(1, math.ceil(max_points / step))
    for score in scores:
        counts[min(max(int(score // step), 0), len(counts) - 1)] += 1
    quartiles = statistics.quantiles(scores, method="inclusive") if scores[1:] else scores * 3
    return Spread(statistics.fmean(scores), quartiles, step, counts)


def difficulty(tally: ExerciseTally) -> float:
    """The mean share of its points, so that a higher value is an easier question."""
    return statistics.fmean(tally.points) / tally.max_points if tally.max_points else 0.0


def discrimination(tally: ExerciseTally) -> float | None:
    """The correlation with the rest of the score; None where it would mean nothing."""
    if len(tally.against_rest) < MIN_STUDENTS:
        return None
    points, rest = zip(*tally.against_rest, strict=True)
    return statistics.correlation(points, rest) if len(set(points)) > 1 and len(set(rest)) > 1 else None


@dataclass(frozen=True)
class Choice:
    """An option or a number, and how many students gave it."""

    label: str
    text: str
    right: bool
    count: int


@dataclass(frozen=True)
class Analysis:
    question: Question
    tally: ExerciseTally
    difficulty: float
    discrimination: float | None
    choices: list[Choice]

    @property
    def lure(self) -> Choice | None:
        """The wrong answer that was given most."""
        return max((c for c in self.choices if c.count and not c.right), key=lambda c: c.count, default=None)

    @property
    def is_suspect(self) -> bool:
        """Stronger students do worse on it, by more than chance explains: its key or wording may be wrong."""
        return (self.discrimination or 0) * math.sqrt(len(self.tally.against_rest)) < -2


def analyse(question: Question, tally: ExerciseTally) -> Analysis:
    given = Counter(part for answer in tally.answers.elements() for part in answer)
    options = [Choice(o.letter, o.text, o.right, given[o.letter]) for o in question.options]
    choices = options if question.value is None else _numbers(question, question.value, given)
    return Analysis(question, tally, difficulty(tally), discrimination(tally), choices)


def _numbers(question: Question, key: float, given: Counter[str]) -> list[Choice]:
    """Numbers within the tolerance of the key, or of a foreseen slip, count as that."""
    # A letter is left over where a question changed its kind after grading.
    left = Counter({float(text): count for text, count in given.items() if not text.isalpha()})
    choices = []
    for value, text in [(key, ""), *((slip.value, slip.explanation) for slip in question.slips)]:
        count = sum(left.pop(number) for number in list(left) if question.is_near(number, value))
        choices.append(Choice(f"{value:.6g}", text, value == key, count))
    return choices + [Choice(f"{n:.6g}", "", False, count) for n, count in left.most_common(MAX_NUMBERS)]
