"""The class report and its statistics."""

import numpy as np
import pytest
from scipy.stats import pearsonr
from support import linlab, master, model, notebook, submit, variant

from autograder.feedback.measures import difficulty, discrimination, spread
from autograder.feedback.pages import write_pages
from autograder.feedback.report import write_report
from autograder.feedback.tally import ExerciseTally
from autograder.feedback.templating import percent
from autograder.gradebook.database import connect
from autograder.kinds.lesson.catalogue import read_catalogue

pytestmark = pytest.mark.slow


@pytest.fixture
def report(term, page):
    page.goto(write_report(term, "perceptron").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return page


def words(locator):
    return " ".join(locator.inner_text().split())


def test_everyone_is_counted_once(report):
    assert words(report.locator("#states")) == "5 graded · 1 unreadable · 1 not handed in"
    assert sum(map(int, report.locator("#scores .value").all_text_contents())) == 5
    assert "0 marked, 3 waiting, 2 blank" in words(report.locator("#written"))
    assert words(report.locator("#written .name").first) == "Question 1"


def test_the_commonest_mistake_comes_first_with_its_section(report):
    first = report.locator(".mistake").first
    assert first.locator("summary b").inner_text() == "2"
    assert "revisit 6. When no line is perfect: Pocket" in words(first)
    assert "returns_last" in words(first)
    assert words(first).endswith("alike-1, slip")


def test_pass_rates_of_exercises_and_properties(report):
    predict = words(report.locator("#exercises details", has=report.get_by_text("predict", exact=True)))
    # Three of five passed; the fifth did not write it, so four were tested.
    assert " 60% " in predict
    assert "A score of exactly 0 gives +1. 75%" in predict


def test_an_unrecognised_group_comes_with_an_entry_that_loads(report, term):
    (group,) = report.locator("#groups article").all()
    assert "alike-1, alike-2" in words(group)
    catalogue = term.private("perceptron") / "mistakes.py"
    catalogue.write_text(f"{catalogue.read_text()}\n\n{group.locator('pre').last.inner_text()}\n")
    added = read_catalogue(catalogue, master(), model()).of("margins")[-1]
    assert added.function(np.eye(2), np.ones(2), np.array([2, 3])).tolist() == [3, 4]


def test_names_and_errors_stay_text_and_it_fits_a_phone(term, page, script):
    with connect(term) as db:
        db.execute("UPDATE student SET last_name = ?", (script,))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(write_report(term, "perceptron").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert script in page.locator("#groups").inner_text()
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_command_says_where_the_report_is_even_with_no_hand_in(course):
    path = course.outbox / "perceptron-report.html"
    assert str(path) in linlab(course, "report", "perceptron").stdout
    assert "nothing to report yet" in path.read_text()
    assert "no assignment 'nope'" in linlab(course, "report", "nope", ok=False).stderr


@pytest.mark.parametrize("most", [0.5, 7, 24, 57, 100, 1000])
def test_the_spread_agrees_with_numpy(most):
    scores = [0, most, *np.random.default_rng(0).uniform(0, most, 50).round(1).clip(0, most)]
    found = spread(scores, most)
    assert found.quartiles == pytest.approx(np.percentile(scores, [25, 50, 75]))
    edges = found.step * np.arange(len(found.counts) + 1)
    assert found.counts == np.histogram(scores, edges)[0].tolist()
    assert sum(found.counts) == len(scores)


def test_one_student_and_scores_out_of_range():
    assert spread([3], 24).quartiles == [3, 3, 3]
    assert spread([-1, 5], 2).counts == [1, 0, 0, 1]


def test_item_statistics_agree_with_scipy():
    points = np.random.default_rng(1).integers(0, 3, (30, 6)).astype(float)
    pairs = [(row[0], sum(row[1:])) for row in points.tolist()]
    tally = ExerciseTally(2, points[:, 0].tolist(), pairs)
    assert difficulty(tally) == pytest.approx(points[:, 0].mean() / 2)
    assert discrimination(tally) == pytest.approx(pearsonr(points[:, 0], points[:, 1:].sum(axis=1))[0])
    assert discrimination(ExerciseTally(2, against_rest=[(2, rest) for _, rest in pairs])) is None
    assert discrimination(ExerciseTally(2, against_rest=pairs[:9])) is None


def test_a_share_is_not_rounded_to_everybody_or_nobody():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]


def test_an_answer_with_two_mistakes_counts_for_each_and_its_page_shows_both(course, grade_all, page):
    both = "def margin_update(w, x, y, rate=1.0):\n    return w + y * x if y * (w @ x) < 0 else w"
    submit(course, "both", notebook(margin_update=both))
    submit(course, "one", notebook(margin_update=variant("ignores_zero_margin")))
    grade_all(course, "perceptron")
    page.goto(write_report(course, "perceptron").as_uri())
    assert page.locator(".mistake summary b").all_inner_texts() == ["2", "1"]
    page.goto(write_pages(course, "perceptron")["both"].as_uri())
    assert page.locator("#margin_update .callout li").count() == 2
    assert page.locator("#reading_the_bound h3").inner_text() == "Question 1"
