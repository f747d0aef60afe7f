"""A grade is final, or it is held."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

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
    mark,
    save,
    work,
    worksheet,
)
from support import submit, variant

from autograder.batch.run import grade_class
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.core.messages import Message
from autograder.course.layout import Course
from autograder.intake.handin import read_folder

pytestmark = pytest.mark.slow

WRONG = work(pocket=variant("returns_last"))
SHEET = worksheet((71, "Bia Assunção Luz", {}), (72, "Rui Prado, Jr.", {}))
BOTH = {f"{BIA_IN_MOODLE}/a.ipynb": WRONG, f"{RUI_IN_MOODLE}/a.ipynb": work()}


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days=days):%Y-%m-%d %H:%M:%S}"


def page_of(course, student):
    html = (course.feedback(student, "perceptron") / "perceptron.html").read_text()
    return " ".join(re.sub(r"(?s)<style>.*</style>|<[^>]+>", " ", html).split())


@pytest.fixture
def closed(course, cli, term):
    """Bia has a mistake, and has been told of it."""
    enrol(course)
    write_file(
        course.root / "course.toml", 'seed = "tests"\ntime_zone = "UTC"\n[due]\nperceptron = "2026-03-10"\n'
    )
    term.collect(BOTH, SHEET)
    term.grade()
    cli("feedback", "perceptron")
    return term.rows()[BIA]["score"]


def send_again(term, content, sheet=True):
    later = worksheet(
        (71, "Bia Assunção Luz", {"Last modified (submission)": in_days(0)}), (72, "Rui Prado", {})
    )
    said = term.collect(BOTH | {f"{BIA_IN_MOODLE}/a.ipynb": content}, sheet and later)
    term.grade()
    return said


@pytest.mark.parametrize("way", ["with a time", "with no time", "by hand"])
def test_answers_mended_from_the_feedback_are_held_and_the_earlier_grade_stands(
    course, cli, term, closed, way
):
    before = term.upload()
    if way == "by hand":
        submit(course, BIA, work()).with_name("timestamp.txt").unlink()
        term.grade()
    else:
        assert "held" in send_again(term, work(), way == "with a time")
    row = term.rows()[BIA]
    assert float(closed) < 20 and row["score"] == closed and "after feedback" in row["held"]
    assert "on time" in row["lateness"]
    assert term.upload() == term.upload("--provisional") == before
    assert re.search(rf"{BIA}.*held: New answers came after feedback", cli("status", "perceptron"))
    cli("feedback", "perceptron")
    assert "The earlier grade stands" in page_of(course, BIA) and "Not final" not in page_of(course, BIA)

    assert "1 graded" in cli("accept", "perceptron", BIA)
    assert (term.rows()[BIA]["score"], term.rows()[BIA]["held"]) == ("20", "")
    send_again(term, work("a third try", pocket=variant("returns_last")), sheet=False)
    assert term.rows()[BIA]["score"] == "20" and term.rows()[BIA]["held"]


def test_a_regrade_is_of_the_work_that_stands(course, term, closed):
    send_again(term, work())
    write_file(course.private("perceptron") / "note.txt", "The rules have changed.")
    assert len(term.grade().changes) == 2
    assert term.rows()[BIA]["score"] == closed and 71 in term.upload()


def test_work_that_was_never_collected_stands_too(course, cli, term):
    submit(course, BIA, WRONG)
    term.grade()
    before = term.rows()[BIA]["score"]
    cli("feedback", "perceptron")
    assert not term.rows()[BIA]["held"]
    submit(course, BIA, work())
    write_file(course.private("perceptron") / "note.txt", "The rules have changed.")
    assert term.grade().set_aside == [BIA]
    assert term.rows()[BIA]["score"] == before


@pytest.mark.parametrize(
    "setting", ['[late]\nafter_feedback = "count"', f'[extensions]\nperceptron.{BIA} = "2999-01-01"']
)
def test_a_setting_lets_later_answers_count(course, term, closed, setting):
    send_again(term, work())
    with (course.root / "course.toml").open("a") as file:
        file.write(setting)
    term.grade()
    assert (term.rows()[BIA]["score"], term.rows()[BIA]["held"]) == ("20", "")


def test_what_is_not_new_or_came_before_the_release_is_not_held(course, term, closed):
    send_again(term, work(name="Bia", pocket=variant("returns_last")))
    earlier = worksheet((72, "Rui Prado", {"Last modified (submission)": "2026-03-10 22:00"}))
    term.collect({f"{RUI_IN_MOODLE}/a.ipynb": work("sent in time, collected late")}, earlier)
    submit(course, NOE, work()).with_name("timestamp.txt").write_text("2026-03-10 10:00:00 UTC")
    term.grade()
    assert [(row["status"], row["held"]) for row in term.rows().values()] == [("graded", "")] * 3


def test_a_first_hand_in_after_the_feedback_has_a_score_that_is_not_sent(course, cli, term, closed):
    sheet = worksheet(
        (73, "Noé D'Ângelo", {"Last modified (submission)": in_days(0)}), (72, "Rui Prado, Jr.", {})
    )
    term.collect({"Noé D'Ângelo_73_assignsubmission_file/a.ipynb": work()}, sheet)
    term.grade()
    assert term.rows()[NOE]["score"] == "20"
    assert (list(term.upload()), list(term.upload("--provisional"))) == ([72], [73, 72])
    cli("accept", "perceptron", "--all")
    assert 73 in term.upload()


def test_a_preview_releases_and_closes_nothing(course, cli, term):
    configure(course, due="2999-01-01")
    enrol(course)
    term.collect(BOTH, SHEET)
    term.grade()
    assert "Nothing was released" in cli("feedback", "perceptron", "--preview")
    assert page_of(course, BIA) and not course.outbox.exists()
    send_again(term, work(), sheet=False)
    assert (term.rows()[BIA]["score"], term.rows()[BIA]["held"]) == ("20", "")


def test_a_backdated_hand_in_does_not_pass_for_one_before_the_feedback(course, cli, term, send):
    send("eva", "2026-03-01 10:00:00", {"perceptron.ipynb": WRONG})
    cli("collect", "perceptron")
    term.grade()
    before = term.rows()["eva"]["score"]
    cli("feedback", "perceptron")
    send("eva", "2026-03-02 10:00:00", {"perceptron.ipynb": work()})
    cli("collect", "perceptron")
    term.grade()
    assert term.rows()["eva"]["score"] == before and term.rows()["eva"]["held"]


@pytest.mark.parametrize("claimed", [-20, 400], ids=["backdated", "in the future"])
@pytest.mark.parametrize("remedy", ["accept", "table", "timestamp"])
def test_a_contradicted_time_is_held_until_a_person_settles_it(course, cli, term, send, claimed, remedy):
    configure(course, due=in_days(-3)[:10])
    send("eva", in_days(claimed), {"perceptron.ipynb": work()})
    cli("collect", "perceptron")
    term.grade()
    assert "is dated" in term.rows()["eva"]["held"]
    if remedy == "accept":
        cli("accept", "perceptron", "eva")
    elif remedy == "table":
        cli("collect", "perceptron", "--worksheet", save(course, "t.csv", f"id,handed_in\neva,{in_days(-5)}"))
    else:
        write_file(course.submitted("eva", "perceptron") / "timestamp.txt", f"{in_days(-5)} UTC")
    for _ in range(2):
        row = term.rows()["eva"]
        assert (row["held"], row["score"]) == ("", "0" if (remedy, claimed) == ("accept", 400) else "20")
        cli("collect", "perceptron")


def test_a_contradiction_that_costs_nothing_is_only_noted(course, cli, term, send):
    write_file(course.root / "course.toml", 'seed = "tests"\n[due]\nperceptron = 2020-03-10T12:00:00Z')
    send("eva", "2020-03-01 10:00:00", {"perceptron.ipynb": work()})
    assert "changed in the exchange" in cli("collect", "perceptron")
    assert not term.rows()["eva"]["held"]


def test_new_files_under_an_old_worksheet_are_held_until_a_fresh_one(course, term):
    configure(course)
    enrol(course)
    term.collect(BOTH, SHEET)
    term.collect(BOTH | {f"{BIA_IN_MOODLE}/a.ipynb": work()}, SHEET)
    assert "their time is unknown" in term.rows()[BIA]["held"]
    send_again(term, work())
    assert not term.rows()[BIA]["held"]


def test_a_mark_above_the_maximum_is_held_unless_it_is_extra_credit(course, cli, term):
    enrol(course)
    term.collect(BOTH, SHEET)
    term.grade()
    mark(course, 20, student=RUI)
    assert "above its maximum of 2" in term.rows()[RUI]["held"] and 72 not in term.upload()
    with pytest.raises(LinlabError, match="extra credit"):
        cli("accept", "perceptron", RUI)
    cli("feedback", "perceptron", "--preview")
    assert "Not final" in page_of(course, RUI) and "must be corrected" in page_of(course, RUI)
    mark(course, 2, student=RUI, extra=1)
    assert (term.rows()[RUI]["held"], term.upload()[72]) == ("", "9.58")


@pytest.mark.parametrize("remedy", ["accept", "mark"])
def test_code_that_the_grader_could_not_run_is_held(course, cli, term, warm, remedy):
    def unsure(student):
        done = warm.grade(student, read_folder(course.submitted(student, "perceptron")))
        result = done.graded.result
        held = [
            e.model_copy(update={"held": Message("It needs more." * bool(e.mistake))})
            for e in result.exercises
        ]
        return replace(
            done, graded=done.graded._replace(result=result.model_copy(update={"exercises": tuple(held)}))
        )

    enrol(course)
    term.collect(BOTH, SHEET)
    grade_class(Course.open(course.root), "perceptron", lambda students: map(unsure, students))
    assert (term.rows()[BIA]["held"], list(term.upload())) == ("pocket: It needs more.", [72])
    cli("feedback", "perceptron", "--preview")
    assert "It needs more." in page_of(course, BIA) and "What went wrong" not in page_of(course, BIA)
    cli("accept", "perceptron", BIA) if remedy == "accept" else mark(course, 5, cell="pocket")
    assert (term.rows()[BIA]["held"], list(term.upload())) == ("", [71, 72])


def test_the_pages_rows_add_up_to_the_exported_score(course, cli, term):
    configure(course)
    submit(course, BIA, work(**{WRITTEN: "Because."})).with_name("timestamp.txt").write_text(
        "2026-03-11 12:00:00 UTC"
    )
    term.grade()
    mark(course, None, extra=1 / 3)
    cli("feedback", "perceptron", "--preview")
    row, text = term.rows()[BIA], page_of(course, BIA)
    rows = re.findall(r"([\d.]+) / [\d.]+", text.partition("What you got right")[0])
    assert rows[0] == row["score"] == "18.3" and f"You earned {row['earned']}, less {row['penalty']}" in text
    assert sum(map(float, rows[1:])) == pytest.approx(float(row["earned"]), abs=1e-9)
