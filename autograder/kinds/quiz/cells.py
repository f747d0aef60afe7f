"""The cells of a quiz's notebook, made from its questions."""

import itertools
from collections.abc import Iterator

from autograder.course.choices import Choices
from autograder.course.questions import Question
from autograder.kinds.shared.script import ScriptCell, Tags
from autograder.kinds.shared.totals import worth


def quiz_cells(questions: list[Question], choices: Choices) -> Iterator[ScriptCell]:
    for topic, group in itertools.groupby(questions, lambda question: question.topic):
        heading = f"## Questions on `{topic}`"
        yield ScriptCell("text", heading, heading)
        for question in group:
            yield from _cells(question, choices)


def _cells(question: Question, choices: Choices) -> Iterator[ScriptCell]:
    name, key = question.id, question.key
    points = choices.worth(name, question.points)
    label = "" if points == 1 or choices.gives(name) else f" ({worth(points)})"
    options = "\n".join(f"- **{option.letter}.** {option.text}" for option in question.options)
    text = f"### {name}{label}\n\n{question.text}\n\n*{question.instruction}*\n\n{options}".strip()
    yield ScriptCell("text", text, text)
    solution = f"{name} = {key:.12g}" if isinstance(key, float) else f'{name} = "{", ".join(key)}"'
    tags, section = Tags(points=question.points), f"{question.topic}: {question.section}"
    yield ScriptCell("answer", solution, f'{name} = ""', name, tags, section=section)
    arguments = ", ".join(f'"{part}"' for part in (name, question.form, question.letters) if part)
    check = f"check_answer(globals(), {arguments})"
    yield ScriptCell("check", check, check, name)
