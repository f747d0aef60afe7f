"""Marks, their history and the shared rubric, against formgrader and against regrading."""

import time

import pytest
from batch.classes import grade_warm, query
from marking.markers import ANSWERED, FIRST, QUESTION, SECOND, Marker, answer_of, in_formgrader, marks
from support import notebook, submit

from autograder.course.rubric import RubricItem
from autograder.gradebook import claims
from autograder.gradebook.database import connect
from autograder.gradebook.marks import Clash, Refused
from autograder.gradebook.standing import standings
from autograder.gradebook.submission import close_assignment
from autograder.marking import held
from autograder.marking.desk import MarkingDesk
from autograder.marking.overview import marker_means
from autograder.marking.pile import likeness_order

pytestmark = pytest.mark.slow


@pytest.fixture
def ana(course):
    return Marker(course)


def standing(course, student):
    with connect(course) as db:
        return next(standings(course, db, "perceptron", [student]))


def test_nbgrader_reads_our_marks_and_we_read_its_own(course, ana):
    from nbgrader.api import Gradebook

    ana.give("bia", FIRST, adjustment=0.25, comment="Nearly.")
    assert standing(course, "bia").is_final
    with Gradebook(f"sqlite:///{course.gradebook}", course.settings.course_id) as book:
        grade, comment = (
            find(QUESTION, "perceptron", "perceptron", "bia") for find in (book.find_grade, book.find_comment)
        )
        assert (grade.score, grade.needs_manual_grade, comment.comment) == (1.25, False, "Nearly.")
        comment.manual_comment = "Reworded."
        book.db.commit()
        mark = ana.open("bia")["mark"]
        assert (mark["comment"], mark["marker"], mark["items"]) == ("Reworded.", "Ana", (FIRST,))
        grade.manual_score = 0.5
        book.db.commit()
    shown = ana.open("bia")
    assert [shown["mark"][key] for key in ("points", "marker", "items")] == [0.5, "", ()]
    assert [(entry["marker"], entry["points"]) for entry in shown["earlier"]] == [("Ana", 1.25)]
    assert (ana.reprice(0.1, 1), marks(course)) == (0, {"bia": 0.5})
    mark = standing(course, "bia").marks[QUESTION]
    assert not mark.ticked and not mark.missed


def test_a_save_counts_once_and_never_overwrites_what_it_did_not_see(course, ana):
    stale = ana.open("bia")
    for _ in range(2):
        ana.give(stale, FIRST, change="sent twice")
    with pytest.raises(Clash):
        Marker(course, "Bruno").give(stale, FIRST, SECOND)
    assert query(course, "SELECT marker, points FROM linlab_mark WHERE points NOT NULL") == [("Ana", 1)]


@pytest.mark.parametrize("adjustment", [-1.01, 1.01])
def test_a_mark_out_of_range_is_refused(course, ana, adjustment):
    with pytest.raises(Refused, match="from 0 to 2"):
        ana.give("bia", FIRST, adjustment=adjustment)
    assert not marks(course)


def test_undo_gives_a_mark_back_to_its_marker_at_todays_points(course, ana):
    first = ana.give("bia", FIRST)
    second = Marker(course, "Bruno").give("bia", SECOND)
    with pytest.raises(Clash):
        ana.ask(MarkingDesk.undo, first)
    ana.reprice(0.5, 1)
    ana.ask(MarkingDesk.undo, second)
    assert (marks(course), ana.open("bia")["mark"]["marker"]) == ({"bia": 0.5}, "Ana")
    ana.ask(MarkingDesk.undo, first)
    assert standing(course, "bia").marks[QUESTION].is_unmarked


def test_a_rubric_change_keeps_every_mark_in_range(course, ana):
    ana.give("bia", FIRST, SECOND)
    ana.give("eva", FIRST, adjustment=0.25)
    with pytest.raises(Refused, match="1 of the marks out of range"):
        ana.reprice(1.5, 1)
    assert (ana.reprice(1.5, 0.5), marks(course)) == (1, {"bia": 2, "eva": 1.75})
    both = ana.rubric
    ana.ask(MarkingDesk.edit_rubric, QUESTION, both, both[1:])
    assert marks(course) == {"bia": 0.5, "eva": 0.25}
    ana.ask(MarkingDesk.edit_rubric, QUESTION, both[1:], both)
    assert (Marker(course).rubric, marks(course)) == (both, {"bia": 2, "eva": 1.75})


