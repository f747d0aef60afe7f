"""What goes back to Moodle and Canvas, and to whom."""

import shutil

import pytest
from samples import (
    BIA,
    BIA_IN_MOODLE,
    NOE,
    RUI,
    RUI_IN_MOODLE,
    WRITTEN,
    configure,
    enrol,
    enrolled,
    mark,
    read_rows,
    snapshot,
    submitted,
    work,
    worksheet,
)
from support import CHECKOUT, submit, variant

from autograder.authoring.build import build
from autograder.core.errors import LinlabError
from autograder.core.files import write_file

pytestmark = pytest.mark.slow

BOTH = {f"{BIA_IN_MOODLE}/a.ipynb": work(), f"{RUI_IN_MOODLE}/a.ipynb": work()}
LATE = {"Last modified (submission)": "Thursday, 12 March 2026, 8:00 PM"}
CANVAS = f"""Student,ID,SIS User ID,SIS Login ID,Section,Perceptron (77),Quiz (78)
    Points Possible,,,,,"1,200.00",10
"Assunção Luz, Bia",611,{BIA},bia,A,,3
"Prado, Jr., Rui",612,{RUI},rui,A,EX,
"D'Ângelo, Noé",613,{NOE},noe,A,7.50,
"""


def pair(bia=None, rui=None, **everyone):
    return worksheet((71, "Bia Assunção Luz", bia or {}), (72, "Rui Prado, Jr.", rui or {}), **everyone)


@pytest.fixture(autouse=True)
def enrolled_class(course):
    configure(course)
    enrol(course)


@pytest.mark.parametrize(
    "granted",
    [
        "Extension granted until: Friday, 13 March 2026, 11:59 PM",
        "2 hours late - Prorrogação concedida até: sexta-feira, 13 mar. 2026, 23:59 - ",
        "Plazo ampliado hasta: viernes, 13 de marzo de 2026, 23:59",
    ],
)
def test_extensions_and_overrides_granted_in_moodle_count(term, granted):
    bia = {"Status": f"Submitted for grading - {granted}", "Due date": "Tuesday, 10 March 2026, 11:59 PM"}
    term.collect(BOTH, pair(bia, {"Due date": "Friday, 13 March 2026, 11:59 PM"}, **LATE))
    term.grade()
    assert term.upload() == {71: "8.33", 72: "8.33"}
    assert "on time for the extended deadline of 2026-03-13" in term.rows()[BIA]["lateness"]


def test_the_later_of_the_two_deadlines_counts_and_an_old_worksheet_does_not_undo_it(course, term):
    configure(course, extensions=f'{RUI} = "2026-03-11"')
    term.collect(BOTH, pair({"Due date": "2026-03-13 23:59"}, {"Due date": "2026-03-01 23:59"}, **LATE))
    term.grade()
    assert [row["penalty"] for row in term.rows().values()] == ["0", "2", ""]
    assert "is older than" in term.collect({f"{BIA_IN_MOODLE}/a.ipynb": work("draft")}, pair())
    assert term.rows()[BIA]["penalty"] == "0"


@pytest.mark.parametrize("name", ["Noé D'Ângelo", "Somebody New"])
def test_feedback_waits_for_an_extension_in_moodle(cli, term, name):
    waiting = {
        "Status": "No submission - Extension granted until: 1 May 2999, 1:00 PM",
        "Last modified (submission)": "-",
    }
    term.collect(BOTH, worksheet((71, "Bia Assunção Luz", {}), (73, name, waiting)))
    term.grade()
    with pytest.raises(LinlabError, match="2999-05-01 13:00"):
        cli("feedback", "perceptron")


def test_moodle_gets_only_the_rows_and_columns_that_we_set(course, term):
    old = {
        "Grade": "7.00",
        "Feedback comments": "Old words.",
        "Last modified (grade)": "Monday, 9 March 2026, 1:00 PM",
    }
    term.collect({f"{BIA_IN_MOODLE}/a.ipynb": work()}, pair(**old))
    term.grade()
    term.upload()
    assert read_rows(course.outbox / "perceptron-moodle.csv") == [
        {
            "Identifier": "Participant 71",
            "Grade": "8.33",
            "Last modified (grade)": old["Last modified (grade)"],
        }
    ]


