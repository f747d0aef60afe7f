"""Whose a file is, where a download has teams, attempts or no names."""

import random
from dataclasses import replace

import pytest
from batch.classes import grade_warm, grades
from samples import configure, enrol, enrolled, mark, read_rows, save, snapshot, submitted, work
from support import as_bytes, copy_course
from teams import (
    GRADEBOOK,
    HANDED_IN,
    NAMES,
    PAIRS,
    ROSTER,
    TEAM_A,
    TEAM_B,
    canvas_upload,
    folder_of,
    groups,
    held,
    right,
    scores,
    sheet_of,
    wrong,
)

from autograder.core.errors import LinlabError
from autograder.core.files import read_tree
from autograder.exports.export import export
from autograder.inbox.collect import collect_download
from autograder.inbox.download import Entry
from autograder.inbox.groups import read_groups
from autograder.inbox.signature import read_identity, signers
from autograder.roster.directory import Directory

pytestmark = pytest.mark.slow
BOTH_TEAMS = {"ana": "20", "bia": "20", "caio": "15", "davi": "15"}


@pytest.fixture
def enrolled_class(course):
    configure(course)
    enrol(course, ROSTER)


@pytest.mark.parametrize(
    ("names", "files"),
    [
        (
            ("Team A", "Team B"),
            ["Team A_7_assignsubmission_file_a.ipynb", "Team B_8_assignsubmission_file_/a"],
        ),
        (("os_3: R&D", "A+"), ["os 3 RD_7_assignsubmission_file/a.ipynb", "A+_8_assignsubmission_file/a"]),
        (("1.1", "11"), ["1.1_9_assignsubmission_file/a.ipynb", "11_10_assignsubmission_file/a"]),
        (
            ("Caio Reis", "Ana"),
            ["Caio Reis_7_assignsubmission_file/a.ipynb", "Ana_8_assignsubmission_file/a"],
        ),
    ],
)
def test_moodles_names_for_a_teams_folder(enrolled_class, term, names, files):
    teams = {"ana": names[0], "bia": names[0], "caio": names[1], "davi": names[1]}
    term.collect(dict(zip(files, (right(), wrong()), strict=True)), sheet_of(teams))
    term.grade()
    assert term.upload() == {8: "20.00", 9: "20.00", 7: "15.00", 10: "15.00"}


def test_moodle_4_0_gives_each_member_a_copy(enrolled_class, term):
    def download(teams):
        return {f"{t}-{folder_of(s)}": right() if t == "Team A" else wrong() for s, t in teams.items()}

    term.collect(download(PAIRS), sheet_of(PAIRS))
    assert len(term.grade().changes) == 2 and scores(term) == BOTH_TEAMS
    term.collect(download(PAIRS | {"ana": "Team B"}), sheet_of(PAIRS | {"ana": "Team B"}))
    assert scores(term) == BOTH_TEAMS | {"ana": "15"}


@pytest.mark.parametrize(
    ("others", "signed", "expected"),
    [("Team B", "", {7: "12.00"}), ("Grupo padrão", "caio", {7: "12.00"}), ("Grupo padrão", "", {})],
)
def test_those_in_no_group_are_no_team(enrolled_class, term, others, signed, expected):
    files = {TEAM_A: right(), "Grupo padrão_assignsubmission_file/a.ipynb": wrong(signed)}
    sheet = sheet_of(PAIRS | {"caio": "Grupo padrão", "davi": others}, caio={HANDED_IN: "2026-03-12 20:00"})
    assert ("it could be from caio or davi" in term.collect(files, sheet)) == (not expected)
    term.grade()
    assert term.upload() == {8: "20.00", 9: "20.00"} | expected


@pytest.mark.parametrize("second", ["Team_A", "Team A"])
def test_a_folder_that_fits_two_teams_is_not_placed(enrolled_class, course, term, second):
    files = {TEAM_A: right(), "Team A_8_assignsubmission_file/a.ipynb": wrong()}
    said = term.collect(files, sheet_of(PAIRS | {"caio": second, "davi": second}))
    assert said.count("Not placed") == 2 and course.students_who_submitted("perceptron") == []


