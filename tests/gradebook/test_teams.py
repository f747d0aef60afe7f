"""A team's work is graded once and marked once, and a claim in a notebook is only a claim."""

import re
import shutil

import pytest
from batch.classes import grades
from samples import WRITTEN, configure, enrol, mark
from teams import (
    GRADEBOOK,
    HANDED_IN,
    PAIRS,
    ROSTER,
    TEAM_A,
    TEAM_B,
    folder_of,
    groups,
    held,
    right,
    scores,
    sheet_of,
    wrong,
)

from autograder.core.errors import LinlabError
from autograder.course.frame import configure_nbgrader

pytestmark = pytest.mark.slow
ALONE = dict.fromkeys(PAIRS, "")
LATE = {HANDED_IN: "2026-03-12 20:00"}


@pytest.fixture(autouse=True)
def enrolled_class(course):
    configure(course)
    enrol(course, ROSTER)


def marks(course):
    """As formgrader has them."""
    return {
        student: points
        for (student, cell), points in grades(course, "manual_score").items()
        if cell == WRITTEN
    }


def test_a_claim_holds_the_partner_and_shares_no_deadline_or_page(course, cli, term):
    configure(course, extensions='bia = "2026-03-13"')
    files = {folder_of("ana"): right("ana, bia", "Ours."), folder_of("caio"): wrong("caio e davi")}
    assert "their grades are held: bia, davi" in term.collect(files, sheet_of(ALONE, ana=LATE))
    term.grade()
    mark(course, 2, student="ana")
    assert term.upload() == {8: "17.60", 7: "15.00"} and list(held(term)) == ["bia", "davi"]
    cli("feedback", "perceptron")
    assert sorted(page.parts[-3] for page in course.root.glob("feedback/*/*/*.html")) == ["ana", "caio"]

    cli("accept", "perceptron", "--all")
    assert term.upload() == {8: "22.00", 9: "22.00", 7: "15.00", 10: "15.00"} and not held(term)
    assert term.grade().changes == [] and marks(course)["bia"] == 2


def test_a_claim_never_replaces_a_classmates_own_work(course, cli, term):
    term.collect(
        {folder_of("ana"): wrong("ana, bia"), folder_of("bia"): right("bia")}, sheet_of(ALONE, ana=LATE)
    )
    term.grade()
    assert "Their own hand-in counts" in held(term)["bia"] and term.upload() == {8: "12.00", 9: "20.00"}
    cli("accept", "perceptron", "--all")
    assert not held(term) and term.upload() == {8: "12.00", 9: "20.00"}


def test_a_student_whom_two_teams_name_stays_held_until_the_groups_say(course, cli, term):
    term.collect(
        {folder_of("ana"): right("ana, bia"), folder_of("caio"): wrong("caio, bia")}, sheet_of(ALONE)
    )
    term.grade()
    with pytest.raises(LinlabError, match="--groups"):
        cli("accept", "perceptron", "--all")
    assert list(term.upload("--provisional")) == [8, 7]
    cli("collect", "perceptron", *groups(course, {"caio": "1", "bia": "1"}))
    assert scores(term) == {"ana": "20", "bia": "15", "caio": "15"} and not held(term)
    assert "named as a partner by ana, but the teams say otherwise" in cli("status", "perceptron")


def test_partners_who_name_each_other_are_a_team_whose_latest_work_counts(course, cli, term, send):
    configure(course, due="2999-01-01")
    send("ana", "2026-03-09 10:00:00", {"perceptron.ipynb": wrong("ana, bia", "Ours.")})
    cli("collect", "perceptron")
    term.grade()
    mark(course, 2, student="ana")
    send("bia", "2026-03-10 10:00:00", {"perceptron.ipynb": right("bia, ana", "Ours.")})
    cli("collect", "perceptron")
    assert len(term.grade().changes) == 1
    assert scores(term) == {"ana": "22", "bia": "22"} and "Final grades: 2" in cli("status", "perceptron")
    send("ana", "2026-03-11 10:00:00", {"perceptron.ipynb": right("ana, bia", "New words.")})
    cli("collect", "perceptron")
    term.grade()
    assert "2 changed since marked" in cli("status", "perceptron")
    mark(course, 2, student="bia")
    assert "Final grades: 2" in cli("status", "perceptron")


