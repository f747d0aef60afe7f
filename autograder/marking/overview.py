"""The marking page's views of the whole class: the list of answers, and each marker's mean."""

import json
from collections import Counter
from dataclasses import dataclass
from sqlite3 import Connection
from statistics import fmean, pvariance

from autograder.gradebook.marks import CURRENT_ENTRY
from autograder.gradebook.rubrics import load_rubric
from autograder.marking.cells import without_pictures
from autograder.marking.desk import MarkingDesk, Reply
from autograder.marking.pile import Pile
from autograder.marking.views import fragment


@dataclass(frozen=True)
class Line:
    id: str
    student: str
    points: float | None
    pending: bool
    marker: str
    items: list[str]


@dataclass(frozen=True)
class MarkerMean:
    marker: str
    count: int
    mean: float
    gap: float | None  # from the mean of the others' marks
    stands_out: bool


def _lines(db: Connection, pile: Pile) -> list[Line]:
    rows = db.execute(
        f"""SELECT g.id, student_id, manual_score, needs_manual_grade, marker, items FROM grades g
            LEFT JOIN {CURRENT_ENTRY} WHERE cell_id = ?""",
        (pile.question.cell,),
    )
    lines = {
        key: Line(key, student, points, bool(pending), marker or "", json.loads(items or "[]"))
        for key, student, points, pending, marker, items in rows
    }
    return [lines[key] for key in pile.order if key in lines]


def marker_means(marks: dict[str, list[float]]) -> list[MarkerMean]:
    """A marker stands out whose gap from the others is more than two standard errors."""
    means = []
    for marker, own in sorted(marks.items()):
        others = [points for other, theirs in marks.items() if other != marker for points in theirs]
        gap = fmean(own) - fmean(others) if others else None
        variance = pvariance(own + others) * (1 / len(own) + 1 / max(len(others), 1))
        means.append(
            MarkerMean(marker, len(own), fmean(own), gap, round((gap or 0) ** 2 - 4 * variance, 9) > 0)
        )
    return means


def answers(desk: MarkingDesk, db: Connection, question: str, names: bool = False) -> Reply:
    pile = desk.pile(db, question)
    lines, rubric = _lines(db, pile), load_rubric(db, pile.question.cell)
    shown = {line.id: desk.who(db, line.student) for line in lines if names}
    texts = {key: without_pictures(text)[:1000] for key, text in pile.texts.items()}
    return {"html": fragment("answers", pile, lines, texts, rubric, shown)}


def uses(desk: MarkingDesk, db: Connection, question: str) -> Reply:
    """How many marks have each item."""
    return dict(Counter(item for line in _lines(db, desk.pile(db, question)) for item in line.items))


def summary(desk: MarkingDesk, db: Connection) -> Reply:
    parts = []
    for pile in desk.piles(db).values():
        marks: dict[str, list[float]] = {}
        used: Counter[str] = Counter()
        for line in _lines(db, pile):
            if line.points is not None and not line.pending:
                marks.setdefault(line.marker, []).append(line.points)
                used.update(line.items)
        items = [(item, used[item.id]) for item in load_rubric(db, pile.question.cell)]
        parts.append((pile, marker_means(marks), items))
    return {"html": fragment("summary", parts)}
