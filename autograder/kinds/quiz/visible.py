"""The visible check of a quiz answer. It knows no key."""

from functools import partial
from typing import Any

from autograder.core.messages import Message
from autograder.kinds.quiz.reader import UnreadableAnswer, read_answer, show_answer
from autograder.testing import visible


def check_answer(
    variables: dict[str, Any], name: str, form: str, letters: str = "", check: visible.Checker = visible.check
) -> None:
    if check.error_behind(name) == "NameError":
        advice = Message(
            '{name}: its cell failed, so put your answer in quotes, as in {name} = "...", and run it again.'
        )
        raise visible.CheckFailed(str(advice.with_fields(name=name)))

    @check(name, Message("is well formed. This says nothing about whether it is right"))
    def _() -> None:
        print(Message("Read as {answer}.", answer=_read(variables, name, form, letters)))


def _read(variables: dict[str, Any], name: str, form: str, letters: str) -> str | Message:
    if name not in variables:
        raise AssertionError(Message("it has no value. Put your answer in quotes, and run the cell above."))
    try:
        answer = read_answer(variables[name], form, letters)
    except UnreadableAnswer as cause:
        why = Message(cause.key, **cause.fields)
        raise AssertionError(Message("your answer cannot be read: {cause}.", cause=why)) from None
    if answer is None:
        raise AssertionError(Message("not answered yet. Type between the quotes, and run the cell above."))
    if isinstance(answer, float):
        return Message("{number:.10g}", number=answer)
    if form == "truth":
        return Message("A (True)") if answer == ("A",) else Message("B (False)")
    return show_answer(answer) if answer else Message("none of the options")


def install(files: dict[str, bytes], namespace: dict[str, Any]) -> None:
    namespace["check_answer"] = partial(check_answer, check=visible.install(files, namespace))