def test_a_team_cannot_form_itself_after_the_feedback(course, cli, term):
    term.collect({folder_of("ana"): right("ana"), folder_of("bia"): wrong("bia")})
    term.grade()
    cli("feedback", "perceptron")
    term.collect({folder_of("ana"): right("ana, bia"), folder_of("bia"): wrong("ana, bia")})
    term.grade()
    assert scores(term) == {"ana": "20", "bia": "15"}


def test_a_partners_answers_after_the_feedback_are_held_for_the_team(course, cli, term):
    term.collect({"ana.ipynb": wrong()}, None, *groups(course, PAIRS))
    term.grade()
    cli("feedback", "perceptron")
    term.collect({"bia.ipynb": right()})
    term.grade()
    assert scores(term) == {"ana": "15", "bia": "15"}
    assert all("The earlier grade stands" in held(term)[student] for student in ("ana", "bia"))
    cli("accept", "perceptron", "ana")
    assert scores(term) == {"ana": "20", "bia": "20"} and not held(term)


def test_two_hand_ins_of_a_team_in_no_known_order_are_held(course, cli, term):
    term.collect(
        {"ana.ipynb": wrong(), "bia.ipynb": right(), "caio.ipynb": "see Davi's", "davi.ipynb": right()}
    )
    cli("collect", "perceptron", *groups(course, PAIRS))
    term.grade()
    assert list(held(term)) == ["ana", "bia"] and scores(term)["caio"] == "20"
    term.collect(
        {"ana.ipynb": wrong(), "bia.ipynb": right()},
        "id,handed_in\nana,2026-03-09 10:00\nbia,2026-03-10 10:00",
    )
    term.grade()
    assert set(scores(term).values()) == {"20"} and not held(term)


def test_a_members_own_points_outlast_a_new_mark_and_a_regrade(course, term):
    three = {"ana": "Team A", "bia": "Team A", "caio": "Team A"}
    term.collect({TEAM_A: wrong(words="Ours.")}, sheet_of(three))
    term.grade()
    mark(course, 1, student="bia")
    mark(course, 0.5, student="ana", extra=0)
    mark(course, 1, student="caio", extra=1)
    mark(course, 2, student="bia")
    assert scores(term) == {"ana": "15.5", "bia": "17", "caio": "18"}
    term.collect({TEAM_A: right(words="Ours.")}, sheet_of(three, ana={HANDED_IN: "2026-03-10 22:00"}))
    term.grade()
    assert term.upload() == {8: "20.50", 9: "22.00", 7: "23.00"}
    shutil.rmtree(course.root / "submitted")
    term.grade()
    assert term.upload() == {8: "20.50", 9: "22.00", 7: "23.00"}


def test_marks_follow_the_work_when_moodles_teams_are_corrected(course, cli, term):
    files = {TEAM_A: right(words="A's words."), TEAM_B: wrong(words="B's words.")}
    term.collect(files, sheet_of(PAIRS))
    term.grade()
    mark(course, 2, "To A.", "ana")
    mark(course, 1, "To B.", "caio")
    mark(course, 2, "To A.", "bia", extra=1)
    before = term.upload()
    term.collect(files, sheet_of(PAIRS | {"bia": "Team B", "davi": "Team A"}))
    assert term.upload() == {8: "22.00", 9: "16.00", 7: "16.00", 10: "22.00"}
    assert "B's words." in (course.autograded("bia", "perceptron") / "perceptron.ipynb").read_text()
    term.collect(
        files, sheet_of({"ana": "Team B", "bia": "Default group", "caio": "Team B", "davi": "Team B"})
    )
    assert term.upload() == {8: "16.00", 7: "16.00", 10: "16.00"} and "bia" not in marks(course)
    term.collect(files, sheet_of(PAIRS))
    term.grade()
    assert term.upload() == before and before[9] == "23.00"