def test_what_is_not_final_is_left_out_and_listed(course, term):
    term.collect(BOTH | {f"{BIA_IN_MOODLE}/a.ipynb": work(**{WRITTEN: "Because."})}, pair())
    with pytest.raises(LinlabError, match="no final grade"):
        term.upload()
    term.grade()
    assert list(term.upload()) == [72] and f"not final, and left out: {BIA}." in term.said
    assert list(term.upload("--provisional")) == [71, 72]
    mark(course, 1)
    assert list(term.upload()) == [71, 72]
    write_file(course.private("perceptron") / "note.txt", "The rules have changed.")
    with pytest.raises(LinlabError, match=f"left out: {BIA}, {RUI}"):
        term.upload()


def test_a_locked_grade_is_listed(term):
    term.collect(BOTH, pair({"Grade can be changed": "No"}, {"Grade can be changed": "Yes"}))
    term.grade()
    assert list(term.upload()) == [72] and f"locked their grades: {BIA}" in term.said


def test_canvas_gets_no_blank_and_keeps_its_excusals(course, cli, term):
    for part in ("source", "assignments", "solutions"):
        shutil.copytree(CHECKOUT.root / part / "quiz", course.root / part / "quiz")
    build(course, "quiz")
    enrol(course, CANVAS)
    term.collect({"assunçãoluzbia_611_9001_a.ipynb": work(), "pradojrrui_612_9002_a.ipynb": work()})
    term.grade()
    submit(course, RUI, (course.solved("quiz") / "quiz.ipynb").read_bytes(), "quiz")
    cli("grade", "quiz", "--jobs", 1)
    assert f"Canvas excuses them from perceptron: {RUI}" in cli(
        "export", "--format", "canvas", "--provisional"
    )
    files = {path.name: read_rows(path)[1:] for path in course.outbox.glob("*.csv")}
    assert {name: [(row["ID"], *list(row.values())[5:]) for row in rows] for name, rows in files.items()} == {
        "perceptron-canvas.csv": [("611", "1000")],
        "quiz-canvas.csv": [("612", "10")],
    }


def test_a_teams_number_is_never_taken_for_a_participants(course, cli, term):
    teams = {"Team A_72_assignsubmission_file/a.ipynb": work(student_id=BIA)}
    assert "Not placed" in term.collect(teams)
    assert "the number 72 is Rui Prado, Jr.'s" in term.collect(teams, pair())
    assert course.students_who_submitted("perceptron") == []
    term.collect(teams, pair({"Group": "Team A"}, {"Group": "Team B"}))
    term.grade()
    assert list(term.upload()) == [71]


@pytest.mark.parametrize(
    "file", ["Untitled.ipynb", "mareva_614_9004_a.ipynb", "Eva Mar_74_assignsubmission_file/a.ipynb"]
)
def test_a_second_assign_moves_the_work_with_its_marks(course, cli, term, file):
    files = {file: work(**{WRITTEN: "Eva's own words."}), "assunçãoluzbia_611_9001_a.ipynb": work()}
    files = files if "614" in file else {file: files[file]}
    term.collect(files, None, "--assign", f"{file}={RUI}")
    term.grade()
    mark(course, 1, "Good.", RUI)
    cli("feedback", "perceptron")
    term.collect(files, None, "--assign", f"{file}={NOE}")
    term.grade()
    rows = term.rows()
    assert [(rows[s]["status"], rows[s]["score"], rows[s]["held"]) for s in (RUI, NOE)] == [
        ("missing", "", ""),
        ("graded", "21", ""),
    ]
    assert not course.feedback(RUI, "perceptron").exists() and enrolled(course)[RUI].lms_user_id is None
    before = snapshot(course)
    term.collect(files, None, "--assign", f"{file}={NOE}")
    assert snapshot(course) == before


@pytest.mark.parametrize("together", [False, True], ids=["in another download", "in the same download"])
def test_what_a_wrong_assign_displaced_counts_again(course, cli, term, together):
    own = {f"{RUI}.ipynb": work(pocket=variant("returns_last"), **{WRITTEN: "Rui's own words."})}
    stray = {"Untitled.ipynb": work(**{WRITTEN: "Noé's own words."})} | (own if together else {})
    term.collect(own)
    term.grade()
    mark(course, 1, student=RUI)
    before = term.rows()[RUI]
    for student in (RUI, NOE):
        term.collect(stray, None, "--assign", f"Untitled.ipynb={student}")
        term.grade()
    assert term.rows()[RUI] == before and term.rows()[NOE]["score"] == "20"
    assert submitted(course, RUI) == {"perceptron.ipynb": own[f"{RUI}.ipynb"]}
    assert "changed since marked" not in cli("status", "perceptron")
