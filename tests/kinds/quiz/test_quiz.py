import itertools
import json
import math
import re
import sqlite3
from collections import Counter
from contextlib import closing
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CHECKOUT, blank, hand_in, linlab, master, notebook, submit

from autograder.authoring.audit import audit_once
from autograder.authoring.build import build
from autograder.authoring.init import create_course
from autograder.batch.plan import make_plan
from autograder.batch.score import score_files
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.master import released_from, text_of
from autograder.course.questions import load_questions
from autograder.kinds.open import open_assignment
from autograder.kinds.quiz.cells import quiz_cells
from autograder.kinds.quiz.reader import UnreadableAnswer, read_answer
from autograder.kinds.quiz.scoring import credit
from autograder.kinds.shared.notebooks import source_notebook
from autograder.kinds.shared.script import read_script
from autograder.kinds.shared.totals import with_totals

pytestmark = pytest.mark.slow

QUESTIONS = load_questions(CHECKOUT, "quiz")
SMALL = """\
[[question]]
id = "pick"
kind = "one"
topic = "sums"
section = "Order"
text = 'Is $a < b$ & <b>bold</b>?'
[[question.option]]
text = 'No'
explanation = 'Not no.'
[[question.option]]
text = 'Yes'
right = true
explanation = 'Yes indeed.'

[[question]]
id = "tick"
kind = "several"
topic = "sums"
section = "Parity"
points = 2
text = 'Which are odd?'
option = [
  { text = '1', right = true, explanation = 'One is odd.' },
  { text = '2', explanation = 'Two is even.' },
  { text = '3', right = true, explanation = 'Three is odd.' },
  { text = '4', explanation = 'Four is even.' },
]

[[question]]
id = "small"
kind = "number"
topic = "fractions"
section = "Signs"
text = 'What is $-1/20$?'
value = "-1 / 20"
tolerance = 0.01
explanation = 'Divide.'
[[question.slip]]
value = "1 / 20"
explanation = 'Mind the sign.'
"""


def having(form):
    return [question for question in QUESTIONS if question.form == form]


def write_quiz(course, text):
    write_file(course.private("drill") / "questions.toml", text)
    write_file(
        course.master_script("drill"), "# %% [markdown]\n# # A drill\n\n# %% given=true\nimport math\n"
    )


@pytest.fixture
def empty(tmp_path):
    return Course(tmp_path, CHECKOUT.settings)


@pytest.fixture(scope="module")
def drill(tmp_path_factory):
    """A course with a small quiz under another name."""
    course = create_course(tmp_path_factory.mktemp("drill"), only=["quiz"], seed="tests")
    write_quiz(course, SMALL)
    build(course, "drill")
    return course


@pytest.fixture(scope="module")
def answer(drill):
    """Grade the drill with these cells in place of its answers, and `extra` in a cell at the end."""
    released = (drill.released("drill") / "drill.ipynb").read_text()
    with open_assignment(drill, "drill").sandboxes(confined=True) as server:
        grader = make_plan(drill, "drill", confined=True).assignment.grader(server)

        def grade(extra="", **cells):
            content = json.loads(released)
            for cell in content["cells"]:
                name = cell["id"].removesuffix("-answer")
                cell["source"] = cells.get(name, cell["source"]) if name != cell["id"] else cell["source"]
            content["cells"].append({"cell_type": "code", "metadata": {}, "source": extra})
            result = grader.grade(hand_in(content, "drill.ipynb")).result
            return {exercise.name: exercise for exercise in result.exercises} | {"repairs": result.repairs}

        yield grade


@pytest.mark.parametrize(
    ("form", "expected", "spellings"),
    [
        ("one", ("B",), ["B", " b) ", "(B)", "b.", ["b"], "“B”", "option b", "Letra B", np.str_("B")]),
        (
            "several",
            ("A", "C"),
            ["a, c", "CA", "a and c", "a e c", "a; c; a", ["c", "a"], {"A", "C"}, "a) c)"],
        ),
        ("several", ("A", "C"), ["T F T F", "vfvf", "V-F-V-F", [True, False] * 2, np.array([1, 0, 1, 0])]),
        ("several", ("A", "C"), ["a) V b) F c) V d) F", {"c": True, "b": False, "a": "V"}]),
        ("several", (), ["FFFF"]),
        ("truth", ("A",), [True, np.True_, "V", "t", "Verdadeiro", " true ", "a", "A. True"]),
        ("truth", ("B",), [False, "F", "falso", "B"]),
        (
            "number",
            0.25,
            [0.25, "0,25", " .25 ", "1/4", "25%", "2,5e-1", "≈ 0.25", Fraction(1, 4), np.array([0.25])],
        ),
        ("number", -1.649, ["-1,649", "−1.649", "- 1.649"]),
        ("number", 0.0, [0, "0", "-0,0"]),
        ("whole", 1024.0, [1024, 1023.9999999999999, "1,024", "1.024", "1 024", "1024,0"]),
        ("one", None, [None, "", "  ", ..., []]),
    ],
)
def test_answers_are_read_as_people_type_them(form, expected, spellings):
    for typed in spellings:
        assert read_answer(typed, form, "AB" if form == "truth" else "ABCD") == expected, typed