def test_own_work_and_its_marks_come_back_when_a_wrong_team_is_parted(course, cli, term):
    files = {folder_of("ana"): right(words="Ana's words."), folder_of("bia"): wrong(words="Bia's words.")}
    term.collect(files, sheet_of(ALONE, ana={HANDED_IN: "2026-03-10 22:00"}))
    term.grade()
    mark(course, 2, student="ana")
    mark(course, 1, "Bia's comment.", "bia")
    cli("collect", "perceptron", *groups(course, {"ana": "1", "bia": "1"}))
    mark(course, 1.5, student="bia")
    assert scores(term) == {"ana": "21.5", "bia": "21.5"}
    cli("collect", "perceptron", *groups(course, {"ana": "", "bia": ""}))
    term.grade()
    assert term.upload() == {8: "21.50", 9: "16.00"}
    cli("feedback", "perceptron", "--preview")
    assert "Bia's comment." in (course.feedback("bia", "perceptron") / "perceptron.html").read_text()


def test_a_student_who_changes_canvas_teams_does_not_bring_the_old_teams_work(course, term):
    enrol(course, GRADEBOOK)
    term.collect(
        {"teama_612_9002_x.ipynb": right(), "teamb_613_9001_x.ipynb": wrong()}, None, *groups(course, PAIRS)
    )
    term.grade()
    files = {"teama_611_9002_x.ipynb": right(), "teamb_613_9001_x.ipynb": wrong()}
    term.collect(files, None, *groups(course, PAIRS | {"bia": "Team B"}))
    term.grade()
    assert scores(term) == {"ana": "20", "bia": "15", "caio": "15", "davi": "15"}


def test_a_second_assign_takes_the_work_from_the_whole_team(course, term):
    files = {"Untitled.ipynb": right(words="Ours.")}
    term.collect(files, None, "--assign", "Untitled.ipynb=bia", *groups(course, PAIRS))
    term.grade()
    mark(course, 2, student="ana")
    term.collect(files, None, "--assign", "Untitled.ipynb=davi")
    term.grade()
    assert scores(term) == {"caio": "22", "davi": "22"} and marks(course) == {"caio": 2, "davi": 2}


def test_a_student_in_teams_of_two_sections_is_held(course, cli, term):
    term.collect({TEAM_A: right()}, sheet_of({"ana": "Team A", "bia": "Team A"}))
    term.collect({TEAM_B: wrong()}, sheet_of({"bia": "Team B", "caio": "Team B"}, 100))
    term.grade()
    assert scores(term) == {"ana": "20", "caio": "15"} and re.search("Team A, Team B", held(term)["bia"])
    cli("collect", "perceptron", *groups(course, {"bia": "Team A"}))
    assert scores(term) == {"ana": "20", "bia": "20", "caio": "15"} and not held(term)


def test_formgrader_names_the_team_and_its_marks_reach_every_member(course, term):
    from nbconvert import HTMLExporter
    from nbgrader.api import Gradebook
    from traitlets.config import Config

    term.collect({TEAM_A: right(words="Ours.")}, sheet_of({"ana": "Team A", "bia": "Team A"}))
    term.grade()
    configure_nbgrader(config := Config(), course.root)
    notebook = course.autograded("bia", "perceptron") / "perceptron.ipynb"
    page, _ = HTMLExporter(config=config).from_filename(str(notebook), {"student": "bia"})
    assert "This is the work of Team A (ana, bia)." in page
    with Gradebook(f"sqlite:///{course.gradebook}", "linlab") as book:
        grade = book.find_grade(WRITTEN, "perceptron", "perceptron", "bia")
        grade.manual_score, grade.needs_manual_grade = 2, False
        book.db.commit()
        partner = book.find_submission("perceptron", "ana")
        assert (partner.score, partner.needs_manual_grade) == (22, False)
