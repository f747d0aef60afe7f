from datetime import UTC, datetime, timedelta

import pytest

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.standing import Mark, Standing, Student

DUE = datetime(2026, 3, 11, 2, 59, tzinfo=UTC)
ZONE = 'time_zone = "America/Sao_Paulo"\n'
DATED = f'{ZONE}[due]\nhw = "2026-03-10 23:59"\n'
POLICY = f"{DATED}[late]\ngrace_minutes = 15\npercent_per_day = 10\ncutoff_days = 3\n"


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "source/hw").mkdir(parents=True)
    (tmp_path / "source/hw/hw.ipynb").touch()

    def read(text):
        (tmp_path / "course.toml").write_text(f'seed = "s"\n{text}', encoding="utf-8")
        return Course.open(tmp_path).settings

    return read


def standing(settings, handed_in, student="ana", state="graded"):
    marks = {"a": Mark(20, 15, None, None, False, "")}
    return Standing(Student(student), state, None, marks, 20, handed_in, settings.deadline("hw", student))


@pytest.mark.parametrize(
    "typed",
    [
        '"2026-03-10 23:59"',
        "2026-03-10 23:59",
        "2026-03-10T23:59:00",
        '"2026-03-10 23:59:59"',
        "2026-03-10 23:59-03:00",
        '"2026-03-10 23:59 -03:00"',
        '"2026-03-10 23:59 -0300"',
        '"2026-03-11 2:59 utc"',
        "2026-03-11T02:59:00Z",
        "2026-03-10",
        '" 2026-03-10 "',
    ],
)
def test_spellings_of_one_due_date(settings, typed):
    assert settings(f"{ZONE}[due]\nhw = {typed}\n").due == {"hw": DUE}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'{ZONE}[due]\nhw = "10/03/2026"', r"course.toml:4: due.hw: .*ISO form"),
        (f"{ZONE}[due]\nhw = 10/03/2026", "ISO form"),
        (f"{ZONE}[due]\nhw = 20260310", "ISO form"),
        (f'{ZONE}[due]\nhw = "2026-03-10 11:59 PM"', "ISO form"),
        (f'{ZONE}[due]\nhw = "2026-02-30"', "day .*range"),
        (f"{ZONE}[due]\nhw = “2026-03-10”", "straight quotes"),
        ('[due]\nhw = "2026-03-10 23:59"', "set time_zone"),
        ('time_zone = "america/sao paulo"', '"America/Sao_Paulo"'),
        ('time_zone\xa0= "UTC"', "no-break space"),
        ('time_zone = "BRT"', "not a time zone"),
        ('time_zone = "Europe/Lisbon"\n[due]\nhw = "2026-10-25 01:30"', "clocks change"),
        (f"[late]\n{ZONE}", "top of the file"),
        (f'{ZONE}[due]\nhv = "2026-03-10"', "due.hv: there is no such assignment"),
        (f'{ZONE}[Dues]\nhw = "2026-03-10"', "course.toml:3: dues: there is no such key"),
        (f'{DATED}HW = "2026-03-11"', "course.toml:4: due.hw: it is set twice, as hw and HW"),
        (f'{ZONE}[extensions]\nhw.ana = "2026-03-10"', "no due date"),
        (f'{DATED}[extensions]\nhw.ana = "2026-03-09"', "before the due date"),
        (f'{DATED}[extensions.hw]\nana.luz = "2026-03-19"', "in quotes"),
        ("[late]\npercent_per_day = 110", "percent_per_day"),
        ("[late]\npercent_per_day = true", "percent_per_day"),
    ],
)
def test_a_doubtful_setting_is_named(settings, text, cause):
    with pytest.raises(LinlabError, match=cause):
        settings(text)


@pytest.mark.parametrize(
    ("delay", "score", "words"),
    [
        (timedelta(days=-1), 15, "on time for the deadline of 2026-03-10 23:59 (America/Sao_Paulo)"),
        (timedelta(seconds=59), 15, "on time"),
        (timedelta(minutes=15), 15, "within the grace period"),
        (timedelta(minutes=16), 13.5, "16 min late"),
        (timedelta(hours=8, minutes=16), 13.5, "8 h 16 min late"),
        (timedelta(days=1), 13.5, "costs 10%"),
        (timedelta(days=1, minutes=1), 12, "costs 20%"),
        (timedelta(days=3), 10.5, "3 d late"),
        (timedelta(days=3, minutes=1), 0, "past the cut-off"),
    ],
)
def test_what_lateness_costs(settings, delay, score, words):
    found = standing(settings(POLICY), DUE + delay)
    assert found.score == score
    assert words in str(found.lateness)


def test_an_extension_is_for_one_student(settings):
    rules = settings(f'{POLICY}[extensions]\nhw.007 = "2026-03-12"')
    time = DUE + timedelta(days=2)
    assert [standing(rules, time, who).score for who in ("007", "7")] == [15, 12]
    assert "extended deadline" in str(standing(rules, time, "007").lateness)
    assert rules.last_deadline("hw") == time + timedelta(minutes=15)


def test_an_unknown_time_is_said_and_costs_nothing(settings):
    found = standing(settings(POLICY), None)
    assert found.score == 15
    assert "unknown" in str(found.lateness)


def test_nothing_is_said_with_no_deadline_or_no_hand_in(settings):
    assert not standing(settings(""), DUE).lateness
    assert not standing(settings(POLICY), None, state="missing").lateness


def test_the_letter_case_of_keys_does_not_matter(settings):
    text = f'{POLICY}[extensions]\nhw.ana = "2026-03-12"\n[limits]\ncpu_seconds = 3\n'
    shouted = text.upper().replace(ZONE.upper(), ZONE.replace("time_zone", "Time_Zone"))
    assert settings(shouted) == settings(text)
    assert settings(shouted).deadline("Hw", "Ana").extended
