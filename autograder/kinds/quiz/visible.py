"""The visible check of a quiz answer. It knows no key."""

from typing import Any

from autograder.kinds.quiz.reader import UnreadableAnswer, read_answer, show_answer
from autograder.testing.visible import check


def check_answer(variables: dict[str, Any], name: str, form: str, letters: str = "") -> None:
    @check(name, "is well formed. This says nothing about whether it is right")
    def _() -> None:
        if name not in variables:
            raise AssertionError("it has no value. Put your answer in quotes, and run the cell above.")
        try:
            answer = read_answer(variables[name], form, letters)
        except UnreadableAnswer as cause:
            raise AssertionError(f"your answer cannot be read: {cause}.") from None
        if answer is None:
            raise AssertionError("not answered yet. Type between the quotes, and run the cell above.")
        print(f"Read as {show_answer(answer)}.")
