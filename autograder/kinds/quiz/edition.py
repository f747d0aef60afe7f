"""A quiz's question in another language."""

from typing import TypeVar

from autograder.core.messages import Language
from autograder.course.questions import Option, Question, Slip
from autograder.kinds.shared.retell import retell_markdown

Part = TypeVar("Part", Question, Option, Slip)


def retell_question(question: Question, language: Language) -> Question:
    def retold(part: Part) -> Part:
        texts = part.model_dump(include={"text", "explanation"})
        # An explanation is one text, as a result names it whole.
        tell = {"text": lambda text: retell_markdown(text, language), "explanation": language.gettext}
        return part.model_copy(update={name: text and tell[name](text) for name, text in texts.items()})

    return retold(question).model_copy(
        update={
            "section": language.gettext(question.section),
            "options": tuple(map(retold, question.options)),
            "slips": tuple(map(retold, question.slips)),
        }
    )