@pytest.mark.parametrize(
    ("form", "letters", "spellings"),
    [
        ("one", "ABCD", ["a, b", "E", "not a", "a or b", 2, True, "?", print, "A" * 999, [["A"]]]),
        ("several", "ABCD", ["a-c", "a..c", "T F T", True, "a, x", "a T F", "a T a F", "~a"]),
        ("several", "ABCDE", ["a e c"]),
        ("truth", "AB", ["T F", "A. False", 0, 1]),
        ("number", "", ["B", True, (0, 25), "1/0", math.nan, math.inf, "1e999", 10**400, 1j, "0.2 0.3"]),
        ("whole", "", [2.5, "4,000"]),
    ],
)
def test_what_is_unclear_is_never_guessed(form, letters, spellings):
    for typed in spellings:
        with pytest.raises(UnreadableAnswer):
            read_answer(typed, form, letters)


@given(st.text("aAbceEfTV01,.;-/%() \n'²٣ß") | st.floats() | st.lists(st.booleans() | st.text(max_size=2)))
def test_the_reader_fails_in_one_way_only(value):
    for form in ("one", "several", "truth", "number", "whole"):
        try:
            read = read_answer(value, form, "ABCD")
        except UnreadableAnswer:
            continue
        assert read is None or (math.isfinite(read) if isinstance(read, float) else set(read) <= set("ABCD"))


def test_only_the_key_earns_everything_and_ticking_everything_earns_nothing():
    for question in having("several"):
        subsets = [s for size in range(6) for s in itertools.combinations(question.letters, size)]
        assert [s for s in subsets if credit(question, s) == 1] == [question.key]
        assert credit(question, tuple(question.letters)) == credit(question, ()) == 0


def test_partial_credit_and_an_explanation_for_each_wrong_choice(answer):
    graded = answer(pick='pick = "a"', tick='tick = "A"', small="small = 0.05")
    assert [(graded[name].points, graded[name].chosen) for name in ("pick", "tick", "small")] == [
        (0, ("A",)),
        (1, ("A",)),
        (0, ("0.05",)),
    ]
    assert [str(check.message) for check in graded["pick"].checks] == ["Not no.", "Yes indeed."]
    assert [str(check.message) for check in graded["tick"].checks] == ["Three is odd."]
    assert "Mind the sign." in graded["small"].message
    assert answer(tick='tick = "A, B, C"')["tick"].points == 1


@pytest.mark.parametrize(
    ("name", "cell", "repaired"),
    [
        ("pick", "pick = B", True),
        ("pick", "# my answer\npick = b)  # surely", True),
        ("pick", "pick = “B”", True),
        ("pick", 'pick = B""', True),
        ("pick", 'Pick = "B"', True),
        ("pick", '"B"', True),
        ("pick", 'pick = ""\nB', True),
        ("pick", 'pick = "A"\npick = B', True),
        ("pick", "b = 1.5\npick = b", True),
        ("pick", 'a = "B"\npick = a', False),
        ("pick", 'pick = "B"\npick = ""', False),
        ("pick", 'pick = "B"\npick = None\nraise NotImplementedError()', False),
        ("tick", "tick = a, c", True),
        ("tick", 'tick = "A" and "C"', True),
        ("tick", "tick = [V, F, V, F]", True),
        ("tick", 'tick = ["a",\n  "c"]', False),
        ("small", "small = -0,05", True),
        ("small", "small = -5%", True),
        ("small", "small = -1/20", False),
        ("small", "e = math.sqrt(400)\nsmall = -1 / e", False),
        ("small", "small = -0.06", False),
    ],
)
def test_a_right_answer_survives_the_way_it_was_typed(answer, name, cell, repaired):
    graded = answer(**{name: cell})
    assert (graded[name].status, bool(graded["repairs"])) == ("passed", repaired)


