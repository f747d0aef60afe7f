"""Whole terms with teams and sections. Each ends in uploads that credit exactly the right people."""

import json

import nbformat
import pytest
from samples import configure, enrol, mark, read_rows
from teams import (
    GRADEBOOK,
    HANDED_IN,
    PAIRS,
    ROSTER,
    TEAM_A,
    TEAM_B,
    canvas_upload,
    folder_of,
    groups,
    numbers_in,
    right,
    scores,
    sheet_of,
    unzipped,
    wrong,
)

from autograder.core.errors import LinlabError
from autograder.core.files import write_file

pytestmark = pytest.mark.slow
WEDNESDAY = {HANDED_IN: "Wednesday, 11 March 2026, 8:00 PM"}
SECTIONS = (
    "id;nome;Turma\nana;Ana Luz;Diurno\nbia;Bia Melo;Diurno\ncaio;Caio Reis;Noturno\ndavi;Davi Sato;Noturno\n"
)


def test_moodle_teams_whose_numbers_are_other_students(course, cli, term):
    configure(course, extensions='davi = "2026-03-12"')
    enrol(course, ROSTER)
    files = {TEAM_A: right(words="A's words."), TEAM_B: wrong(words="B's words.")}
    assert "4 students are in 2 teams" in term.collect(files, sheet_of(PAIRS, caio=WEDNESDAY, davi=WEDNESDAY))
    assert [change.student for change in term.grade().changes] == ["ana, bia", "caio, davi"]
    mark(course, 2, "Well argued.", "bia")
    assert term.upload() == {8: "22.00", 9: "22.00"} and "not final, and left out: caio, davi" in term.said
    mark(course, 1, student="caio")
    assert term.upload() == {8: "22.00", 9: "22.00", 7: "16.00", 10: "16.00"}
    assert "on time for the extended deadline" in term.rows()["caio"]["lateness"]

    mark(course, 0.5, "Ana wrote none of it.", "ana", extra=0)
    assert term.upload() == {8: "20.50", 9: "22.00", 7: "16.00", 10: "16.00"}
    assert "2 differing from their team" in cli("status", "perceptron")
    assert "send their pages" not in cli("feedback", "perceptron")
    pages = numbers_in(course.outbox / "perceptron-feedback-moodle.zip")
    assert {number for number, page in pages.items() if "A's words." in page} == {8, 9}
    assert {number for number, page in pages.items() if "B's words." in page} == {7, 10}
    assert (
        "In a team with Ana Luz" in pages[9] and "Well argued." in pages[9] and "none of it" not in pages[9]
    )
    cli("report", "perceptron")
    report = (course.outbox / "perceptron-report.html").read_text()
    assert "2 graded · 2 teams among them" in report and "not handed in" not in report


def test_canvas_teams(course, cli, term):
    enrol(course, GRADEBOOK)
    files = {"group_1_612_9001_x.ipynb": right(words="Ours."), "group_2_LATE_613_9002_x.ipynb": wrong()}
    assert "group_1, group_2. Name the members with --groups" in term.collect(files)
    term.grade()
    mark(course, 2, "Well argued.", "bia")
    teams = {"ana": "Group 1", "bia": "Group 1", "caio": "Group 2", "davi": "Group 2"}
    assert "--groups" not in term.collect(files, None, *groups(course, teams))
    assert term.grade().changes == []
    cli("export", "perceptron", "--format", "canvas")
    assert canvas_upload(course) == {"611": "22", "612": "22", "613": "15", "614": "15"}

    mark(course, 0, "Only for Ana.", "ana", extra=0)
    assert "grades differ: Group 1 (ana 20, bia 22)" in cli("export", "perceptron", "--format", "canvas")
    assert canvas_upload(course) == {"613": "15", "614": "15"}
    assert "send their pages: ana." in cli("feedback", "perceptron")
    sent = unzipped(course.outbox / "perceptron-feedback-canvas.zip")
    assert list(sent) == ["student_612_9001_feedback.ipynb", "student_613_9002_feedback.ipynb"]
    first = sent["student_612_9001_feedback.ipynb"]
    nbformat.validate(json.loads(first))
    assert "Well argued." in first and "Only for Ana." not in first


def test_one_excused_member_keeps_a_canvas_team_out_of_the_upload(course, cli, term):
    enrol(course, GRADEBOOK.replace("davi,A,", "davi,A,EX"))
    term.collect(
        {"teama_611_9001_x.ipynb": right(), "teamb_613_9002_x.ipynb": right()}, None, *groups(course, PAIRS)
    )
    term.grade()
    assert "Team B (caio 20, davi none)" in cli("export", "perceptron", "--format", "canvas")
    assert list(canvas_upload(course)) == ["611", "612"]


def set_dates(course, evening):
    write_file(
        course.root / "course.toml",
        'seed = "tests"\ntime_zone = "UTC"\n[due]\nperceptron = "2026-03-10"\n[late]\npercent_per_day = 10\n'
        f'[sections.Noturno.due]\nperceptron = "{evening}"\n',
    )


def uploads(course, cli):
    cli("export", "perceptron", "--format", "moodle")
    return {
        path.name: {int(row["Identifier"].split()[1]): row["Grade"] for row in read_rows(path)}
        for path in course.outbox.glob("*moodle.csv")
    }


