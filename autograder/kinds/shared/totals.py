"""The totals and counts in a notebook's text, computed from its cells."""

import re
from dataclasses import replace

from autograder.core.messages import ENGLISH, NOTHING, Language, Message, sentences
from autograder.course.master import POINTS_IN_LABEL
from autograder.kinds.shared.script import ScriptCell

# The mark, or the sentence that stands in its place in a master that spells its totals out.
_TOTALS = re.compile(
    r"\{\{points\}\}"
    r"|(?<=\*\*Points:\*\* )(?:1 for each question|\d+ for \w+ functions, and \d+ for \w+ written answers)\."
)


def with_totals(cells: list[ScriptCell], is_quiz: bool) -> list[ScriptCell]:
    notes = _notes(cells)
    totals, computed = sentences(_totals(cells, is_quiz), notes), []
    has_no_place = not any(_TOTALS.search(cell.text) for cell in cells if cell.role == "text")
    for cell, after in zip(cells, [*cells[1:], None], strict=True):
        if cell.role == "text":
            text = _TOTALS.sub("{{points}}", cell.template or cell.text)
            fields = cell.fields | ({"points": totals} if "{{points}}" in text else {})
            if after and after.role == "written" and (labels := list(POINTS_IN_LABEL.finditer(text))):
                start, end = labels[-1].span("points")
                text = text[:start] + " ({{worth}})" + text[end:]
                fields["worth"] = worth(after.tags.points or 0)
            if cell is cells[0] and notes and has_no_place:
                text, fields["notes"] = text + "\n\n{{notes}}", notes
            whole = filled(text, fields, ENGLISH)
            cell = replace(cell, text=whole, released=whole, template=text, fields=fields)
        computed.append(cell)
    return computed


def filled(template: str, fields: dict[str, Message], language: Language) -> str:
    for name, message in fields.items():
        template = template.replace(f"{{{{{name}}}}}", message.worded(language))
    return template


def worth(points: float) -> Message:
    if not points:
        return Message("0 points, optional")
    return Message("1 point") if points == 1 else Message("{points:g} points", points=points)


def _totals(cells: list[ScriptCell], is_quiz: bool) -> Message:
    code, written = (
        [cell.tags.points for cell in cells if cell.role == role and cell.tags.points]
        for role in ("answer", "written")
    )
    if is_quiz:
        one, many = Message("{points:g} for 1 question"), Message("{points:g} for {count} questions")
    else:
        one, many = Message("{points:g} for 1 exercise"), Message("{points:g} for {count} exercises")
    first = _count(code, one, many)
    second = _count(
        written, Message("{points:g} for 1 written answer"), Message("{points:g} for {count} written answers")
    )
    if first and second:
        return Message("{first}, and {second}.", first=first, second=second)
    return Message("{part}.", part=first or second or "0")


def _count(points: list[float], one: Message, many: Message) -> Message:
    wording = one if len(points) == 1 else many
    return wording.with_fields(points=sum(points), count=len(points)) if points else NOTHING


def _notes(cells: list[ScriptCell]) -> Message:
    given = [f"`{cell.name}`" for cell in cells if cell.role == "given" and cell.name]
    optional = [f"`{cell.name}`" for cell in cells if cell.role == "answer" and not cell.tags.points]
    return sentences(
        Message("Solved for you, for no points: {names}.", names=given) if given else NOTHING,
        Message("Optional, for no points: {names}.", names=optional) if optional else NOTHING,
    )