def test_two_markers_edit_different_items_but_not_the_same(ana):
    seen, new = ana.rubric, RubricItem(id="new", points=-0.5, text="A sign is wrong.")
    ana.reprice(0.5, 1)
    ana.ask(MarkingDesk.edit_rubric, QUESTION, seen, [*seen, new])
    assert [item.points for item in ana.rubric] == [0.5, 1, -0.5]
    with pytest.raises(Clash):
        ana.ask(MarkingDesk.edit_rubric, QUESTION, seen, seen[1:])


def test_an_answer_that_changes_comes_back_with_its_old_mark(course, ana, warm):
    ana.give("eva", FIRST)
    stale = ana.open("caio")
    for student in ("eva", "caio", "new"):
        submit(course, student, notebook(reading_the_bound=f"Second thoughts of {student}."))
    grade_warm(course, warm)
    with pytest.raises(Clash):
        ana.give(stale, FIRST)
    assert "Second thoughts of new" in ana.open("new")["html"]
    ana.reprice(0.5, 1)
    ana.give("eva", comment="Only a comment.", comment_only=True)
    assert not standing(course, "eva").is_final
    ana.give("eva", FIRST)
    assert standing(course, "eva").is_final and marks(course) == {"eva": 0.5}


def test_like_answers_come_together_and_blank_or_unreadable_ones_not_at_all(course, ana):
    students, order, answer = {answer_of(course, s): s for s in ANSWERED}, [], None
    while answer := ana.next(answer):
        ana.give(answer, adjustment=0)
        order.append(students[answer["id"]])
    for group in (["007", "caio", "eva"], ["bia", "gil"]):
        places = [order.index(student) for student in group]
        assert max(places) - min(places) == len(group) - 1
    assert sorted(order) == ANSWERED
    assert standing(course, "bia").marks[QUESTION].missed == ana.rubric
    topics = ["the margin is small", "rows appear twice", "a lucky start"]
    found = [n % 3 for n in likeness_order([f"{topics[n % 3]} word{n}" for n in range(30)])]
    assert [len(set(found[start : start + 10])) for start in (0, 10, 20)] == [1, 1, 1]


def test_marking_identical_answers_leaves_those_of_other_markers(course, ana):
    Marker(course, "Bruno").open("007")
    seen = ana.give("caio", FIRST)
    assert ana.ask(MarkingDesk.mark_identical, "Ana", "Ana", "all", answer_of(course, "caio"), seen) == {
        "count": 1
    }
    assert marks(course) == {"caio": 1, "eva": 1}


def test_the_answer_of_a_marker_who_vanished_is_handed_out_again(course, ana, monkeypatch):
    for student in ANSWERED[1:]:
        in_formgrader(course, student, 1)
    bruno, later = Marker(course, "Bruno"), time.time() + claims.CLAIM_SECONDS + 1
    assert bruno.next() and not ana.next()
    monkeypatch.setattr(claims.time, "time", lambda: later)
    assert ana.next() and not bruno.next()


def test_new_answers_after_the_feedback_are_shown_and_accepted_apart_from_other_holds(course, ana):
    close_assignment(course, "perceptron")
    submit(course, "gil", notebook(reading_the_bound="Mended from the feedback."))
    assert "Mended from the feedback." in ana.ask(held.held)["html"]
    late, code = standing(course, "gil").holds
    ana.ask(held.accept, "gil", code.key)
    assert standing(course, "gil").holds == [late]


def test_a_harsh_marker_stands_out_and_chance_does_not():
    fair = [0, 1, 2, 2, 1, 2] * 5
    means = marker_means({"a": fair, "b": fair, "c": fair, "few": [1, 0], "harsh": [0, 1, 1, 0] * 5})
    assert [mean.marker for mean in means if mean.stands_out] == ["harsh"]
