import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from samples import (
    BIA,
    BIA_IN_MOODLE,
    CANVAS_GRADEBOOK,
    NOE,
    ROSTER,
    RUI,
    RUI_IN_MOODLE,
    WORKSHEET,
    configure,
    enrol,
    enrolled,
    save,
    snapshot,
    submitted,
    work,
    zipped,
)
from support import as_bytes, blank, submit

from autograder.core.errors import LinlabError
from autograder.core.files import read_tree, write_file
from autograder.course.layout import Course
from autograder.inbox import download
from autograder.inbox.collect import collect_download
from autograder.intake.handin import handed_in_at

ON_TIME = datetime(2026, 3, 11, 2, 51, tzinfo=UTC)
LATER_WORKSHEET = WORKSHEET.replace("terça-feira, 10 mar. 2026", "quinta-feira, 12 mar. 2026")
HOMONYM = ROSTER + "0031010,Bia,Assunção Luz,bia2@example.edu\n"


@pytest.fixture
def collect(course):
    configure(course)

    def collect(files, worksheet=None, roster=ROSTER, assignment="perceptron", **by_hand):
        if roster and not enrolled(course):
            enrol(course, roster)
        sheet = worksheet and save(course, "worksheet.csv", worksheet)
        source = files if isinstance(files, Path) else save(course, "download.zip", files)
        return collect_download(Course.open(course.root), assignment, source, sheet, by_hand)

    return collect


def who(collected):
    return [placed.student for placed in collected.placed]


def notebook_of(course, student):
    return submitted(course, student)["perceptron.ipynb"]


def time_of(course, student):
    return handed_in_at(course.submitted(student, "perceptron"))


@pytest.mark.parametrize("joint", ["/", "_/", "_", "/trabalho/final/"])
def test_every_layout_of_moodles_zip(course, collect, joint):
    collected = collect({f"{BIA_IN_MOODLE}{joint}Cópia de perceptron (1)": work()}, WORKSHEET)
    assert (notebook_of(course, BIA), time_of(course, BIA)) == (work(), ON_TIME)
    assert not collected.unplaced
    assert "Rui Prado, Jr. handed in, but the download has no file" in collected.warnings[0]


def test_a_students_own_zip_is_opened_and_its_debris_ignored(course, collect):
    own = {
        "lab/mine.ipynb": work(),
        "lab/helpers.py": "x = 1",
        "lab/data/points.csv": "1,2",
        "lab/.ipynb_checkpoints/mine-checkpoint.ipynb": work("old"),
        "__MACOSX/lab/._mine.ipynb": "fork",
        "lab/.DS_Store": "",
    }
    collect({f"{BIA_IN_MOODLE}/all.zip": zipped({"inner.zip": zipped(own)})})
    assert submitted(course, BIA) == {
        "perceptron.ipynb": work(),
        "helpers.py": b"x = 1",
        "data/points.csv": b"1,2",
    }


def test_a_blank_notebook_under_the_proper_name_makes_way_and_is_kept(course, collect):
    collect({f"{BIA_IN_MOODLE}/perceptron.ipynb": blank(), f"{BIA_IN_MOODLE}/done.ipynb": work()})
    assert submitted(course, BIA) == {"perceptron.ipynb": work(), "perceptron (2).ipynb": as_bytes(blank())}


def test_running_twice_changes_nothing(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work(), f"{RUI_IN_MOODLE}/b.pdf": "%PDF-1.4"}
    first = collect(files, WORKSHEET)
    assert "it is a PDF" in first.placed[1].notes[-1]
    before = snapshot(course)
    assert {placed.change for placed in collect(files, WORKSHEET).placed} == {"unchanged"}
    assert snapshot(course) == before


def test_a_time_is_unknown_until_the_worksheet_comes(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work(), f"{BIA_IN_MOODLE}/timestamp.txt": "2020-01-01 00:00:00 UTC"}
    assert "--worksheet" in collect(files).warnings[0]
    assert time_of(course, BIA) is None
    collect(files, WORKSHEET)
    assert time_of(course, BIA) == ON_TIME


