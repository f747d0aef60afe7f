"""The right and wrong answers that an assignment knows of, for simulated students to choose from."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.course.layout import Course
from autograder.course.master import Master
from autograder.demo.notebooks import model_answers
from autograder.grader.diagnosis.catalogue import model_namespace, read_catalogue
from autograder.quiz.questions import Question, load_questions


@dataclass(frozen=True)
class Answers:
    """To one exercise, as the text of its cell."""

    right: list[str]  # the model solution first
    wrong: list[str]
    endless: str


def known_answers(course: Course, master: Master) -> dict[str, Answers]:
    if questions := load_questions(course, master.name):
        return {question.id: _to_question(question) for question in questions}
    return dict(_to_exercises(course, master))


def _to_exercises(course: Course, master: Master) -> Iterator[tuple[str, Answers]]:
    model, folder = model_namespace(master), course.private(master.name)
    right, wrong = (
        read_catalogue(folder / f"{file}.py", master, model) for file in ("alternatives", "mistakes")
    )
    for name, solution in model_answers(master).items():
        endless = f"def {name}(*args, **kwargs):\n    while args:\n        pass"
        others = [variant.source for variant in right.of(name)]
        yield name, Answers([solution, *others], [variant.source for variant in wrong.of(name)], endless)


def _to_question(question: Question) -> Answers:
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