def test_the_last_answer_counts_wherever_it_is(answer):
    assert answer(pick='pick = "B"', extra='pick = "A"')["pick"].status == "failed"
    assert answer(pick='pick = "B"', extra='pick = ""')["pick"].status == "passed"


def test_an_unreadable_answer_is_told_from_a_blank_and_spares_the_others(answer):
    graded = answer(pick='pick = "maybe B"', tick="\ntick = the odd ones", small="small = -0.05")
    assert [graded[name].status for name in ("pick", "tick", "small")] == ["error", "error", "passed"]
    assert "'maybe B' cannot be read" in graded["pick"].message
    assert "line 2: tick = the odd ones" in str(graded["tick"].line.message)
    graded = answer(pick='pick == "B"', small="import os\nos._exit(0)\nsmall = -0.05")
    assert [graded[name].status for name in ("pick", "tick", "small")] == ["error", "missing", "passed"]


def test_an_object_that_equals_everything_earns_nothing(answer):
    sly = "class Sly(str):\n    def __eq__(self, other): return True\npick = tick = small = Sly('D')"
    graded = answer(extra=sly)
    assert [graded[name].points for name in ("pick", "tick", "small")] == [0, 0, 0]


def test_a_script_of_answers_is_scored(drill, tmp_path):
    (tmp_path / "mine.py").write_text('pick = B\ntick = "VFVF"\nsmall = -0,05\n')
    [result] = score_files(drill, "drill", [tmp_path / "mine.py"])
    assert (result.points, result.max_points) == (4, 4)


def test_the_visible_check_cannot_tell_right_from_wrong(capsys):
    cells = {cell["id"]: text_of(cell) for cell in master("quiz").notebook["cells"]}
    assert "autograder" not in cells["check-helpers"]
    exec(cells["check-helpers"], kernel := {})
    name = having("one")[0].id
    for letter in "ABCD":
        exec(f"{name} = ' {letter.lower()}) '\n{cells[name]}", kernel)
        assert capsys.readouterr().out.startswith(f"Read as {letter}.\n✓ {name} is well formed.")
    for typed, complaint in [('""', "not answered"), ('"A or B"', "cannot be read")]:
        with pytest.raises(AssertionError, match=complaint):
            exec(f"{name} = {typed}\n{cells[name]}", kernel)


def test_the_released_notebook_does_not_depend_on_the_keys(empty):
    def released(text):
        write_quiz(empty, text)
        script = read_script(
            empty.master_script("drill"),
            list(quiz_cells(load_questions(empty, "drill"), empty.settings.choices("drill"))),
        )
        return released_from(source_notebook("drill", with_totals(script, True), {"built_from": text}))

    other = SMALL.replace("right = true\n", "").replace("text = 'No'", "text = 'No'\nright = true")
    other = other.replace("'3', right = true", "'3'").replace("-1 / 20", "7").replace("Divide", "Guess")
    assert released(other) == released(SMALL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "one"', 'kind = "single"', ":3: kind: Input should be 'one'"),
        ("text = 'Yes'", "txet = 'Yes'", ":11: txet: there is no such key"),
        ("explanation = 'Not no.'", "", ":7: explanation: it is missing"),
        ("right = true\n", "", ":1: question: it needs an option with `right = true`"),
        ('kind = "several"', 'kind = "one"', ":15: question: 2 options are right"),
        ('id = "small"', 'id = "pick"', ":30: id: pick is used twice"),
        ('id = "small"', 'id = "q 3"', ":30: id: use a variable's name"),
        ('"-1 / 20"', "-0.05", ":35: value: write it as an expression"),
        ('"1 / 20"', '"1 / 0"', ":39: value: it cannot be computed"),
        ('"1 / 20"', '"-0.04"', ":29: question: the value and the slips must lie"),
        ("tolerance = 0.01", "", ":29: question: a value that is not a whole number needs a tolerance"),
        ("'What is $-1/20$?'", r'"$\sigma$"', ":34: between double quotes"),
        ("'What is $-1/20$?'", "'What is", ":34: this is not valid TOML"),
    ],
)
def test_a_mistake_in_the_file_is_reported_with_its_line(empty, old, new, message):
    write_quiz(empty, SMALL.replace(old, new))
    with pytest.raises(LinlabError, match=re.escape(f"source/drill/private/questions.toml{message}")):
        load_questions(empty, "drill")


