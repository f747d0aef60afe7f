"""Grading again: resubmissions, manual marks, faults, dry runs, backups, and changed assignments."""

import pytest
from batch.classes import dump, grade_now, grades, query, run_nbgrader
from nbgrader.api import Gradebook
from support import notebook, submit, variant
from typer.testing import CliRunner

from autograder.authoring import build as building
from autograder.authoring.new import create_assignment
from autograder.batch.run import grade_class
from autograder.cli.app import app
from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.gradebook.standing import standings
from autograder.intake.handin import read_folder
from autograder.kinds.fingerprint import fingerprint_of
from autograder.kinds.shared import mastered
from autograder.kinds.shared.grader import MasterGrader

pytestmark = pytest.mark.slow

SLIP = notebook(pocket=variant("returns_last"))
QUESTION = next(
    cell["metadata"]["nbgrader"]["grade_id"]
    for cell in SLIP["cells"]
    if cell["cell_type"] == "markdown" and cell["metadata"].get("nbgrader", {}).get("solution")
)


def gradebook(course):
    return Gradebook(f"sqlite:///{course.gradebook}", course.settings.course_id)


def mark(course, cell, points, student="ana", assignment="perceptron"):
    """As formgrader does."""
    with gradebook(course) as book:
        grade = book.find_grade(cell, assignment, assignment, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()


def standing(course, student="ana", assignment="perceptron"):
    with connect(course) as db:
        return next(s for s in standings(course, db, assignment) if s.student.id == student)


def flagged(course):
    return query(course, "SELECT flagged FROM submitted_notebook") == [(1,)]


def test_only_what_changed_is_regraded_and_after_a_backup(course, regrade):
    submit(course, "ana", SLIP), submit(course, "bob", SLIP)
    assert regrade().backup is None
    before = dump(course)
    again = regrade()
    assert (again.up_to_date, again.changes, again.backup, dump(course)) == (2, [], None, before)

    submit(course, "ana", notebook())  # with no timestamp to tell of it
    assert standing(course).state == "ungraded"
    outcome = regrade()
    assert [(change.student, change.after) for change in outcome.changes] == [("ana", 20)]
    assert dump(outcome.backup) == before
    assert list(course.backups.iterdir()) == [outcome.backup]


def test_changed_data_is_regraded_once_it_is_released(course, regrade):
    submit(course, "ana", SLIP)
    regrade()
    for folder in (course.source("perceptron"), course.released("perceptron")):
        (folder / "data" / "new.csv").write_text("1")
        assert len(regrade().changes) == 1


def test_no_grade_depends_on_the_practice_that_a_notebook_carries(course, regrade, monkeypatch):
    monkeypatch.setattr(mastered, "solved_notebook", lambda *_: b"{}")
    submit(course, "ana", SLIP)
    regrade()
    built = course.source("perceptron") / "perceptron.ipynb"
    before, settings = built.read_bytes(), course.root / "course.toml"
    settings.write_text('practice = "examples"\n' + settings.read_text())
    building.build(off := Course.open(course.root), "perceptron")
    assert built.read_bytes() != before
    assert grade_now(off, "perceptron").up_to_date == 1
    built.write_bytes(built.read_bytes().replace(b"def pocket(", b"def pocket( "))
    assert grade_now(off, "perceptron").up_to_date == 0


@pytest.mark.parametrize("damaged", [b"", b"\xff", b"[]", b"{}"])
def test_a_damaged_notebook_has_a_fingerprint_of_its_own(course, damaged):
    before = fingerprint_of(course, "perceptron", has_master=True)
    (course.source("perceptron") / "perceptron.ipynb").write_bytes(damaged)
    assert fingerprint_of(course, "perceptron", has_master=True) != before


def test_a_mark_is_kept_and_flagged_only_when_its_answer_changes(course, regrade):
    submit(course, "ana", notebook(**{QUESTION: "First try."}))
    regrade()
    assert standing(course).marks[QUESTION].pending
    mark(course, QUESTION, 0.5), mark(course, "pocket", 1)

    submit(course, "ana", notebook(**{QUESTION: "First try."}, add_intercept=variant("ones_last")))
    regrade()
    marks = standing(course).marks
    assert (marks[QUESTION].pending, marks["pocket"].pending, flagged(course)) == (False, False, False)

    for answer in ("Second try.", "Second try. "):  # the flag outlives a further regrade
        submit(course, "ana", notebook(**{QUESTION: answer}))
        regrade()
        marks = standing(course).marks
        assert (marks[QUESTION].points, marks[QUESTION].pending, flagged(course)) == (0.5, True, True)
        assert (marks["pocket"].points, marks["pocket"].pending) == (1, False)


def test_an_unreadable_resubmission_keeps_marks_but_no_score(course, regrade):
    submit(course, "ana", notebook(**{QUESTION: "First try."}))
    regrade()
    mark(course, QUESTION, 0.5)
    submit(course, "ana", '{"cells": [')
    (change,) = regrade().changes
    assert (change.before, change.after) == (20, None)
    assert (standing(course).state, standing(course).score, flagged(course)) == ("unreadable", None, True)
    assert set(grades(course).values()) == {None}
    (notice,) = course.autograded("ana", "perceptron").glob("*.ipynb")
    assert "is unreadable" in notice.read_text() and "def " not in notice.read_text()

    submit(course, "ana", notebook(**{QUESTION: "Second try."}))
    regrade()
    assert (standing(course).earned, standing(course).marks[QUESTION].pending) == (20.5, True)


def test_a_mark_given_to_an_unreadable_hand_in_is_flagged_when_the_work_arrives(course, regrade):
    submit(course, "ana", "")
    regrade()
    mark(course, QUESTION, 0)
    submit(course, "ana", notebook())
    regrade()
    assert standing(course).marks[QUESTION].pending


def test_a_dry_run_shows_the_change_and_stores_nothing(course, regrade, monkeypatch):
    submit(course, "ana", SLIP)
    regrade()
    submit(course, "ana", notebook()), submit(course, "bob", notebook())
    before = (
        course.gradebook.read_bytes(),
        (course.autograded("ana", "perceptron") / "perceptron.ipynb").read_text(),
    )
    monkeypatch.chdir(course.root)
    said = CliRunner().invoke(app, ["grade", "perceptron", "--dry-run", "--student", "ana"]).output
    assert "ana" in said and "+" in said and "1 of 1" in said
    assert course.gradebook.read_bytes() == before[0]
    assert (course.autograded("ana", "perceptron") / "perceptron.ipynb").read_text() == before[1]
    assert not course.backups.exists()


def test_a_fault_leaves_one_hand_in_ungraded_and_fails_the_command(course, regrade, monkeypatch):
    submit(course, "ana", SLIP)
    regrade()
    submit(course, "ana", notebook(**{QUESTION: "Trips the grader."})), submit(course, "bob", SLIP)
    grade = MasterGrader.grade

    def faulty(self, hand_in):
        return 1 / 0 if b"Trips" in hand_in.files["perceptron.ipynb"] else grade(self, hand_in)

    with monkeypatch.context() as patch:
        patch.chdir(course.root)
        patch.setattr(MasterGrader, "grade", faulty)
        done = CliRunner().invoke(app, ["grade", "perceptron", "--jobs", "1"])
    assert isinstance(done.exception, LinlabError) and done.exit_code == 1
    assert "ana: ZeroDivisionError" in done.output
    assert (standing(course).state, standing(course).score) == ("ungraded", None)
    assert standing(course, "bob").state == "graded"
    assert [change.student for change in regrade().changes] == ["ana"]


def test_results_before_a_failure_are_stored(course, warm):
    submit(course, "ana", SLIP), submit(course, "bob", SLIP)

    def runner(students):
        yield warm.grade("ana", read_folder(course.submitted("ana", "perceptron")))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade_class(course, "perceptron", runner)
    assert (standing(course).state, standing(course, "bob").state) == ("graded", "ungraded")


def test_nbgrader_reads_our_gradebook_and_can_grade_after_us(course, regrade):
    path = submit(course, "ana", notebook(**{QUESTION: "Mine."}, pocket=variant("returns_last")))
    path.with_name("timestamp.txt").write_text("2026-03-10 12:00:00.000000 UTC")
    regrade()
    mark(course, QUESTION, 0.5)
    ours = standing(course)
    with gradebook(course) as book:
        submission = book.find_submission("perceptron", "ana")
        assert (submission.score, submission.max_score) == (pytest.approx(ours.earned), ours.max_points)
        assert submission.code_score == pytest.approx(ours.result.points)
        assert str(submission.timestamp) == "2026-03-10 12:00:00"
        assert submission.needs_manual_grade == any(mark.pending for mark in ours.marks.values())
        (row,) = book.submission_dicts("perceptron")
        assert row["score"] == book.student_dicts()[0]["score"] == pytest.approx(ours.earned)

    before = dump(course)
    run_nbgrader(course.root, "perceptron", "Autograde", force=True)
    assert dump(course) == before
    assert regrade().up_to_date == 1
    submit(course, "ana", notebook(**{QUESTION: "Mine."}))
    assert regrade().changes[0].after == 20  # over the read-only files that nbgrader leaves


SPREAD = '''

# %% exercise="spread" points=2
def spread(y: np.ndarray) -> float:
    """The largest value less the smallest."""
    ### BEGIN SOLUTION
    return float(np.ptp(y))
    ### END SOLUTION


# %% check="spread"
@check("spread")
def _():
    expect(spread(np.array([1, 4])), 3)
'''
SPREAD_TEST = '''

@exercise("spread")
def test_spread(student):
    """It is the range."""
    assert student.spread(np.array([2, 9, 4])) == 7
'''


def test_changing_the_exercises_loses_no_other_grade_or_mark(course, monkeypatch):
    monkeypatch.setattr(
        "autograder.kinds.shared.solve._run_notebook", lambda name, source, files: source
    )  # spares a kernel
    create_assignment(course, "tiny")
    script, tests = course.master_script("tiny"), course.private("tiny") / "test_tiny.py"
    first, first_tests = script.read_text(), tests.read_text()

    def rebuild(master, its_tests):
        script.write_text(master), tests.write_text(its_tests)
        building.build(course, "tiny")

    def marks():
        grade_now(course, "tiny")
        return {name: (m.points, m.pending) for name, m in standing(course, "ana", "tiny").marks.items()}

    rebuild(first, first_tests)
    submit(course, "ana", (course.source("tiny") / "tiny.ipynb").read_bytes(), "tiny")
    assert marks() == {"best_constant": (4, False), "an_outlier": (0, True)}
    mark(course, "an_outlier", 0.5, assignment="tiny")
    query(course, "UPDATE comment SET manual_comment = 'Good.'")

    rebuild(first + SPREAD, first_tests + SPREAD_TEST)
    assert marks() == {"best_constant": (4, False), "an_outlier": (0.5, False), "spread": (0, False)}
    mark(course, "spread", 1, assignment="tiny")

    rebuild(first.replace("points=4", "points=6").replace("points=1", "points=2"), first_tests)
    assert ("ana", "spread") not in grades(course)
    assert grades(max(course.backups.iterdir()), "manual_score")["ana", "spread"] == 1
    assert marks() == {"best_constant": (6, False), "an_outlier": (0.5, True)}
    assert {m.comment for m in standing(course, "ana", "tiny").marks.values()} == {"Good."}
    with gradebook(course) as book:
        submission = book.find_submission("tiny", "ana")
        assert (submission.score, submission.max_score) == (6.5, 8)
