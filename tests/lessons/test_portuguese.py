"""The translations that come with Linlab are whole and current."""

import hashlib
import re

import polib
import pytest
from support import CHECKOUT, ROOT, master

from autograder.authoring.translate import texts_of, untranslated
from autograder.course.questions import load_questions
from autograder.course.translations import catalogue, languages_of, load_language
from autograder.kinds.quiz.edition import retell_question
from autograder.kinds.shared.edition import edition_of

every_language = pytest.mark.parametrize("code", languages_of(CHECKOUT))


@pytest.mark.slow
@every_language
@pytest.mark.parametrize("name", [None, *CHECKOUT.assignments()])
def test_every_text_is_translated_with_the_same_formulas_code_and_placeholders(name, code):
    mend = f"Run `linlab translate {code}`, and translate what it adds."
    assert untranslated(CHECKOUT, name, code) == [], mend
    listed = {entry.msgid for entry in polib.pofile(str(catalogue(CHECKOUT, code, name)))}
    assert listed == dict(texts_of(CHECKOUT, name)).keys(), mend


@pytest.mark.parametrize("name", CHECKOUT.assignments())
def test_the_notebook_has_no_english_prose_and_no_decimal_point_in_prose(name):
    edition = edition_of(master(name), load_language(CHECKOUT, name, "pt-BR"))
    whole = "\n".join(cell.solution for cell in edition.cells if cell.name != "check-helpers")
    assert re.findall(r".*\b(?:the|The|your|Your|of|should|Returns|Question|Figure)\b.*", whole) == []
    prose = "\n".join(cell.text for cell in edition.having("text"))
    assert re.findall(r".{0,20}\d\.\d.{0,20}", re.sub(r"(?s)```.*?```|`[^`]*`", "", prose)) == []


@pytest.mark.slow
@every_language
def test_the_quiz_keeps_its_options_apart_and_names_real_headings(code):
    language = load_language(CHECKOUT, "quiz", code)
    for english in load_questions(CHECKOUT, "quiz"):
        question = retell_question(english, language)
        assert question.key == english.key
        assert len({option.text for option in question.options}) == len(english.options)
        assert question.section == load_language(CHECKOUT, english.topic, code).gettext(english.section)


def test_the_students_page_is_translated_from_the_current_english():
    english = (ROOT / "docs/students.md").read_bytes().replace(b"\r\n", b"\n")
    mark = f"sha256 {hashlib.sha256(english).hexdigest()[:16]}"
    assert mark in (ROOT / "docs/students.pt-BR.md").read_text(), f"Update it, and end it with: {mark}"