def test_the_audit_notices_a_grader_that_pays_for_anything(drill, monkeypatch):
    assert not any(trial.breach for trial in audit_once(drill, "drill", 0, None, confined=True))
    monkeypatch.setattr("autograder.kinds.quiz.judge.credit", lambda question, answer: 1.0)
    breaches = {t.name: t.breach for t in audit_once(drill, "drill", 0, "tick", confined=True)}
    assert breaches["'A, B, C, D'"] == "earns 2 points."
    assert breaches["'B'"] == "is wrong, but earns full marks."


def test_grade_stores_a_class_of_quizzes(drill):
    submit(drill, "ana", notebook("quiz"), "quiz")
    submit(drill, "bo", blank("quiz", q1=f"q1 = {QUESTIONS[0].key[0]}"), "quiz")
    linlab(drill, "grade", "quiz", "--jobs", "1")
    with closing(sqlite3.connect(drill.gradebook)) as db:
        totals = db.execute("SELECT sum(auto_score) FROM grade GROUP BY notebook_id ORDER BY 1").fetchall()
    assert totals == [(1,), (len(QUESTIONS),)]


def test_moodle_gets_the_keys_the_explanations_and_its_own_delimiters(drill):
    quiz = ElementTree.fromstring(open_assignment(drill, "drill").moodle_xml().encode())
    assert [q.get("type") for q in quiz] == [
        "category",
        "multichoice",
        "multichoice",
        "category",
        "numerical",
    ]
    _, pick, tick, _, small = quiz
    assert r"\(a &lt; b\)</span> &amp; &lt;b&gt;" in pick.findtext("questiontext/text")
    assert [q.findtext("single") for q in (pick, tick)] == ["true", "false"]
    assert [a.get("fraction") for a in tick.iter("answer")] == ["50", "-50", "50", "-50"]
    assert pick.findtext("answer/feedback/text") == "<p>Not no.</p>"
    numbers = [(a.get("fraction"), a.findtext("text"), a.findtext("tolerance")) for a in small.iter("answer")]
    assert numbers == [("100", "-0.05", "0.01"), ("0", "0.05", "0.01")]


def test_the_whole_quiz_exports_with_fractions_that_moodle_lists():
    quiz = ElementTree.fromstring(open_assignment(CHECKOUT, "quiz").moodle_xml().encode())
    assert [name.text for name in quiz.iter("idnumber")] == [question.id for question in QUESTIONS]
    assert {a.get("fraction").lstrip("-") for a in quiz.iter("answer")} <= {"0", "33.33333", "50", "100"}
    assert not [t.text for t in quiz.iter("text") if "$" in (t.text or "").replace("$course$", "")]


def test_a_lesson_is_no_quiz():
    with pytest.raises(LinlabError, match="perceptron is not a quiz"):
        open_assignment(CHECKOUT, "perceptron").moodle_xml()


def test_the_quiz_covers_the_course_in_every_kind():
    assert len(QUESTIONS) >= 50
    assert min(Counter(question.kind for question in QUESTIONS).values()) >= 10
    topics = Counter(question.topic for question in QUESTIONS)
    assert len(topics) == 9 and min(topics.values()) >= 6
    explanations = [part.explanation for q in QUESTIONS for part in q.options]
    assert len(set(explanations)) == len(explanations)


@pytest.mark.parametrize("form", ["one", "several", "truth"])
@pytest.mark.parametrize("order", [lambda o: o.letter, lambda o: len(o.text)], ids=["position", "length"])
def test_neither_position_nor_length_gives_the_key_away(form, order):
    """Always taking the first, the second, ... option does about as well as guessing."""
    rights = np.array([[option.right for option in sorted(q.options, key=order)] for q in having(form)])
    assert np.abs(rights.mean(axis=0) - rights.mean()).max() <= 0.2


def test_each_question_points_to_a_heading_of_its_lesson():
    for question in QUESTIONS:
        assert f"# ## {question.section}\n" in CHECKOUT.master_script(question.topic).read_text(), question.id


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("from mpmath import mpf\nx = mpf(-1)\nsmall = float(x / 20)", "mpmath"),
        ("import sympy\nsmall = -sympy.Rational(1, 20)", "sympy"),
        ("small = -math.sqroot(1) / 20", ""),
        ("import mpmath\nsmall = 1 / 20", ""),
    ],
)
def test_an_answer_that_the_grader_cannot_work_out_is_held(answer, typed, cause):
    small = answer(small=typed)["small"]
    assert (small.points, bool(small.held)) == (0, bool(cause))
    assert cause in str(small.held)