@pytest.mark.parametrize("signed", ["", "ana"])
def test_teams_collected_with_no_roster_and_no_worksheet_reach_their_members(course, term, signed):
    configure(course)
    files = {TEAM_A: right(signed, "Ours."), TEAM_B: wrong()}
    term.collect(files)
    term.grade()
    mark(course, 2, student=signed or "participant-7")
    enrol(course, ROSTER)
    term.collect(files, sheet_of(PAIRS))
    term.grade()
    assert term.upload() == {8: "22.00", 9: "22.00", 7: "15.00", 10: "15.00"} and list(scores(term)) == list(
        PAIRS
    )


def test_teams_under_anonymous_marking(enrolled_class, course, term):
    files = {TEAM_A: right(words="Ours."), TEAM_B: wrong()}
    term.collect(files, sheet_of(PAIRS, **{student: {"Full name": ""} for student in PAIRS}))
    term.grade()
    mark(course, 2, student="participant-9")
    assert term.upload() == {8: "22.00", 9: "22.00", 7: "15.00", 10: "15.00"}
    term.collect(files, sheet_of(PAIRS))
    assert scores(term) == BOTH_TEAMS | {"ana": "22", "bia": "22"} and sorted(enrolled(course)) == list(PAIRS)


@pytest.mark.parametrize(
    ("file", "authors"),
    [
        ("Team A/x.ipynb", ["ana", "bia"]),
        ("perceptron - team b.ipynb", ["caio", "davi"]),
        ("Ana Luz and Bia Melo.ipynb", ["ana", "bia"]),
        ("Team A/Caio Reis.ipynb", []),
        ("Team A or Team B.ipynb", []),
        ("Ana Luz and Caio Reis.ipynb", []),
        ("teama_612_9001_x.ipynb", ["ana", "bia"]),
        ("teama_613_9001_x.ipynb", []),
        ("team_612_613_9001_x.ipynb", []),
        ("team_1_613_9001_612_1_x.ipynb", ["caio", "davi"]),
        ("mareva_700_9001_612_9002_x.ipynb", []),
        ("HW 1_Team B_attempt_2026-03-10-10-00-00_x.ipynb", ["caio", "davi"]),
    ],
)
def test_a_file_is_a_teams_only_if_no_other_fits(course, term, file, authors):
    enrol(course, GRADEBOOK)
    said = term.collect({file: right()}, None, *groups(course, PAIRS))
    assert (list(scores(term)), "Not placed" in said) == (authors, not authors)


def test_a_loose_notebook_with_two_ids_is_the_first_ones_unless_they_have_other_work(enrolled_class, term):
    said = term.collect(
        {"x.ipynb": right("bia, ana"), "y.ipynb": wrong("caio, davi"), "z.ipynb": right("caio")}
    )
    term.grade()
    assert "y.ipynb: it names caio, davi, and would replace other work of caio" in said
    assert scores(term) == {"ana": "20", "bia": "20", "caio": "20"} and list(held(term)) == ["ana"]
    assert "Not placed" in term.collect({"y.ipynb": wrong("caio, davi")})


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        *(
            (text, ["0031", "0032"])
            for text in (
                '"0031, 0032"',
                '"0031;0032"',
                '"31 32"',
                '"0031 and 0032"',
                '"0031/0032"',
                '"0031-0032"',
                '"0031 - 0032"',
                '["0031", "0032"]',
                "[\n  31,\n  32,\n]",
                '"0031", "0032"  # not 33',
                '"0031"\nSTUDENT_ID = "0032"',
                '"Ana (0031), Bia (0032)"',
                '"a@example.edu e 0032"',
            )
        ),
        ('"2026-33"', ["2026-33"]),
        ('"2025/0032"', []),
        ('"0031"  # with "0032"', ["0031"]),
    ],
)
def test_the_ways_to_type_several_ids(course, typed, found):
    enrol(course, "id,name,email\n0031,Ana,a@example.edu\n0032,Bia,\n33,Caio,\n2026-33,Davi,\n")
    notebook = as_bytes({"cells": [{"cell_type": "code", "source": f"STUDENT_ID = {typed}"}]})
    signature = read_identity(Entry("x.ipynb", 1, lambda: notebook))["STUDENT_ID"]
    assert signers(signature, Directory(enrolled(course).values())) == found