def test_times_follow_the_zone_once_it_is_set(course, collect):
    files, settings = {f"{BIA_IN_MOODLE}/a.ipynb": work()}, course.root / "course.toml"
    settings.write_text('seed = "tests"')
    assert "Set time_zone" in collect(files, WORKSHEET).warnings[-1]
    assert time_of(course, BIA) is None
    for zone, hour in {"Asia/Tokyo": 14, "America/Sao_Paulo": 2}.items():
        settings.write_text(f'seed = "tests"\ntime_zone = "{zone}"')
        collect(files, WORKSHEET)
        assert time_of(course, BIA).hour == hour


@pytest.mark.parametrize(
    ("again", "day"),
    [(work(), 11), (work(name="Bia"), 11), (work("more"), 13)],
    ids=["same", "signed", "changed"],
)
def test_only_new_answers_move_the_time(course, collect, again, day):
    collect({f"{BIA_IN_MOODLE}/a.ipynb": work()}, WORKSHEET)
    collect({f"{BIA_IN_MOODLE}/a.ipynb": again}, LATER_WORKSHEET)
    assert (notebook_of(course, BIA), time_of(course, BIA).day) == (again, day)
    assert work() in read_tree(course.received).values()


def test_an_old_download_does_not_replace_a_newer_one(course, collect):
    collect({f"{BIA_IN_MOODLE}/a.ipynb": work("new")}, LATER_WORKSHEET)
    assert collect({f"{BIA_IN_MOODLE}/a.ipynb": work("old")}, WORKSHEET).placed[0].change == "older"
    assert notebook_of(course, BIA) == work("new")


def test_new_files_do_not_take_the_time_of_an_old_worksheet(course, collect):
    collect({f"{BIA_IN_MOODLE}/a.ipynb": work()}, WORKSHEET)
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work("late")}
    assert "fresh worksheet" in collect(files, WORKSHEET).placed[0].notes[0]
    assert (notebook_of(course, BIA), time_of(course, BIA)) == (work("late"), None)
    collect(files, LATER_WORKSHEET)
    assert time_of(course, BIA).day == 13


def test_what_was_put_there_by_hand_stays_until_replaced_and_is_then_kept(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work()[:-20]}
    collect(files, WORKSHEET)
    assert notebook_of(course, BIA) == work()[:-20]
    submit(course, BIA, work("mended"))
    collect(files, WORKSHEET)
    assert notebook_of(course, BIA) == work("mended")
    collect({f"{BIA_IN_MOODLE}/a.ipynb": work("again")}, LATER_WORKSHEET)
    assert notebook_of(course, BIA) == work("again")
    assert {work()[:-20], work("mended")} <= set(read_tree(course.received).values())


def test_a_run_that_fails_midway_is_finished_by_the_next(course, collect, monkeypatch):
    collect({f"{BIA_IN_MOODLE}/a.ipynb": work()}, WORKSHEET)
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work("new")}
    with monkeypatch.context() as broken, pytest.raises(FileNotFoundError):
        broken.setattr(Path, "rename", lambda path, _: (path / "absent").stat())
        collect(files, LATER_WORKSHEET)
    assert notebook_of(course, BIA) == work()
    collect(files, LATER_WORKSHEET)
    assert (notebook_of(course, BIA), time_of(course, BIA).day) == (work("new"), 13)


def test_the_account_outranks_the_identity_cell(course, collect):
    collected = collect({f"{BIA_IN_MOODLE}/a.ipynb": work(student_id=RUI)}, WORKSHEET)
    assert who(collected) == [BIA]
    assert f"the notebook is signed as {RUI}" in collected.placed[0].notes


def test_two_students_of_one_name_are_told_apart_only_by_evidence(collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work()}
    assert collect(files, roster=HOMONYM).unplaced == {BIA_IN_MOODLE: f"it could be from {BIA} or 0031010"}
    assert who(collect(files, WORKSHEET)) == [BIA]


def test_a_stranger_cannot_take_a_classmates_place(collect):
    files = {"Eva Mar_74_assignsubmission_file/a.ipynb": work(student_id=NOE), f"{BIA_IN_MOODLE}/a": work()}
    collected = collect(files, WORKSHEET)
    assert who(collected) == [BIA]
    assert list(collected.unplaced.values()) == [f"another account also fits {NOE}"]


