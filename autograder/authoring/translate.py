"""`linlab translate`: keeping a language's catalogues in step with the English."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from autograder.authoring.bundled import PACKAGE
from autograder.core.messages import ENGLISH
from autograder.course.layout import Course
from autograder.course.translations import FIELD, catalogue, languages_of, load_language, update_catalogue
from autograder.feedback.templating import environment
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.retell import is_phrase, literals, template_of

_FOR_STUDENTS = ("page.html", "items.html", "parts.html")
_TAKES_A_KEY = re.compile(r"Message|Unreadable(Answer)?|Stopped|super\(\).__init__|_failure|fail")
_NAMES_A_KEY = re.compile(r"key|what|_WANTED|_ONLY_ONE")
# What every notebook has, and what a catalogue says of numbers and lists.
_STANDARD = (
    "0.5",
    " and ",
    "YOUR CODE HERE",
    "YOUR ANSWER HERE",
    "Type your name and student id between the quotes.",
    "@title The checks of this notebook. Run this cell once; there is no need to read it.",
    "A notebook that carries its data works in a folder of its own, and overwrites none of yours.",
)


@cache
def own_texts() -> dict[str, str]:
    """Linlab's messages to students, each with the file that it is in."""
    found = dict.fromkeys(_STANDARD, "every notebook")
    for path in sorted(set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("bundled/**/*.py"))):
        if "Message" in (code := path.read_text("utf-8")) or "Unreadable" in code or "Stopped" in code:
            keys = (key for key in _keys_in(ast.parse(code)) if _is_text(key))
            found = found | dict.fromkeys(keys, path.relative_to(PACKAGE).as_posix()) | found
    for name in _FOR_STUDENTS:
        template = (PACKAGE / "feedback" / "templates" / name).read_text("utf-8")
        for _, _, message in environment(ENGLISH).extract_translations(template):  # type: ignore[attr-defined]
            for key in filter(None, [message] if isinstance(message, str) else message):
                found.setdefault(key, "the feedback page")
    return found


def _is_text(key: str) -> bool:
    """Placeholders and punctuation alone are the same in every language."""
    return is_phrase(key) or any(map(str.isalnum, FIELD.sub("", key)))


def _keys_in(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        holders: list[ast.expr] = []
        if isinstance(node, ast.Call) and _TAKES_A_KEY.fullmatch(ast.unparse(node.func)):
            holders = node.args[:1]
        elif isinstance(node, ast.Assign) and _NAMES_A_KEY.fullmatch(ast.unparse(node.targets[0])):
            holders = node.value.values if isinstance(node.value, ast.Dict) else [node.value]
        elif isinstance(node, ast.keyword) and node.arg == "what":
            holders = [node.value]
        elif isinstance(node, ast.arguments):
            defaults = zip(reversed(node.args), reversed(node.defaults), strict=False)
            holders = [value for argument, value in defaults if argument.arg == "what"]
        for holder in holders:
            for text, parent in literals(ast.Expr(holder)):
                if isinstance(text, ast.Constant) and isinstance(parent, ast.Expr | ast.IfExp | ast.BoolOp):
                    yield template_of(text)


def texts_of(course: Course, assignment: str | None) -> list[tuple[str, str]]:
    """What its catalogue has to list, or what that of Linlab's own messages has to."""
    if assignment is None:
        return list(own_texts().items())
    texts = open_assignment(course, assignment).texts()
    return [(key, place) for key, place in texts if key not in own_texts() and _is_text(key)]


def untranslated(course: Course, assignment: str | None, code: str) -> list[str]:
    """Texts that are new, or changed, or whose translation needs work. They are shown in English."""
    known = load_language(course, assignment, code).texts
    return [key for key in dict(texts_of(course, assignment)) if key not in known]


def out_of_date(course: Course, assignment: str) -> list[str]:
    """In the course's language. An assignment that nobody has begun to translate has nothing out of date."""
    code = course.settings.language
    return untranslated(course, assignment, code) if catalogue(course, code, assignment).exists() else []


def update_translation(course: Course, assignment: str | None, code: str) -> Path | None:
    """Return its catalogue, if it has any text that one can translate."""
    path, texts = catalogue(course, code, assignment), texts_of(course, assignment)
    if not texts:
        return None
    is_begun = code in languages_of(course)
    update_catalogue(path, load_language(course, None, code) if is_begun else ENGLISH, texts)
    return path
