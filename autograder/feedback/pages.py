"""A page for each student: the score, and what to do about each point that was lost."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.core.files import write_file
from autograder.core.messages import ENGLISH, Language
from autograder.core.result import ExerciseResult
from autograder.course.layout import Course
from autograder.course.rubric import RubricItem
from autograder.course.translations import load_language
from autograder.feedback.templating import render
from autograder.gradebook.database import connect
from autograder.gradebook.standing import Mark, Standing, standings
from autograder.kinds.open import open_assignment
from autograder.kinds.protocol import Outline

Tone = Literal["full", "part", "none", "waiting"]


@dataclass(frozen=True)
class ScoredCell:
    """One scored cell. `exercise` is None where only a person marks it."""

    name: str
    mark: Mark
    exercise: ExerciseResult | None
    answer: str
    held: bool
    missed: list[RubricItem]

    @property
    def tone(self) -> Tone:
        mark = self.mark
        if mark.is_unmarked or self.held:
            return "waiting"
        right = mark.max_points > 0 or self.exercise is None or self.exercise.status == "passed"
        if right and round(mark.points - mark.max_points, 4) >= 0:
            return "full"
        return "part" if mark.points > 0 else "none"


def _items(standing: Standing) -> list[ScoredCell]:
    if standing.result is None or standing.state != "graded":
        return []
    exercises = {exercise.name: exercise for exercise in standing.result.exercises}
    written, held = standing.result.written, {hold.exercise for hold in standing.holds}
    return [
        # What an answer lacks is half of the model answer, so it is not told to those who may hand in again.
        ScoredCell(
            name,
            mark,
            exercises.get(name),
            written.get(name, ""),
            name in held,
            [] if standing.may_resubmit else mark.missed,
        )
        for name, mark in standing.marks.items()
    ]


def render_page(outline: Outline, standing: Standing, language: Language = ENGLISH) -> bytes:
    items = _items(standing)
    topics: dict[str, list[ScoredCell]] = {}
    for item in items:
        if question := outline.questions.get(item.name):
            topics.setdefault(question.topic, []).append(item)
    return render("page.html", language, outline=outline, standing=standing, items=items, topics=topics)


def write_pages(course: Course, assignment: str) -> dict[str, Path]:
    """Bring the pages up to date with the gradebook, and return them by student id."""
    language = load_language(course, assignment)
    outline, pages = open_assignment(course, assignment).outline(language), {}
    with connect(course) as db:
        for standing in standings(course, db, assignment):
            if standing.result and not standing.is_claimed:
                student = standing.student.id
                pages[student] = course.feedback(student, assignment) / f"{assignment}.html"
                write_file(pages[student], render_page(outline, standing, language))
    current = set(pages.values())
    for folder in (course.root / "feedback").glob("*/"):
        if (old := folder / assignment / f"{assignment}.html") not in current:
            old.unlink(missing_ok=True)
    return pages
