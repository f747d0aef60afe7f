"""The student's page, as a browser shows it."""

import shutil

import numpy as np
import pytest
from support import blank, model, submit, variant

from autograder.course.layout import Course
from autograder.feedback.pages import write_pages
from autograder.gradebook.database import connect

pytestmark = pytest.mark.slow


@pytest.fixture
def show(page):
    def show(course, student):
        page.goto(write_pages(course, "perceptron")[student].as_uri())
        return page

    return show


def mark(course, student, cell, comment=None, **grade):
    """Store what formgrader would."""
    row = """notebook_id IN (SELECT n.id FROM submitted_notebook n JOIN submitted_assignment s
             ON s.id = n.assignment_id WHERE student_id = ?)
             AND cell_id IN (SELECT id FROM base_cell WHERE name IN (?, ? || '-answer'))"""
    with connect(course) as db:
        db.execute(f"UPDATE comment SET manual_comment = ? WHERE {row}", (comment, student, cell, cell))
        for column, value in (grade and {"needs_manual_grade": 0} | grade).items():
            db.execute(f"UPDATE grade SET {column} = ? WHERE {row}", (value, student, cell, cell))


def test_it_names_the_mistake_and_gives_a_call_that_shows_it(term, show):
    card = show(term, "slip").locator("#predict")
    text = card.inner_text()
    assert "as np.sign does" in text
    assert "Should hold: A score of exactly 0 gives +1." in text
    assert "A line as a vector of weights" in text

    call, got, expected = card.locator("pre").all_inner_texts()[:3]
    theirs = {"np": np}
    exec(variant("zero_stays_zero"), theirs)
    assert eval(call, theirs).tolist() == eval(got) != eval(expected) == eval(call, dict(model())).tolist()


def test_it_says_when_a_helper_was_replaced(term, show):
    page = show(term, "alike-2")
    assert "with a right margins in place of yours" in page.locator("#update_bound").inner_text()
    assert page.locator("#score").inner_text() == "19"


def test_it_shows_the_line_of_an_error_what_is_unwritten_and_the_repairs(term, show):
    page = show(term, "hostile")
    assert page.locator("#update_bound .line").inner_text().startswith("raise ValueError(")
    assert "pocket is not written yet" in page.locator("#pocket").inner_text()
    assert "The work was found in <img" in page.locator("main").inner_text()


def test_marks_and_comments_reach_it(term, show):
    page = show(term, "right")
    assert page.locator("#score").inner_text() == "20"
    assert "Not final: 1 answer, worth 2 points" in page.locator("aside").inner_text()
    assert "No answer was found." in page.locator("#what_pocket_promises").inner_text()

    mark(term, "right", "reading_the_bound", "And for *doubled* rows?", manual_score=1.5)
    mark(term, "right", "pocket", "Copied from the slides.", manual_score=3, extra_credit=0.25)
    page = show(term, "right")
    assert page.locator("#score").inner_text() == "19.75"
    assert "Not final" not in page.locator("aside").inner_text()
    assert "And for doubled rows?" in page.locator("#reading_the_bound").inner_text()
    pocket = page.locator("#pocket").inner_text()
    assert "gave 3 in place of the automatic 5" in pocket
    assert "0.25 of extra credit" in pocket
    assert "Copied from the slides." in pocket


def test_a_late_penalty_is_explained(term, show):
    (term.submitted("right", "perceptron") / "timestamp.txt").write_text("2025-03-02 06:00:00 UTC")
    rules = "due.perceptron = 2025-03-01T12:00:00Z\nlate.percent_per_day = 10"
    (term.root / "course.toml").write_text(f'seed = "tests"\ntime_zone = "UTC"\n{rules}')
    page = show(Course.open(term.root), "right")
    assert page.locator("#score").inner_text() == "18"
    assert "You earned 20, less 2 for lateness." in page.locator("aside").inner_text()


def test_an_unreadable_hand_in_gets_the_cause_and_no_score(term, show):
    page = show(term, "cut")
    assert "cut short" in page.locator("main").inner_text()
    assert page.locator("#score").count() == 0


def test_what_a_student_wrote_stays_text(term, show, script):
    mark(term, "hostile", "update_bound", script)
    page = show(term, "hostile")
    for part in ("header", "#update_bound .message", "#update_bound .callout", "#reading_the_bound"):
        assert script in page.locator(part).first.inner_text()
    # The policy would stop a script from running, so look for the elements too.
    assert page.locator("script, img, [onerror], [href]:not(nav a)").count() == 0
    assert page.evaluate("window.ran") is None


def test_the_policy_stops_a_script_that_gets_in(term, page, script):
    path = write_pages(term, "perceptron")["right"]
    path.write_text(path.read_text().replace("<main>", f"<main>{script}"))
    page.goto(path.as_uri())
    assert page.locator("main script").count() == 1
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("student", ["slip", "hostile"])
def test_it_fits_a_phone_and_fetches_nothing(term, show, page, student):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    show(term, student).evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert fetched == [page.url]


def test_only_what_changed_is_rewritten(term):
    pages = write_pages(term, "perceptron")
    assert set(pages) == {"right", "slip", "alike-1", "alike-2", "hostile", "cut"}
    before = {student: path.stat().st_ino for student, path in pages.items()}
    mark(term, "slip", "predict", "See me.")
    after = {student: path.stat().st_ino for student, path in write_pages(term, "perceptron").items()}
    assert [student for student in before if before[student] != after[student]] == ["slip"]


def test_no_stale_page_is_left(term):
    pages = write_pages(term, "perceptron")
    submit(term, "right", blank())
    shutil.rmtree(term.submitted("slip", "perceptron"))
    with connect(term) as db:
        db.execute("DELETE FROM submitted_assignment WHERE student_id = 'slip'")
    assert set(pages) - set(write_pages(term, "perceptron")) == {"right", "slip"}
    assert {student for student, path in pages.items() if not path.exists()} == {"right", "slip"}


def test_cells_are_listed_in_the_notebooks_order(term):
    path = write_pages(term, "perceptron")["right"]
    before = path.read_bytes()
    with connect(term) as db:  # as if it had been added after the others
        db.execute("UPDATE base_cell SET rowid = 100000 WHERE name = 'add_intercept'")
    write_pages(term, "perceptron")
    assert path.read_bytes() == before
