"""A master's cells as the course's choices leave them: some exercises given, and some worth other points."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.core.errors import LinlabError
from autograder.core.messages import Message
from autograder.course.choices import Choices
from autograder.kinds.shared.script import ScriptCell

MOST_POINTS = 10_000
_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION$\n?", re.MULTILINE)
_GIVEN = Message("This exercise is solved for you, and earns no points. Read it and run it.")
# In a rubric's item, "- 1 point: ...", or in a note, "Marking: 1 point for ...".
_ITEM_POINTS = re.compile(r"(\d*[.,]?\d+) +points?(?=:| +(?:each +)?for )")


def refusal(assignment: str, key: str, cause: str) -> LinlabError:
    return LinlabError(f"course.toml: assignments.{assignment}.{key}: {cause}")


def apply_choices(assignment: str, cells: list[ScriptCell], choices: Choices) -> list[ScriptCell]:
    _check_names(assignment, cells, choices)
    helpers = {cell.name: cell.tags.helpers for cell in cells if cell.role == "answer"}

    def still_written(names: tuple[str, ...]) -> Iterator[str]:
        """A given helper is right, but it calls the student's own earlier functions."""
        for name in names:
            yield from still_written(helpers[name]) if choices.gives(name) else [name]

    chosen = []
    for cell in cells:
        if choices.gives(cell.name) and cell.role == "answer":
            text = f"# {_GIVEN}\n{_MARKER.sub('', cell.text).rstrip()}"
            tags = cell.tags.model_copy(update={"points": None})
            cell = replace(cell, role="given", text=text, released=text, tags=tags)
        elif choices.gives(cell.name):
            cell = replace(cell, role="shown")  # its worked examples
        elif usual := cell.tags.points:
            points, own = choices.worth(cell.name, usual), dict.fromkeys(still_written(cell.tags.helpers))
            cell = replace(cell, tags=cell.tags.model_copy(update={"points": points, "helpers": tuple(own)}))
            if cell.role == "written" and points != usual:
                cell = replace(cell, text=_with_rubric_scaled(cell.text, points / usual))
        chosen.append(cell)
    return chosen


def _with_rubric_scaled(text: str, factor: float) -> str:
    def scaled(found: re.Match[str]) -> str:
        points = round(float(found[1].replace(",", ".")) * factor, 4)
        return f"{points:g} point{'s' * (points != 1)}"

    return _ITEM_POINTS.sub(scaled, text)


def _check_names(assignment: str, cells: list[ScriptCell], choices: Choices) -> None:
    exercises = {cell.name.lower(): cell.name for cell in cells if cell.role == "answer"}
    questions = {cell.name.lower(): cell.name for cell in cells if cell.role == "written"}
    if written := questions.keys() & set(choices.given):
        name = min(written)
        cause = f"{name} is a written question. To make it optional, set points = {{ {name} = 0 }}."
        raise refusal(assignment, "given", cause)
    if large := [name for name, points in choices.points.items() if points > MOST_POINTS]:
        raise refusal(assignment, "points", f"{large[0]} can be worth {MOST_POINTS} points at most.")
    for key, names, known in (
        ("given", set(choices.given), exercises),
        ("points", set(choices.points), exercises | questions),
    ):
        if unknown := names - known.keys():
            cause = f"there is no {min(unknown)!r}. Choose from: {', '.join(known.values())}."
            raise refusal(assignment, key, cause)
