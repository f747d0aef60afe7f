"""What was stored with an earlier Linlab opens whole."""

import re

import pytest
from batch.classes import grade_now, query
from samples import read_rows
from support import page_text

from autograder.exports.export import export
from autograder.feedback.pages import write_pages
from autograder.kinds.open import open_assignment

pytestmark = pytest.mark.slow

MARKS = """SELECT id, manual_score, extra_credit, needs_manual_grade FROM grade WHERE manual_score IS NOT NULL
           UNION SELECT id, manual_comment, 0, 0 FROM comment WHERE manual_comment IS NOT NULL"""
COMMENTS = {"perceptron": {"ana": "say <em>why</em>", "bia": "Nearly."}, "quiz": {}, "ps": {"bia": "Right."}}


@pytest.mark.parametrize("name", COMMENTS)
def test_it_opens_with_every_score_mark_and_comment(old, name):
    before, marks = read_rows(old.outbox / f"{name}-grades.csv"), query(old, MARKS)
    assert len(marks) == 6 and sum(bool(row["score"]) for row in before) == 3
    assert read_rows(export(old, name).paths[0]) == [row | {"held": ""} for row in before]
    pages = write_pages(old, name)
    assert all(comment in pages[student].read_text() for student, comment in COMMENTS[name].items())

    assert not grade_now(old, name).faults
    assert query(old, MARKS) == marks
    assert read_rows(export(old, name).paths[0]) == [row | {"held": ""} for row in before]


def test_once_graded_again_its_final_grades_can_be_uploaded(old):
    grade_now(old, "perceptron")
    rows = read_rows(export(old, "perceptron", "moodle").paths[0])
    assert [(row["Identifier"], row["Grade"]) for row in rows] == [
        ("Participant 1", "9.06"),
        ("Participant 3", "3.33"),
    ]


@pytest.mark.parametrize("name", COMMENTS)
def test_results_of_version_1_are_worded_as_they_were(old, name):
    """The pages in the course were written by 0.1.0. Its grades are now out of date, and its points exact."""
    before = {
        path.parts[-3]: page_text(path.read_text()) for path in old.root.glob(f"feedback/*/{name}/*.html")
    }
    for question, label in open_assignment(old, name).outline().labels.items():  # 0.1.0 showed its id
        before = {student: text.replace(question, label) for student, text in before.items()}
    for student, page in write_pages(old, name).items():
        lost = set(before[student].split("\n")) - set(page_text(page.read_text()).split("\n"))
        assert not [line for line in lost if re.search("[a-z]", line)]