def test_a_table_of_groups_as_canvas_exports_it_and_the_ones_that_are_refused(course):
    enrol(course, GRADEBOOK)

    def read(text):
        return read_groups(save(course, "g.csv", text), Directory(enrolled(course).values()))

    canvas = (
        "name,canvas_user_id,user_id,login_id,sections,group_name\nLuz,611,,x1,A,Red\nMelo,612,bia,x2,A,red\n"
    )
    assert read(canvas) == read("Teams\n\nID;Grupo\nANA;Red\n612;Red\n") == {"ana": "Red", "bia": "Red"}
    for text, cause in {
        "id,group\nana,1\nana,2\n": "row 3: ana is in another group in row 2",
        "id,group\neva,1\n": "row 2: 'eva' is nobody on the roster",
        "id,group\n,1\n": "row 2: it has no id",
        "id,name\nana,Ana\n": "columns id and group",
    }.items():
        with pytest.raises(LinlabError, match=cause):
            read(text)


def test_each_sections_table_may_have_a_team_1(enrolled_class, course, term):
    term.collect({"ana.ipynb": right()}, None, *groups(course, {"ana": "1", "bia": "1"}))
    term.collect({"caio.ipynb": wrong()}, None, *groups(course, {"caio": "1", "davi": "1"}))
    term.grade()
    assert scores(term) == BOTH_TEAMS


@pytest.mark.parametrize(
    "names",
    [
        ["HW_1_ana_attempt_2026-03-09-10-00-00_x.ipynb", "HW_1_ana_attempt_2026-03-11-21-05-00_my_x.ipynb"],
        ["HW1_aluz_attempt_2026-03-09-10-00-00_x.ipynb", "HW1_aluz_attempt_2026-03-11-21-05-00_x.ipynb"],
        [
            "5512-881 - Ana Luz - Mar 9, 2026 1000 AM/x.ipynb",
            "5512-881 - Ana Luz - Mar 11, 2026 905 PM/x.ipynb",
        ],
        [
            "5512-881 - Luz, Ana - 9 March 2026 1000 - x.ipynb",
            "5512-881 - Luz, Ana - 11 March 2026 2105 - a - b",
        ],
    ],
    ids=["Blackboard", "Blackboard, by its receipt", "Brightspace", "Brightspace, flat"],
)
def test_the_latest_attempt_counts_and_all_are_kept(enrolled_class, course, term, names):
    files = {names[1]: wrong(), names[0]: right(), "index.html": "<html>"}
    if "aluz" in names[0]:
        files["HW1_aluz_attempt_2026-03-09-10-00-00.txt"] = "Name: Ana Luz (aluz)\r\nAssignment: HW1\r\n"
    assert "Not placed" not in term.collect(files)
    term.grade()
    row = term.rows()["ana"]
    assert (row["handed_in"], row["score"]) == ("2026-03-11 21:05:00-03:00", "13.5")
    assert {right(), wrong()} <= set(read_tree(course.received).values())
    before = snapshot(course)
    term.collect(files)
    assert snapshot(course) == before


def test_assign_places_every_attempt_of_an_account(enrolled_class, course, term):
    files = {f"77-881 - Eva Mar - Mar {day}, 2026 900 AM/x.ipynb": work(str(day)) for day in (9, 10)}
    assert "Not placed: 77-881 - Eva Mar:" in term.collect(files)
    for student in ("ana", "bia"):
        term.collect(files, None, "--assign", f"77-881 - Eva Mar={student}")
    assert list(scores(term)) == ["bia"] and submitted(course, "bia")["perceptron.ipynb"] == work("10")


def test_anonymous_work_is_graded_and_later_matched_with_its_marks(course, cli, term):
    enrol(course, GRADEBOOK)
    anonymous = {"anon_Xy3Qa_9001_a.ipynb": right("bia", "Ours."), "LATE_anon_70215_9002_a.ipynb": wrong()}
    assert "anonymous-70215 (2 in all)" in term.collect(anonymous)
    term.grade()
    mark(course, 2, student="anonymous-Xy3Qa")
    assert scores(term) == {"anonymous-70215": "15", "anonymous-Xy3Qa": "22"}
    cli("feedback", "perceptron")
    term.collect({"luzana_611_9001_a.ipynb": right("bia", "Ours."), "melobia_LATE_612_9002_a.ipynb": wrong()})
    term.collect(anonymous)
    assert term.grade().changes == [] and not list(course.root.rglob("anonymous-*"))
    cli("export", "perceptron", "--format", "canvas")
    assert canvas_upload(course) == {"611": "22", "612": "15"} and list(term.rows()) == list(NAMES)
    assert "send their pages" not in cli("feedback", "perceptron")


