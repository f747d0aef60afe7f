"""What a marker needs to know about each written question, read from the course's own notebooks."""

import re
import sqlite3
from dataclasses import dataclass, replace
from itertools import takewhile

from autograder.core.messages import Message
from autograder.course.layout import Course
from autograder.course.master import Json, tags, text_of
from autograder.course.rubric import RubricItem, split_rubric
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.rubrics import start_rubric
from autograder.marking.cells import Shown, in_english, outputs_of, read_notebooks, without_pictures

_DELIMITER = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", re.MULTILINE)
_CAPTION = re.compile(r"^[*_]+Figur[ea] (\d+)", re.MULTILINE)
_MENTION = re.compile(r"Figur[ea]s? (\d+(?:(?:, | \w{1,3} )\d+)*)")
_QUESTION = re.compile(r"^\*\*Quest", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    name: str
    cell: str  # its id in the gradebook
    max_points: float
    prompt: str
    figures: list[Shown]  # as the model solution draws and prints them, each with its caption
    model: str


def open_questions(course: Course, db: sqlite3.Connection, assignment: str) -> dict[str, Question]:
    """In the order of the notebooks. Each gets its rubric in the gradebook, if it has none."""
    record_assignment(course, db, assignment)
    released = in_english(course, assignment, course.released(assignment))
    solved = read_notebooks(course.source(assignment)) | in_english(
        course, assignment, course.solved(assignment)
    )
    query = "SELECT notebook, label, id FROM cells WHERE assignment = ? AND type != 'SolutionCell'"
    ids, questions = {(book, name): cell for book, name, cell in db.execute(query, (assignment,))}, {}
    for book, cells in released.items():
        places = {tags(cell).get("grade_id"): place for place, cell in enumerate(solved[book])}
        for place, cell in enumerate(cells):
            if not _is_question(cell):
                continue
            grade_id, most = tags(cell)["grade_id"], float(tags(cell)["points"])
            name = f"{book}/{grade_id}" if len(released) > 1 else grade_id
            prompt, own = _prompt(cells, place), places[grade_id]
            model, items = _model(solved[book][own], cell)
            if name in course.settings.choices(assignment).points:
                items = _scaled(items, most)
            figures = _figures(solved[book], own, prompt)
            questions[name] = Question(name, ids[book, grade_id], most, prompt, figures, model)
            start_rubric(db, ids[book, grade_id], items or _plain_start(most))
    return questions


def _scaled(items: list[RubricItem], max_points: float) -> list[RubricItem]:
    """For a question whose points course.toml has changed. Rounding must not change the full mark."""
    full, scaled, reached = sum(max(item.points, 0) for item in items), [], 0.0
    for item in items if full else []:
        share = item.points * max_points / full
        points = round(round(reached + share, 2) - round(reached, 2), 2)
        scaled.append(item.model_copy(update={"points": points}))
        reached += max(share, 0)
    return scaled


def _plain_start(max_points: float) -> list[RubricItem]:
    return [
        RubricItem(id="right", points=max_points, text=str(Message("The answer is right and complete."))),
        RubricItem(id="partly", points=max_points / 2, text=str(Message("The answer is partly right."))),
    ]


def _is_question(cell: Json) -> bool:
    """Whether it has points that no test gives."""
    is_test = cell["cell_type"] == "code" and not tags(cell).get("solution")
    return bool(tags(cell).get("task") or (tags(cell).get("grade") and not is_test))


def _is_prose(cell: Json) -> bool:
    return cell["cell_type"] == "markdown" and not _is_question(cell) and not tags(cell).get("solution")


def _prompt(cells: list[Json], place: int) -> str:
    """The text above the answer's cell, and whatever that cell itself asks."""
    if not tags(cells[place]).get("solution"):  # a task
        return without_pictures(text_of(cells[place]))
    above = next((text_of(cell) for cell in reversed(cells[:place]) if _is_prose(cell)), "")
    start = max((found.start() for found in _QUESTION.finditer(above)), default=0)
    own = text_of(cells[place]).replace("YOUR ANSWER HERE", "") if cells[place]["cell_type"] != "code" else ""
    return without_pictures(f"{above[start:]}\n\n{own}")


def _model(full: Json, released: Json) -> tuple[str, list[RubricItem]]:
    text = _DELIMITER.sub("", text_of(full))
    if full["cell_type"] == "code":
        comments = "\n".join(re.findall(r"^ *#+ ?(.*)", text, re.MULTILINE))
        return f"````\n{text.strip()}\n````", split_rubric(comments)[1]
    public = {line for line in text_of(released).split("\n") if line.strip()}
    return split_rubric(without_pictures("\n".join(line for line in text.split("\n") if line not in public)))


def _figures(cells: list[Json], place: int, prompt: str) -> list[Shown]:
    """Those that the prompt names, the last output before it, and the pictures of the question itself."""
    named = {number for found in _MENTION.findall(prompt) for number in re.findall(r"\d+", found)}
    drawn = {n: shown for n, cell in enumerate(cells[:place]) if (shown := outputs_of(cell)) != Shown()}
    since = max((n for n in range(place) if _is_question(cells[n])), default=-1)
    chosen = [n for n in drawn if n > since and not tags(cells[n]).get("grade")][-1:]
    for number, shown in drawn.items():
        under = "\n\n".join(map(text_of, takewhile(_is_prose, cells[number + 1 : place])))
        if shown.pictures and (found := _CAPTION.search(under)):
            drawn[number] = replace(shown, text=under[found.start() :].partition("\n\n")[0])
            chosen += [number] * (found[1] in named)
    own = outputs_of(cells[place])
    return [drawn[number] for number in sorted(set(chosen))] + [own] * (own != Shown())