@pytest.mark.parametrize("first", [100, 1], ids=["on one site", "on two sites that share numbers"])
def test_two_moodle_sections_with_different_deadlines(course, cli, term, first):
    set_dates(course, "2999-01-01")
    enrol(course, SECTIONS)
    day = sheet_of({"ana": "", "bia": ""}, bia=WEDNESDAY)
    term.collect({folder_of("ana"): wrong(), folder_of("bia"): right()}, day)
    term.grade()
    assert uploads(course, cli) == {"perceptron-moodle.csv": {8: "15.00", 9: "18.00"}}
    with pytest.raises(LinlabError, match="the last deadline is 2999-01-01"):
        cli("feedback", "perceptron")

    set_dates(course, "2026-03-12")
    evening = sheet_of({"caio": "", "davi": ""}, first, caio=WEDNESDAY, davi={HANDED_IN: "2026-03-13 08:00"})
    term.collect({folder_of("caio", first): right(), folder_of("davi", first): wrong()}, evening)
    term.grade()
    assert uploads(course, cli) == {
        "perceptron-Diurno-moodle.csv": {8: "15.00", 9: "18.00"},
        "perceptron-Noturno-moodle.csv": {7 + first: "20.00", 10 + first: "13.50"},
    }
    said = cli("status", "perceptron", "--section", "noturno")
    assert "2 graded, 1 late" in said and "davi" in said and "bia" not in said
    cli("report", "perceptron", "--section", "Noturno")
    assert "2 graded" in (course.outbox / "perceptron-Noturno-report.html").read_text()
    with pytest.raises(LinlabError, match="Choose from: Diurno, Noturno"):
        cli("status", "--section", "Tarde")

    assert enrol(course, "id,Section\nbia,Noturno\n").updated == {"bia": "section: Diurno -> Noturno"}
    moved = {"Status": "No submission", HANDED_IN: "-"}
    evening = sheet_of(
        {"caio": "", "davi": "", "bia": ""},
        first,
        caio=WEDNESDAY,
        davi={HANDED_IN: "2026-03-13 08:00"},
        bia=moved,
    )
    term.collect({folder_of("caio", first): right()}, evening)
    assert uploads(course, cli) == {
        "perceptron-Diurno-moodle.csv": {8: "15.00"},
        "perceptron-Noturno-moodle.csv": {7 + first: "20.00", 10 + first: "13.50", 9 + first: "20.00"},
    }
    cli("feedback", "perceptron")
    zips = {path.name: numbers_in(path) for path in course.outbox.glob("*.zip")}
    assert {name: sorted(pages) for name, pages in zips.items()} == {
        "perceptron-Diurno-feedback-moodle.zip": [8],
        "perceptron-Noturno-feedback-moodle.zip": [7 + first, 9 + first, 10 + first],
    }
    assert "Caio Reis" in zips["perceptron-Noturno-feedback-moodle.zip"][7 + first]


def test_two_sections_may_both_have_a_team_a_and_no_roster(course, cli, term):
    configure(course)
    sections = [({"ana": "Team A", "bia": "Team A"}, 0), ({"caio": "Team A", "davi": "Team A"}, 100)]
    day, evening = (
        sheet_of(own, first, **{s: {"Email address": f"{s}@example.edu"} for s in own})
        for own, first in sections
    )
    term.collect({TEAM_A: right("ana")}, day)
    with pytest.raises(LinlabError, match="Nobody who signed"):
        term.collect({TEAM_A: right("ana")}, evening)
    term.collect({"Team A_31_assignsubmission_file/a.ipynb": wrong()}, evening)
    term.grade()
    assert scores(term) == {"ana": "20", "bia": "20", "caio": "15", "davi": "15"}
    assert uploads(course, cli) == {
        "perceptron-from-participant-8-moodle.csv": {8: "20.00", 9: "20.00"},
        "perceptron-from-participant-107-moodle.csv": {107: "15.00", 110: "15.00"},
    }


def test_an_extension_outranks_a_sections_date_and_a_date_that_reaches_nobody_is_named(course, cli, term):
    set_dates(course, "2026-03-20")
    with (course.root / "course.toml").open("a") as file:
        file.write(
            '[sections.Tarde.due]\nperceptron = "2026-03-11"\n[extensions.perceptron]\ncaio = "2026-03-12"\n'
        )
    enrol(course, SECTIONS.replace("Melo;Diurno", "Melo;").replace("Luz;Diurno", "Luz;Diurno and Noturno"))
    term.collect(
        {f"{s}.ipynb": right() for s in PAIRS},
        "id,handed_in\n" + "".join(f"{s},2026-03-13 10:00\n" for s in PAIRS),
    )
    term.grade()
    assert scores(term) == {"ana": "20", "bia": "14", "caio": "18", "davi": "20"}
    said = cli("status", "perceptron")
    assert "the section tarde a date" in said and "these are in none: bia." in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            '[sections.A.due]\nperceptorn = "2026-03-10"',
            "sections.a.due.perceptorn: there is no such assignment",
        ),
        ('[sections.A]\ndue = "2026-03-10"', r"under a line such as \[sections.A.due\]"),
        ('[sections.A.due]\nperceptron = "10/03/2026"', "ISO form"),
    ],
)
def test_a_sections_settings_are_checked(course, cli, text, cause):
    write_file(course.root / "course.toml", f'seed = "tests"\ntime_zone = "UTC"\n{text}\n')
    with pytest.raises(LinlabError, match=cause):
        cli("status")
