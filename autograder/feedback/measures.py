"""The report's statistics, as docs/feedback.md defines them."""

import itertools
import math
import statistics
from dataclasses import dataclass

from autograder.feedback.tally import ExerciseTally

MAX_BINS = 14
MIN_STUDENTS = 10  # below this a correlation is mostly noise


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
    rest = [round(total - points, 4) for total, points in zip(tally.totals, tally.points, strict=True)]
    if len(rest) < MIN_STUDENTS or len(set(rest)) == 1 or len(set(tally.points)) == 1:
        return None
    return statistics.correlation(tally.points, rest)
