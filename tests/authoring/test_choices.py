"""`init --only`, and `given` and `points` in course.toml."""

import json
import re

import pytest
import teams
from batch.classes import grade_now, grades, query
from samples import mark, read_rows
from support import CHECKOUT, hand_in, notebook, page_text, submit, variant

from autograder.authoring.build import build
from autograder.authoring.init import create_course
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree
from autograder.course.layout import Course
from autograder.course.master import load_master, model_answers
from autograder.course.questions import load_questions
from autograder.demo.notebooks import fill_in
from autograder.exports.export import export
from autograder.feedback.pages import write_pages
from autograder.feedback.report import write_report
from autograder.kinds.lesson.leaks import _contains
from autograder.kinds.open import open_assignment
from autograder.kinds.shared import mastered

pytestmark = pytest.mark.slow
QUESTION = "reading_the_bound"
CHOICES = f'given = ["update_bound"]\npoints = {{ pocket = 9, predict = 0, {QUESTION} = 4 }}'
MARKS = "auto_score, manual_score, extra_credit, needs_manual_grade"


@pytest.fixture(autouse=True)
def unsolved(monkeypatch):
    """Running the solved notebook is most of a build's time."""
    monkeypatch.setattr(mastered, "solved_notebook", lambda *_: b"{}")


def set_choices(course, lines, name="perceptron"):
    path = course.root / "course.toml"
    path.write_text(path.read_text().partition("\n[assignments.")[0] + f"\n[assignments.{name}]\n{lines}\n")
    return Course.open(course.root)


def choose(course, lines, name="perceptron"):
    build(course := set_choices(course, lines, name), name)
    return course


def graded(course, *notebooks, name="perceptron"):
    opened = open_assignment(course, name)
    with opened.sandboxes(confined=True) as server:
        grader = opened.grader(server)
        return [grader.grade(hand_in(content, f"{name}.ipynb")).result for content in notebooks]


def prose(course, name="perceptron"):
    return "\n".join(cell.text for cell in load_master(course, name).having("text"))


def test_the_notebook_states_the_chosen_totals_and_is_graded_by_them(course):
    course = choose(course, CHOICES)
    master, text = load_master(course, "perceptron"), prose(course)
    assert "**Points:** 20 for 6 exercises, and 6 for 2 written answers." in text
    assert "Solved for you, for no points: `update_bound`. Optional, for no points: `predict`." in text
    assert re.findall(r"\*\*Question \d \((.*?)\)", text) == ["4 points", "2 points"]
    assert re.findall(r"(\d) points?(?::| for )", master.having("written")[0].solution)[:2] == ["2", "2"]
    given = master.given_exercises["update_bound"]
    assert "return" in given.text and "SOLUTION" not in given.text
    assert given.released["metadata"]["nbgrader"]["locked"]
    (result,) = graded(course, fill_in(master, model_answers(master)))
    assert (result.points, result.max_points, result.repairs) == (20, 20, ())
    assert {e.name: e.points for e in result.exercises}.items() >= {("pocket", 9), ("predict", 0)}
    assert not any(t.breach for t in open_assignment(course, "perceptron").audit(0, "predict", True))


def test_giving_an_exercise_costs_an_earlier_notebook_nothing_else(course):
    flipped = "def margins(Xh, y, w):\n    return -y * (Xh @ w)"
    wider = "def margins(Xh, y, w, scale=1):\n    return y * (Xh @ w) / scale"
    relies = "def update_bound(Xh, y, u):\n    gamma = margins(Xh, y, u, np.linalg.norm(u)).min()\n"
    relies += "    return (np.linalg.norm(Xh, axis=1).max() / gamma) ** 2"
    typed = notebook()
    at = next(n for n, cell in enumerate(typed["cells"]) if cell["id"] == QUESTION)
    typed["cells"][at - 1]["source"].append("\nIt is only an upper limit.")
    earlier = [notebook(margins=flipped), notebook(margins=wider, update_bound=relies), typed]
    earlier.append(notebook(margins="def margins(Xh, y, w):\n    pass"))
    course = choose(course, f'given = ["margins"]\npoints.{QUESTION} = 3')
    results = graded(course, *earlier)
    assert [(result.points, result.max_points) for result in results] == [(19, 19)] * 4
    assert [result.written[QUESTION] for result in results] == ["", "", "It is only an upper limit.", ""]


