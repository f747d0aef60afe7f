"""A quiz's questions. Any assignment with a private/questions.toml is a quiz; see docs/quiz.md."""

import itertools
import keyword
import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    field_validator,
    model_validator,
)

from autograder.core.errors import LinlabError
from autograder.core.messages import Message
from autograder.core.toml import Section, TomlFile
from autograder.course.layout import Course

LETTERS = "ABCDE"  # F would also be read as "false"
_STRING = re.compile(
    r"""#[^\n]*|'{3}.*?'{3,5}|'[^'\n]*'|"{3}(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*\"""", re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:[bf]|(?![uU][0-9a-fA-F]{4})[a-zA-Z]{2})")
QuestionKind = Literal["one", "several", "number"]


def _compute(expression: Any) -> float:
    """The file is the instructor's own, and is trusted as the master is."""
    if not isinstance(expression, str):
        raise ValueError('write it as an expression in quotes, such as "log(2) / 4"')
    try:
        return float(eval(expression, vars(math).copy()))
    except Exception as error:
        raise ValueError(f"it cannot be computed ({type(error).__name__}: {error})") from None


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", text):
        raise ValueError("it holds a control character")
    return text.strip()


Computed = Annotated[float, BeforeValidator(_compute)]
Text = Annotated[str, AfterValidator(_filled)]


class Option(Section):
    letter: str = ""  # given by its position
    text: Text
    right: bool = False
    explanation: Text


class Slip(Section):
    """A wrong number that a known misconception leads to."""

    value: Computed
    explanation: Text


class Question(Section):
    id: str  # the variable that the student assigns
    kind: QuestionKind
    topic: Text  # the assignment that teaches it
    section: Text  # the heading there
    text: Text  # Markdown, with TeX between dollar signs
    points: PositiveFloat = 1
    options: tuple[Option, ...] = Field((), alias="option", max_length=len(LETTERS))
    # The rest is for numbers.
    value: Computed | None = None
    tolerance: NonNegativeFloat = 0
    explanation: str = ""
    slips: tuple[Slip, ...] = Field((), alias="slip")

    @property
    def key(self) -> tuple[str, ...] | float:
        """The right letters, or the right number."""
        return tuple(o.letter for o in self.options if o.right) if self.value is None else self.value

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.options)]

    @property
    def form(self) -> str:
        """How `read_answer` is to read it. Students are told this much."""
        if self.kind == "number":
            return "number" if self.tolerance else "whole"
        return "truth" if [option.text for option in self.options] == ["True", "False"] else self.kind

    @property
    def instruction(self) -> Message:
        return {
            "one": Message("Choose one option."),
            "truth": Message("True or false?"),
            "several": Message("Choose every option that is true."),
            "number": Message("Give a number, right to within {tolerance:g}.", tolerance=self.tolerance),
            "whole": Message("Give a whole number."),
        }[self.form]

    def is_near(self, answer: float, target: float) -> bool:
        """The edge of the tolerance counts as inside, whichever way binary rounding falls."""
        return abs(answer - target) <= self.tolerance + 1e-12 * abs(target) + 1e-15

    @field_validator("id")
    @classmethod
    def _is_a_variable(cls, name: str) -> str:
        if not re.fullmatch(r"[a-z][a-z0-9_]{1,40}", name) or keyword.iskeyword(name):
            raise ValueError("use a variable's name of two or more small letters, digits or underscores")
        return name

    @field_validator("options")
    @classmethod
    def _lettered(cls, options: tuple[Option, ...]) -> tuple[Option, ...]:
        return tuple(o.model_copy(update={"letter": x}) for x, o in zip(LETTERS, options, strict=False))

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind == "number":
            self._check_number()
        else:
            self._check_options()
        return self

    def _check_number(self) -> None:
        if self.options or self.value is None or not self.explanation.strip():
            raise ValueError("a number needs a value and an explanation, and takes no options")
        if not self.tolerance and not self.is_near(round(self.value), self.value):
            raise ValueError("a value that is not a whole number needs a tolerance")
        values = sorted([self.value, *(slip.value for slip in self.slips)])
        if any(b - a <= 2 * self.tolerance for a, b in itertools.pairwise(values)):
            raise ValueError("the value and the slips must lie more than twice the tolerance apart")

    def _check_options(self) -> None:
        if extra := self.model_fields_set & {"value", "tolerance", "explanation", "slips"}:
            raise ValueError(f"only a number takes {min(extra)}; here each option has its own explanation")
        right = sum(option.right for option in self.options)
        if not 0 < right < len(self.options):
            raise ValueError("it needs an option with `right = true`, and one without")
        if self.kind == "one" and right > 1:
            raise ValueError(f'{right} options are right, so its kind must be "several"')
        if len({option.text for option in self.options}) < len(self.options):
            raise ValueError("two of its options have the same text")


class _File(Section):
    version: Literal[1] = 1
    question: list[Question] = Field(min_length=1)


def questions_file(course: Course, assignment: str) -> Path:
    return course.private(assignment) / "questions.toml"


def load_questions(course: Course, assignment: str) -> list[Question]:
    """In the order asked."""
    file = TomlFile(questions_file(course, assignment), course.root)
    if line := _line_of_escaped_tex(file.text):
        raise LinlabError(
            f"{file.name}:{line}: between double quotes, a backslash starts a special character. "
            "Put this text in single quotes."
        )
    questions = file.read(_File).question
    ids = [question.id for question in questions]
    for index, name in enumerate(ids):
        if name in ids[:index]:
            raise file.refusal(("question", index, "id"), f"{name} is used twice")
    return questions


def _line_of_escaped_tex(text: str) -> int | None:
    """TOML would read the start of frac, beta or nu as a form feed, a backspace or a newline."""
    for string in _STRING.finditer(text):
        if string[0].startswith('"'):
            bare = string[0].replace("\\\\", "  ")
            for escape in _ESCAPE.finditer(bare):
                if escape[0][1] != "n" or len(re.findall(r"\$+", bare[: escape.start()])) % 2:
                    return text.count("\n", 0, string.start() + escape.start()) + 1
    return None