def later(*students):
    return {student: {HANDED_IN: "2026-03-11 20:00"} for student in students}


def attempt(student, day):
    return f"HW_{student}_attempt_2026-03-{day:02}-10-00-00_x.ipynb"


FIRST, SECOND = {"ana": "", "bia": ""}, {"caio": "", "davi": ""}
# Each download is its files, its worksheet and its groups. Last come the scores.
TERMS = {
    "Moodle teams": (
        ({TEAM_A: wrong(), TEAM_B: wrong()}, sheet_of(PAIRS), None),
        (
            {TEAM_A: right(), TEAM_B: wrong()},
            sheet_of(PAIRS | {"caio": "Team A"}, **later("ana", "bia", "caio")),
            None,
        ),
        ({TEAM_B: wrong()}, None, None),
        {"ana": "18", "bia": "18", "caio": "18", "davi": "15"},
    ),
    "Moodle sections with claims": (
        ({folder_of("ana"): wrong("ana, bia")}, sheet_of(FIRST, bia={HANDED_IN: "-"}), None),
        (
            {folder_of("ana"): wrong("ana, bia"), folder_of("bia"): right("ana, bia")},
            sheet_of(FIRST, **later("bia")),
            None,
        ),
        ({folder_of("caio", 50): right("caio, davi")}, sheet_of(SECOND, 50), None),
        {"ana": "18", "bia": "18", "caio": "20", "davi": "20"},
    ),
    "Canvas": (
        ({"anon_Xy3Qa_9001_a.ipynb": wrong()}, None, None),
        ({"anon_Xy3Qa_9003_a.ipynb": right(), "anon_b7Kk2_9002_a.ipynb": wrong()}, None, None),
        ({"teama_611_9003_a.ipynb": right(), "teamb_613_9002_a.ipynb": wrong()}, None, None),
        ({"teamb_614_9004_a.ipynb": right()}, None, PAIRS),
        dict.fromkeys(PAIRS, "20"),
    ),
    "Blackboard": (
        ({attempt("ana", 8): right(), attempt("caio", 8): wrong()}, None, None),
        (
            {attempt("ana", 8): right(), attempt("ana", 12): wrong(), attempt("caio", 11): wrong()},
            None,
            PAIRS,
        ),
        ({attempt("bia", 9): right(), attempt("davi", 11): wrong()}, None, None),
        {"ana": "12", "bia": "12", "caio": "15", "davi": "15"},
    ),
}


class Remembering:
    """Grades each distinct hand-in once, so that many orders can be tried."""

    def __init__(self, worker):
        self._worker, self._outcomes = worker, {}

    def grade(self, student, hand_in):
        if hand_in.digest not in self._outcomes:
            self._outcomes[hand_in.digest] = self._worker.grade(student, hand_in)
        return replace(self._outcomes[hand_in.digest], student=student)


@pytest.mark.parametrize("name", TERMS)
def test_any_order_of_the_same_downloads_with_repeats_gives_the_same_gradebook(
    pristine, warm, tmp_path, name
):
    *downloads, expected = TERMS[name]
    worker, rng, books = Remembering(warm), random.Random(name), []
    for trial in range(8):
        course = configure(copy_course(pristine, tmp_path / str(trial) / "course"))
        enrol(course, GRADEBOOK)
        order = downloads + rng.choices(downloads, k=2)
        rng.shuffle(order)
        for files, sheet, teams in order if trial else downloads:
            sheet, teams = sheet and save(course, "w.csv", sheet), teams and groups(course, teams)[1]
            collect_download(course, "perceptron", save(course, "d.zip", files), sheet, {}, teams)
            if rng.random() < 0.5:
                grade_warm(course, worker)
        grade_warm(course, worker)
        cells = grades(course, "auto_score, manual_score, needs_manual_grade")
        books.append((read_rows(export(course, "perceptron").paths[0]), cells, enrolled(course)))
        assert books[-1] == books[0], [downloads.index(download) for download in order]
    assert {row["id"]: row["score"] for row in books[0][0]} == expected