def test_a_broken_helper_behind_a_given_exercise_still_costs_once(course):
    course = choose(course, 'given = ["error_rate"]')
    master = load_master(course, "perceptron")
    wrong = "def predict(Xh, w):\n    return np.where(Xh @ w >= 0, -1, 1)"
    (result,) = graded(course, fill_in(master, model_answers(master) | {"predict": wrong}))
    assert [e.name for e in result.exercises if e.status != "passed"] == ["predict"]


@pytest.fixture
def marked(course):
    course = choose(course, "")
    submit(course, "ana", notebook(pocket=variant("returns_last"), **{QUESTION: "An upper limit."}))
    grade_now(course, "perceptron")
    mark(course, 1.5, "Say why.", "ana", QUESTION, extra=0.25)
    mark(course, 1, student="ana", cell="update_bound")
    mark(course, None, "Too slow.", "ana", "update_bound-answer")
    return course


def stored(course):
    comments = query(course, "SELECT id, manual_comment FROM comment ORDER BY id")
    return grades(course, MARKS), comments, read_rows(export(course, "perceptron").paths[0])


@pytest.mark.parametrize("regraded", [False, True])
def test_undoing_the_choices_brings_back_every_grade_mark_and_comment(marked, regraded):
    before = stored(marked)
    for worth in (4, 0):
        course = choose(marked, f'given = ["update_bound"]\npoints = {{ pocket = 9, {QUESTION} = {worth} }}')
        if regraded:
            grade_now(course, "perceptron")
        now = grades(course, MARKS)
        assert now["ana", QUESTION][1] == (1.5 if worth else None) and ("ana", "update_bound") not in now
        assert now["ana", QUESTION][3] or not worth
        assert "update_bound" not in page_text(write_pages(course, "perceptron")["ana"].read_text()).split(
            "\n"
        )
        write_report(course, "perceptron")
    course = choose(marked, "")
    assert bool(grade_now(course, "perceptron").changes) == regraded
    assert stored(course) == before


def test_a_mark_that_comes_back_to_a_changed_answer_needs_another_look(marked):
    course = choose(marked, f'given = ["update_bound"]\npoints.{QUESTION} = 4')
    other = "def update_bound(Xh, y, u):\n    return 7"
    submit(course, "ana", notebook(update_bound=other, **{QUESTION: "Something else."}))
    grade_now(course, "perceptron")
    grade_now(course := choose(course, ""), "perceptron")
    now = grades(course, "manual_score, needs_manual_grade")
    assert (now["ana", QUESTION], now["ana", "update_bound"]) == ((1.5, 1), (1, 1))


def test_each_member_of_a_team_gets_their_own_mark_back(course, cli, term):
    (course.root / "roster.csv").write_text(teams.ROSTER)
    cli("roster", "roster.csv")
    term.collect(
        {teams.TEAM_A: teams.right(words="Ours.")}, teams.sheet_of({"ana": "Team A", "bia": "Team A"})
    )
    term.grade()
    mark(course, 2, "To both.", "ana", "pocket")
    mark(course, None, "", "bia", "pocket", extra=0)
    before = grades(course, MARKS)
    choose(course, 'given = ["pocket"]')
    assert grades(choose(course, ""), MARKS) == before and before["ana", "pocket"] != before["bia", "pocket"]


def test_a_dry_run_shows_the_effect_once_the_choices_are_built(marked, cli):
    with pytest.raises(LinlabError, match=r"course\.toml, has changed.*linlab build perceptron"):
        grade_now(set_choices(marked, 'given = ["update_bound"]'), "perceptron", dry_run=True)
    cli("build")
    said = cli("grade", "perceptron", "--dry-run")
    assert re.search(r"ana .* -2\b", said) and "now out of 18. They were out of 20." in said