@pytest.mark.parametrize(
    ("own", "students"),
    [(f"{BIA_IN_MOODLE}/a.zip", [BIA]), ("assunção-luz_bia_611_9001_a.zip", [BIA]), (f"{BIA}.zip", [])],
)
def test_names_inside_a_students_zip_vouch_for_nobody(collect, own, students):
    inner = {f"{RUI_IN_MOODLE}/a.ipynb": work(), "pradojrrui_612_9002_a.ipynb": work()}
    assert who(collect({own: zipped(inner)}, roster=CANVAS_GRADEBOOK)) == students


def test_anonymous_marking(collect):
    files = {
        "Participante_71_assignsubmission_file/a.ipynb": work(student_id=BIA),
        "Participant_72_assignsubmission_file/a.ipynb": work(),
    }
    assert who(collect(files)) == [BIA, "participant-72"]


def test_with_no_roster_the_worksheet_is_one(course, collect):
    assert who(collect({f"{BIA_IN_MOODLE}/a.ipynb": work()}, WORKSHEET, roster=None)) == ["bia"]
    assert sorted(enrolled(course)) == ["bia", "noe", "rui"]


@pytest.mark.parametrize("roster", [CANVAS_GRADEBOOK, ROSTER], ids=["by Canvas id", "by name"])
def test_canvas(course, collect, roster):
    files = {
        "assunçãoluzbia_611_9001_perceptron-2.ipynb": work("bia"),
        "assunçãoluzbia_611_9002_helpers-1.py": "x = 1",
        "pradojrrui_LATE_612_9003_my_work_1_2.ipynb": work("rui"),
        "dângelonoé_613_link.html": "<html>",
        "mareva_614_9004_perceptron.ipynb": work("eva"),
    }
    collected = collect(files, roster=roster)
    assert who(collected) == [BIA, RUI, NOE]
    assert list(collected.unplaced) == ["mareva_614"]
    assert submitted(course, BIA) == {"perceptron.ipynb": work("bia"), "helpers.py": b"x = 1"}
    assert (time_of(course, RUI), collected.placed[1].notes[0]) == (None, "Canvas marked it late")
    assert enrolled(course)[RUI].lms_user_id == "612"
    collect({"assunçãoluzbia_611_8000_perceptron.ipynb": work("earlier")})
    assert notebook_of(course, BIA) == work("bia")


@pytest.mark.parametrize(
    ("path", "signed", "student"),
    [
        ("Copy of perceptron", {"student_id": BIA}, BIA),
        ("x.ipynb", {"student_id": int(BIA)}, BIA),
        ("x.ipynb", {"name": "NOE D'ANGELO"}, NOE),
        (f"turma/{RUI}/perceptron/perceptron.ipynb", {}, RUI),
        ("Cópia de perceptron - Bia Assuncao Luz.ipynb", {}, BIA),
        ("prado_jr_rui/x.ipynb", {}, RUI),
        ("from noe@example.edu/x.ipynb", {}, NOE),
        (f"bia_{BIA}_2_x.ipynb", {}, BIA),
        ("perceptron_2026_03_x.ipynb", {"student_id": RUI}, RUI),
        (f"{BIA}.ipynb", {"student_id": RUI}, None),
        (f"{BIA}_{RUI}.ipynb", {}, None),
        (f"9{BIA}.ipynb", {}, None),
        ("bia.ipynb", {}, None),
    ],
)
def test_any_other_zip(collect, path, signed, student):
    collected = collect({path: work(**signed)})
    assert (who(collected), list(collected.unplaced)) == (([student], []) if student else ([], [path]))


def test_a_short_id_or_name_inside_a_longer_one_is_no_match(collect):
    roster = "id,name\n1,Ana Luz\n2,Ana Luz Prado\n"
    assert who(collect({"Ana Luz Prado (1).ipynb": work()}, roster=roster)) == ["2"]


def test_a_folder_with_files_to_place_by_hand(course, cli, tmp_path):
    enrol(course)
    files = {
        "mail 1/a.ipynb": work(student_id=BIA),
        "mail 1/helpers.py": "x = 1",
        "mail 2/a=b.ipynb": work("unsigned"),
        "list.txt": "names",
    }
    for name, content in files.items():
        write_file(tmp_path / "mail" / name, content)
    said = cli("collect", "perceptron", tmp_path / "mail")
    assert "Not placed: list.txt" in said and "Not placed: mail 2/a=b.ipynb" in said and "--assign" in said
    assert sorted(submitted(course, BIA)) == ["helpers.py", "perceptron.ipynb"]
    cli("collect", "perceptron", tmp_path / "mail", "--assign", f"mail 2/a=b.ipynb={NOE}")
    assert notebook_of(course, NOE) == work("unsigned")
    for pair, cause in {"mail 2=404": "nobody has the id", f"mail 3={NOE}": "has no 'mail 3'"}.items():
        with pytest.raises(LinlabError, match=cause):
            cli("collect", "perceptron", tmp_path / "mail", "--assign", pair)


