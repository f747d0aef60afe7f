"""Both pages for a plain nbgrader assignment of two notebooks: nbgrader's own `ps1`."""

import importlib.util
import shutil
from pathlib import Path

import pytest

from autograder.authoring.build import build
from autograder.feedback.pages import write_pages
from autograder.feedback.report import write_report
from autograder.gradebook.database import connect

pytestmark = pytest.mark.slow

GUIDE = Path(importlib.util.find_spec("nbgrader").origin).parent / "docs/source/user_guide"


def test_both_pages_show_each_test_cell_and_every_comment(course, grade_all, page):
    shutil.copytree(GUIDE / "source/ps1", course.source("ps1"))
    shutil.copytree(GUIDE / "submitted/bitdiddle/ps1", course.submitted("bitdiddle", "ps1"))
    build(course, "ps1")
    grade_all(course, "ps1")
    with connect(course) as db:
        # This answer cell carries no points of its own.
        squares = "SELECT id FROM base_cell WHERE name = 'squares'"
        db.execute(f"UPDATE comment SET manual_comment = 'Mind the range.' WHERE cell_id IN ({squares})")

    page.goto(write_pages(course, "ps1")["bitdiddle"].as_uri())
    assert page.locator("#score").inner_text() == "1.5"
    assert "Mind the range." in page.locator("#remarks").inner_text()
    page.locator("nav a", has_text="correct_squares").click()
    assert "AssertionError" in page.locator(":target").inner_text()

    page.goto(write_report(course, "ps1").as_uri())
    rates = {row.split()[0]: row.split()[-1] for row in page.locator("#exercises summary").all_inner_texts()}
    assert (rates["problem1/correct_squares"], rates["problem1/squares_invalid_input"]) == ("0%", "100%")
