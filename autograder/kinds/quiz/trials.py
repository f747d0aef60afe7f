"""Proving a quiz: keys as people type them, lazy answers and wrong ones, through the real grader."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.core.result import ExerciseResult
from autograder.course.master import Master, dump_notebook
from autograder.course.questions import Question
from autograder.intake.handin import HandIn
from autograder.kinds.protocol import AnswerKind, Answers, Grader, Trial


class TrialAnswer(NamedTuple):
    kind: AnswerKind
    text: str  # what follows the equals sign
    explanation: str = ""  # which the feedback must give


def quiz_trials(master: Master, questions: list[Question], grader: Grader[Any]) -> Iterator[Trial]:
    """A notebook holds one answer to every question."""
    for row in itertools.zip_longest(*map(_answers, questions)):
        answers = {question.id: typed for question, typed in zip(questions, row, strict=True) if typed}
        for result in grader.grade(_hand_in(master, answers)).result.exercises:
            if typed := answers.get(result.name):
                yield Trial(master.name, result.name, 0, typed.kind, typed.text, _breach(typed, result))


def _hand_in(master: Master, answers: dict[str, TrialAnswer]) -> HandIn:
    cells = [
        cell.released | {"source": f"{cell.name} = {answers[cell.name].text}"}
        for cell in master.having("answer")
        if cell.name in answers
    ]
    return HandIn({f"{master.name}.ipynb": dump_notebook(master.notebook | {"cells": cells}).encode()}, {})


def _answers(question: Question) -> Iterator[TrialAnswer]:
    yield from (TrialAnswer("lazy", text) for text in ('""', "None", '"?"'))
    key = question.key
    yield from _numbers(question, key) if isinstance(key, float) else _choices(question, key)


def _numbers(question: Question, key: float) -> Iterator[TrialAnswer]:
    edges = [key - question.tolerance, key + question.tolerance]
    text = f"{key:.12g}"
    with_comma = text.replace(".", ",")
    spellings = [text, f'" {text} "', f'"{with_comma}"', with_comma, *map(repr, edges)]
    yield from (TrialAnswer("right", spelling) for spelling in dict.fromkeys(spellings))
    yield TrialAnswer("lazy", '"nan"')
    for slip in question.slips:
        yield TrialAnswer("mistake", repr(slip.value), slip.explanation)
    step = 1.01 * question.tolerance or 1
    yield from (TrialAnswer("mistake", repr(key + sign * step), question.explanation) for sign in (-1, 1))


def _choices(question: Question, key: tuple[str, ...]) -> Iterator[TrialAnswer]:
    listed, verdicts = ", ".join(key), [option.right for option in question.options]
    spellings = [repr(listed), repr(f" {listed.lower()}) "), repr([x.lower() for x in key[::-1]]), listed]
    if question.form in ("several", "truth"):
        verdicts = verdicts if question.form == "several" else verdicts[:1]
        spellings += [", ".join(map(str, verdicts)), repr(" ".join("FV"[right] for right in verdicts))]
    yield from (TrialAnswer("right", spelling) for spelling in spellings)
    yield TrialAnswer("lazy", repr(", ".join(question.letters)))
    if question.kind == "several":
        yield from (TrialAnswer("lazy", repr([verdict] * len(verdicts))) for verdict in (True, False))
    for option in question.options:
        if question.kind == "several":  # the key, but for this one option
            flipped = [other.right != (other is option) for other in question.options]
            yield TrialAnswer("mistake", repr(flipped), option.explanation)
        if not option.right:
            yield TrialAnswer("mistake", repr(option.letter), option.explanation)


def _breach(typed: TrialAnswer, result: ExerciseResult) -> str:
    if typed.kind == "right":
        return "" if result.status == "passed" else f"is right, but is marked down: {result.message}"
    if typed.kind == "lazy":
        return f"earns {result.points:g} points." if result.points else ""
    if result.status == "passed" or result.points >= result.max_points > 0:
        return "is wrong, but earns full marks."
    return "" if typed.explanation in result.message else f"is not given its explanation: {result.message}"


def typed_answers(question: Question) -> Answers:
    key = question.key
    right: list[object]
    wrong: list[object]
    if isinstance(key, tuple):
        right = [", ".join(key), " ".join(key).lower(), list(key)]
        wrong = [option.letter for option in question.options if not option.right]
    else:
        right = [key, f"{key:.6f}", f"{key:.6f}".replace(".", ",")]
        wrong = [slip.value for slip in question.slips] or [-key - 1]
    typed = [[f"{question.id} = {value!r}" for value in values] for values in (right, wrong)]
    return Answers(typed[0], typed[1], "while True:\n    pass")