def test_nothing_is_written_outside_the_hand_in(course, collect, tmp_path):
    names = [
        "../../../../out.txt",
        "..\\..\\back.txt",
        "/abs.txt",
        "a",
        "a/b",
        "A",
        "n" * 400,
        "timestamp.txt/x",
    ]
    enrol(course)
    files = {f"{BIA_IN_MOODLE}/{name}": name for name in names} | {f"{BIA_IN_MOODLE}/w.ipynb": work()}
    collect(files, WORKSHEET)
    assert {name.encode() for name in names} <= set(submitted(course, BIA).values())
    assert {path.name for path in tmp_path.iterdir()} == {
        "course",
        "download.zip",
        "roster.csv",
        "worksheet.csv",
    }
    assert time_of(course, BIA) == ON_TIME


def test_what_passes_a_limit_is_named_and_stops_nobody_else(course, collect, monkeypatch):
    monkeypatch.setattr("autograder.intake.handin.MAX_NOTEBOOK_MB", 1)
    deep = work()
    for name in ("a.ipynb", "4.zip", "3.zip", "2.zip"):
        deep = zipped({name: deep})
    files = {
        f"{BIA_IN_MOODLE}/big.ipynb": work() + b" " * (2 << 20),
        f"{BIA_IN_MOODLE}/perceptron.ipynb": blank(),
        f"{RUI_IN_MOODLE}/1.zip": deep,
        "Noé D'Ângelo_73_assignsubmission_file/a.ipynb": work(),
    }
    bia, rui, _ = (" ".join(placed.notes) for placed in collect(files).placed)
    assert "the limit is 1 MB" in bia and "unreadable" in bia
    assert "only 3 deep" in rui and "unreadable" in rui
    assert notebook_of(course, NOE) == work()


def test_a_zip_that_unpacks_past_the_limit_is_not_unpacked(course, collect, monkeypatch):
    monkeypatch.setattr(download, "MAX_UNPACKED_MB", 1)
    (placed,) = collect({f"{BIA_IN_MOODLE}/a.zip": zipped({"a.ipynb": work(), "b": bytes(2 << 20)})}).placed
    assert "it unpacks to more than" in placed.notes[0]
    assert submitted(course, BIA) == {}


def test_a_download_that_cannot_be_the_right_one_is_refused(course, collect):
    other = {"cells": [{"cell_type": "code", "source": "def other(): ..."}]}
    sources = {
        "No notebook in the download is of perceptron": {f"{BIA}.ipynb": other, f"{RUI}.ipynb": other},
        "cut short": save(course, "cut.zip", zipped({"a": work()})[:-30]),
        "holds no files": {"__MACOSX/._a": ""},
        "There is no": course.root / "absent.zip",
        "course's own files": course.root,
    }
    for cause, source in sources.items():
        with pytest.raises(LinlabError, match=cause):
            collect(source)
    assert course.students_who_submitted("perceptron") == []


def test_the_notebooks_of_a_plain_assignment_are_told_apart(course, collect):
    def problem(name, answer):
        tags = {"nbgrader": {"grade_id": name, "solution": True}}
        return json.dumps({"cells": [{"cell_type": "code", "source": answer, "metadata": tags}]}).encode()

    for name in ("sums", "squares"):
        write_file(course.released("ps") / f"{name}.ipynb", problem(name, "..."))
    shutil.copytree(course.released("ps"), course.source("ps"))
    sums, squares = problem("sums", "1 + 1"), problem("squares", "2 * 2")
    collect({f"{BIA}/squares.ipynb": sums, f"{BIA}/Copy of b": squares}, assignment="ps")
    assert submitted(course, BIA, "ps") == {"sums.ipynb": sums, "squares.ipynb": squares}


def test_a_name_zipped_by_windows_in_portuguese_keeps_its_accents(course, collect):
    data = zipped({"Bia Assun??o Luz\\a.ipynb": work()}).replace(b"Assun??o", "Assunção".encode("cp850"))
    assert who(collect(save(course, "windows.zip", data))) == [BIA]