def test_the_choices_may_leave_only_written_answers(course):
    names = list(load_master(course, "perceptron").exercises)
    course = choose(course, f"given = {json.dumps(names)}")
    assert "**Points:** 4 for 2 written answers." in prose(course)
    (result,) = graded(course, fill_in(load_master(course, "perceptron"), {QUESTION: "A limit."}))
    assert (result.status, result.max_points, result.written[QUESTION]) == ("graded", 0, "A limit.")


def test_a_master_with_its_totals_spelt_out_gets_the_computed_ones(old):
    assert "20 for eight functions" in prose(old)
    assert "**Points:** 18 for 7 exercises, and 4 for 2" in prose(choose(old, 'Given = "Update_Bound"'))


@pytest.mark.parametrize(
    ("name", "lines", "cause"),
    [
        ("perceptron", 'given = ["poket"]', "perceptron.given: there is no 'poket'. Choose from: add_int"),
        ("perceptron", "points = { poket = 1 }", "perceptron.points: there is no 'poket'"),
        ("perceptron", f'given = ["{QUESTION}"]', "is a written question"),
        ("perceptron", "points = { pocket = -1 }", r"course.toml:\d+: .*pocket: .*greater than or equal"),
        ("perceptron", 'given = ["pocket"]\npoints = { pocket = 2 }', "pocket is given, so it earns no"),
        ("perceptron", "points = { pocket = 1e9 }", "pocket can be worth 10000 points at most"),
        ("ps", "points = { test = 3 }", "plain nbgrader assignment"),
        ("percepton", "given = []", "assignments.percepton: there is no such assignment"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused_and_changes_nothing(old, name, lines, cause):
    before = read_tree(old.root / "assignments")
    with pytest.raises(LinlabError, match=cause):
        choose(old, lines, name)
    assert read_tree(old.root / "assignments") == before


def test_a_given_solution_may_not_answer_another_exercise(tmp_path):
    course = create_course(tmp_path / "course", ["least_squares"], seed="tests")
    with pytest.raises(LinlabError, match="qr_solve would hand out the answer to normal_equations"):
        choose(course, 'given = ["qr_solve"]', "least_squares")
    with pytest.raises(LinlabError, match="min_norm_solve would hand out the answer to normal_equations"):
        choose(course, 'given = ["min_norm_solve"]', "least_squares")
    course = choose(course, 'given = ["qr_solve"]\npoints.normal_equations = 0', "least_squares")
    assert load_master(course, "least_squares").max_points == 14


def test_a_given_solution_may_not_spell_out_another():
    margins = 'def margins(X, y, w):\n    """One for each row."""\n    return y * (X @ w)'
    assert _contains("def worst(X, y, w):\n    return (y*(X@w)).min()", margins)
    assert not _contains("def worst(X, y, w):\n    return margins(X, y, w).min()", margins)


def test_the_quiz_keeps_the_questions_on_the_chosen_lessons(cli, tmp_path):
    assert "3 assignments" in cli("init", tmp_path / "few", "--only", "GLM, perceptron,quiz")
    course, topics = Course.open(tmp_path / "few"), ("perceptron", "glm")
    assert course.assignments() == [*topics, "quiz"]
    kept = [q for q in load_questions(CHECKOUT, "quiz") if q.topic in topics]
    assert load_questions(course, "quiz") == kept
    assert f"**Points:** {len(kept)} for {len(kept)} questions." in prose(course, "quiz")

    earlier = fill_in(master := load_master(course, "quiz"), model_answers(master))
    a, b, c = (question.id for question in kept[:3])
    course = choose(course, f'given = ["{a}"]\npoints = {{ {b} = 5, {c} = 0 }}', "quiz")
    assert f"### {b} (5 points)" in prose(course, "quiz") and f"{c} (0 points, opt" in prose(course, "quiz")
    (result,) = graded(course, earlier, name="quiz")
    assert result.points == result.max_points == len(kept) + 2
    assert not any(trial.breach for trial in open_assignment(course, "quiz").audit(0, c, True))


def test_an_unknown_name_makes_no_course(tmp_path):
    with pytest.raises(LinlabError, match=r"no assignment 'pocket'\. Choose from: perceptron"):
        create_course(tmp_path / "course", ["perceptron", "pocket"])
    assert not (tmp_path / "course").exists()
