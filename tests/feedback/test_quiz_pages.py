"""A quiz on the student's page and in the report."""

import re

import pytest
from support import CHECKOUT, blank, notebook, submit

from autograder.authoring.init import create_course
from autograder.core.prose import paragraphs
from autograder.course.questions import load_questions
from autograder.feedback.pages import write_pages
from autograder.feedback.report import write_report

pytestmark = pytest.mark.slow

QUESTIONS = load_questions(CHECKOUT, "quiz")
CHOICE, MISKEYED = [q for q in QUESTIONS if q.kind == "one" and len(q.options) > 2][:2]
NUMBER = next(q for q in QUESTIONS if q.slips and q.tolerance)
WRONG = next(option for option in CHOICE.options if not option.right)


def typed(values):
    return {question.id: f"{question.id} = {value!r}" for question, value in values}


@pytest.fixture(scope="module")
def quiz(grade_all, script, tmp_path_factory):
    """Five strong students, five weak ones and a blank. Only the weak get MISKEYED right."""
    course = create_course(tmp_path_factory.mktemp("quiz"), only=["quiz"], seed="tests")
    for n in range(5):
        submit(course, f"strong-{n}", notebook("quiz", **typed([(MISKEYED, script)])), "quiz")
        slip = NUMBER.slips[0].value + n * NUMBER.tolerance / 10
        weak = typed([(CHOICE, WRONG.letter), (NUMBER, slip), (MISKEYED, MISKEYED.key[0])])
        submit(course, f"weak-{n}", blank("quiz", **weak), "quiz")
    submit(course, "blank", blank("quiz"), "quiz")
    grade_all(course, "quiz")
    return course


def test_a_wrong_answer_gets_its_own_explanation(quiz, page):
    page.goto(write_pages(quiz, "quiz")["weak-0"].as_uri())
    assert page.locator("#score").inner_text() == f"{MISKEYED.points:g}"
    plain = "html => new DOMParser().parseFromString(html, 'text/html').body.textContent.trim()"
    for place, explanation in [
        (f"#{CHOICE.id} .chosen.none", WRONG.explanation),
        (f"#{CHOICE.id} li.full", next(o for o in CHOICE.options if o.right).explanation),
        (f"#{NUMBER.id} .pair .none", NUMBER.slips[0].explanation),
        (f"#{NUMBER.id} .pair .full", NUMBER.explanation),
    ]:
        assert page.evaluate(plain, paragraphs(explanation)) in page.locator(place).text_content()


def test_an_unreadable_answer_stays_text_and_the_page_fits_a_phone(quiz, page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(write_pages(quiz, "quiz")["strong-0"].as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert "<script>window.ran" in page.locator(f"#{MISKEYED.id} .message").inner_text()
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_every_formula_of_the_quiz_is_set():
    for question in QUESTIONS:
        texts = [question.text, question.explanation, *(option.text for option in question.options)]
        for text in texts + [part.explanation for part in (*question.options, *question.slips)]:
            html = paragraphs(text)
            assert html.count("<math") == text.replace("$$", "$").count("$") / 2, text
            assert "\\" not in re.sub('alttext="[^"]*"', "", html), text


def test_the_report_gives_item_statistics(quiz, page):
    page.goto(write_report(quiz, "quiz").as_uri())
    row = " ".join(page.locator(f"#{CHOICE.id} summary").inner_text().split())
    assert row.endswith("r 1.00 45%")  # 5 of 11; the blank hand-in is left out of the correlation
    counts = page.locator(f"#{CHOICE.id} .share").all_text_contents()
    assert counts == ["5" if option.right or option == WRONG else "0" for option in CHOICE.options]
    # The five numbers differ, but each is within the tolerance of one slip.
    counts = page.locator(f"#{NUMBER.id} .share").all_text_contents()
    assert counts == ["5", "5", *["0"] * len(NUMBER.slips[1:])]
    lures = page.locator("#hardest .lure .prose").all_text_contents()
    assert lures
    assert set(lures) <= set(page.locator("#questions .choice .prose").all_text_contents())
    assert page.locator("#suspect a").all_inner_texts() == [MISKEYED.id]
    assert page.locator(".scatter circle").count() == len(QUESTIONS)
