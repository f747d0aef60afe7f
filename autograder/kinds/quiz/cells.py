"""The cells of a quiz's notebook, made from its questions."""

import itertools
from collections.abc import Iterator

from autograder.core.messages import Message
from autograder.course.choices import Choices
from autograder.course.questions import Question
from autograder.kinds.shared.script import ScriptCell, Tags
from autograder.kinds.shared.totals import worth


def quiz_cells(questions: list[Question], choices: Choices) -> Iterator[ScriptCell]:
    for topic, group in itertools.groupby(questions, lambda question: question.topic):
        yield _text("## {{heading}}", heading=Message("Questions on `{topic}`", topic=topic))
        for question in group:
            yield from _cells(question, choices)


def _text(template: str, **fields: Message) -> ScriptCell:
    return ScriptCell("text", "", "", template=template, fields=fields)


def _cells(question: Question, choices: Choices) -> Iterator[ScriptCell]:
    name, key = question.id, question.key
    points = choices.worth(name, question.points)
    label = "" if points == 1 or choices.gives(name) else " ({{worth}})"
    options = "\n".join(f"- **{option.letter}.** {option.text}" for option in question.options)
    text = "\n\n".join([f"### {name}{label}", question.text, "*{{instruction}}*", options]).strip()
    yield _text(text, worth=worth(points), instruction=question.instruction)
    solution = f"{name} = {key:.12g}" if isinstance(key, float) else f'{name} = "{", ".join(key)}"'
    tags, section = Tags(points=question.points), f"{question.topic}: {question.section}"
    yield ScriptCell("answer", solution, f'{name} = ""', name, tags, section=section)
    arguments = ", ".join(f'"{part}"' for part in (name, question.form, question.letters) if part)
    check = f"check_answer(globals(), {arguments})"
    yield ScriptCell("check", check, check, name)
