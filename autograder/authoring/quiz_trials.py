"""Proving a quiz: keys as people type them, lazy answers and wrong ones, through the real grader."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from autograder.authoring.lazy import Kind
from autograder.course.master import Master, dump_notebook
from autograder.grader.plan import Grader
from autograder.intake.handin import HandIn
from autograder.quiz.questions import Question
from autograder.result import ExerciseResult


class Typed(NamedTuple):
    kind: Kind
    text: str  # what follows the equals sign
    explanation: str = ""  # which the feedback must give


def quiz_trials(
    master: Master, questions: list[Question], grader: Grader
) -> Iterator[tuple[str, Typed, str]]:
    """Each question's id, an answer and its breach, if any. A notebook holds one answer to every question."""
    for row in itertools.zip_longest(*map(_answers, questions)):
        answers = {question.id: typed for question, typed in zip(questions, row, strict=True) if typed}
        for result in grader.grade(_hand_in(master, answers)).result.exercises:
            if typed := answers.get(result.name):
                yield result.name, typed, _breach(typed, result)


def _hand_in(master: Master, answers: dict[str, Typed]) -> HandIn:
    cells = [
        cell.released | {"source": f"{cell.name} = {answers[cell.name].text}"}
        for cell in master.having("answer")
        if cell.name in answers
    ]
    return HandIn({f"{master.name}.ipynb": dump_notebook(master.notebook | {"cells": cells}).encode()}, {})


def _answers(question: Question) -> Iterator[Typed]:
    yield from (Typed("lazy", text) for text in ('""', "None", '"?"'))
    key = question.key
    yield from _numbers(question, key) if isinstance(key, float) else _choices(question, key)


def _numbers(question: Question, key: float) -> Iterator[Typed]:
    edges = [key - question.tolerance, key + question.tolerance]
    text = f"{key:.12g}"
    spellings = [
        text,
        f'" {text} "',
        f'"{text}"'.replace(".", ","),
        text.replace(".", ","),
        *map(repr, edges),
    ]
    yield from (Typed("right", spelling) for spelling in dict.fromkeys(spellings))
    yield Typed("lazy", '"nan"')
    for slip in question.slips:
        yield Typed("mistake", repr(slip.value), slip.explanation)
    step = 1.01 * question.tolerance or 1
    yield from (Typed("mistake", repr(key + sign * step), question.explanation) for sign in (-1, 1))


def _choices(question: Question, key: tuple[str, ...]) -> Iterator[Typed]:
    listed, verdicts = ", ".join(key), [option.right for option in question.options]
    spellings = [repr(listed), repr(f" {listed.lower()}) "), repr([x.lower() for x in key[::-1]]), listed]
    if question.form in ("several", "truth"):
        verdicts = verdicts if question.form == "several" else verdicts[:1]
        spellings += [", ".join(map(str, verdicts)), repr(" ".join("FV"[right] for right in verdicts))]
    yield from (Typed("right", spelling) for spelling in spellings)
    yield Typed("lazy", repr(", ".join(question.letters)))
    if question.kind == "several":
        yield from (Typed("lazy", repr([verdict] * len(verdicts))) for verdict in (True, False))
    for option in question.options:
        if question.kind == "several":  # the key, but for this one option
            flipped = [other.right != (other is option) for other in question.options]
            yield Typed("mistake", repr(flipped), option.explanation)
        if not option.right:
            yield Typed("mistake", repr(option.letter), option.explanation)


def _breach(typed: Typed, result: ExerciseResult) -> str:
    if typed.kind == "right":
        return "" if result.status == "passed" else f"is right, but is marked down: {result.message}"
    if typed.kind == "lazy":
        return f"earns {result.points:g} points." if result.points else ""
    if result.points >= result.max_points:
        return "is wrong, but earns full marks."
    return "" if typed.explanation in result.message else f"is not given its explanation: {result.message}"