def test_a_notebook_with_a_second_extension_is_found_in_a_students_zip(course, collect):
    collect({f"{BIA_IN_MOODLE}/a.zip": zipped({"perceptron.ipynb.json": work()})})
    assert notebook_of(course, BIA) == work()


def test_the_file_uploaded_last_to_canvas_keeps_the_name(course, collect):
    files = {
        "assunçãoluzbia_611_9001_perceptron.ipynb": work("old"),
        "assunçãoluzbia_611_9002_helpers.py": "x = 1",
        "assunçãoluzbia_611_9003_perceptron-1.ipynb": work("new"),
        "assunçãoluzbia_611_9004_helpers-1.py": "x = 2",
    }
    collect(files)
    assert (notebook_of(course, BIA), submitted(course, BIA)["helpers.py"]) == (work("new"), b"x = 2")
    assert work("old") in submitted(course, BIA).values()


@pytest.mark.parametrize("account", ["mareva_614", "pradojrrui_612"])
def test_assigning_a_file_gives_nobody_another_canvas_account(course, collect, account):
    collect(
        {f"{account}_9001_a.ipynb": work(), "noe_613_9002_a.ipynb": work()},
        None,
        CANVAS_GRADEBOOK,
        **{account: BIA},
    )
    assert [student.lms_user_id for student in enrolled(course).values()] == ["611", "612", "613"]


def test_collecting_again_leaves_the_time_of_a_hand_in_put_there_by_hand(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work()}
    collect(files, WORKSHEET)
    submit(course, BIA, work("sent by e-mail"))
    write_file(course.submitted(BIA, "perceptron") / "timestamp.txt", "2026-03-14 10:00:00 UTC")
    collect(files, WORKSHEET)
    assert time_of(course, BIA).day == 14


def test_an_inherited_time_is_not_taken_for_one_set_by_hand(course, collect):
    collect({f"{BIA_IN_MOODLE}/a.ipynb": work()}, WORKSHEET)
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work(name="Bia")}
    collect(files)
    before = snapshot(course)
    collect(files)
    assert snapshot(course) == before


def test_a_worksheet_that_contradicts_an_earlier_match_is_pointed_out(collect):
    files = {"Participante_71_assignsubmission_file/a.ipynb": work(student_id=NOE)}
    collect(files)
    assert f"Participante71 is {BIA} in the worksheet, but was collected as {NOE}" in "".join(
        collect(files, WORKSHEET).warnings
    )


def test_the_worksheet_enrols_nobody_who_was_collected_under_the_id_that_they_typed(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work(student_id=BIA)}
    collect(files, roster=None)
    collect(files, WORKSHEET, roster=None)
    assert sorted(enrolled(course)) == [BIA, "noe", "rui"]
    assert enrolled(course)[BIA].email == "bia@example.edu"


def test_a_stand_in_keeps_its_work_where_the_student_has_a_hand_in_already(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work()}
    collect(files, roster=None)
    enrol(course)
    submit(course, BIA, work("sent by e-mail"))
    assert "participant-71 is also" in "".join(collect(files, WORKSHEET).warnings)
    assert notebook_of(course, "participant-71") == work()
    assert work("sent by e-mail") in read_tree(course.received).values()


def test_a_canvas_account_is_not_left_with_both_its_stand_in_and_its_student(course, collect):
    collect({"assunçãoluzbia_611_9001_a.ipynb": work()}, roster=None)
    submit(course, BIA, work("sent by e-mail"))
    enrol(course, CANVAS_GRADEBOOK)
    assert [s.id for s in enrolled(course).values() if s.lms_user_id == "611"] == [BIA]


def test_a_mended_assignment_by_hand_lasts(course, collect):
    files = {f"{BIA_IN_MOODLE}/a.ipynb": work()}
    collect(files, WORKSHEET, **{BIA_IN_MOODLE: NOE})
    warnings = collect(files, WORKSHEET, **{BIA_IN_MOODLE: BIA}).warnings
    assert f"{BIA_IN_MOODLE} was moved from {NOE} to {BIA}." in warnings
    assert who(collect(files, WORKSHEET)) == course.students_who_submitted("perceptron") == [BIA]
