"""A quiz as Moodle XML, for a question bank. Moodle then marks it by the same rules."""

import html
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.core.messages import Language
from autograder.course.questions import Question
from autograder.kinds.quiz.edition import retell_question
from autograder.kinds.quiz.scoring import weight


def _tex(content: str, options: dict[str, Any]) -> str:
    """Moodle's MathJax filter does not know single dollar signs."""
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(html.escape(content, quote=False))


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_tex)
)


def as_moodle_xml(assignment: str, questions: list[Question], language: Language) -> str:
    quiz, topic = Element("quiz"), None
    for question in questions:
        if question.topic != topic:
            topic = question.topic
            # In a category's path, a slash of its own is doubled.
            path = f"$course$/top/{assignment}/{topic.replace('/', '//')}"
            _text(SubElement(quiz, "question", type="category"), "category", path)
        quiz.append(_question(retell_question(question, language), language))
    indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(quiz, encoding="unicode")}\n'


def _question(question: Question, language: Language) -> Element:
    element = Element("question", type="numerical" if question.kind == "number" else "multichoice")
    _text(element, "name", f"{question.id}: {question.section}")
    how = f"\n\n*{question.instruction.worded(language)}*" if question.kind == "number" else ""
    _rich(element, "questiontext", question.text + how)
    _rich(element, "generalfeedback", question.explanation)
    SubElement(element, "defaultgrade").text = f"{question.points:g}"
    SubElement(element, "idnumber").text = question.id
    (_add_numbers if question.kind == "number" else _add_options)(element, question)
    return element


def _add_options(element: Element, question: Question) -> None:
    SubElement(element, "single").text = str(question.kind == "one").lower()
    SubElement(element, "shuffleanswers").text = "false"  # an explanation may name another option's letter
    SubElement(element, "answernumbering").text = "ABCD"
    for option in question.options:
        # Moodle refuses a fraction that is not within 0.001% of one on its list, such as 33.33333.
        answer = _rich(element, "answer", option.text)
        answer.set("fraction", f"{100 * weight(question, option):.7g}")
        _rich(answer, "feedback", option.explanation)


def _add_numbers(element: Element, question: Question) -> None:
    slips = [(slip.value, 0, slip.explanation) for slip in question.slips]
    for value, fraction, feedback in [(question.value, 100, ""), *slips]:
        answer = _text(element, "answer", f"{value:.15g}")
        answer.set("fraction", str(fraction))
        SubElement(answer, "tolerance").text = f"{question.tolerance:.15g}"
        _rich(answer, "feedback", feedback)


def _text(parent: Element, tag: str, text: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "text").text = text
    return element


def _rich(parent: Element, tag: str, markdown: str) -> Element:
    element = _text(parent, tag, _MARKDOWN.render(markdown).strip())
    element.set("format", "html")
    return element
