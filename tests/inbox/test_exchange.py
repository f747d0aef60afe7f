import os
import re
import shutil
import stat
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from samples import BIA, configure, enrol, read_rows, snapshot, submitted, work
from support import run

from autograder.core.errors import LinlabError
from autograder.core.files import read_tree, write_file
from autograder.exports.release import release
from autograder.inbox.collect import collect_exchange
from autograder.intake.handin import handed_in_at

pytestmark = pytest.mark.slow


def test_a_student_uses_stock_nbgrader_from_fetch_to_feedback(course, cli, tmp_path):
    home, exchange = tmp_path / "home", tmp_path / "shared"
    (course.root / "course.toml").write_text(f'seed = "tests"\nexchange = "{exchange}"\n')
    write_file(
        home / "nbgrader_config.py",
        f"c.Exchange.root = '{exchange}'\nc.Exchange.cache = '{home}/cache'\n"
        "c.CourseDirectory.course_id = 'linlab'\nc.CourseDirectory.student_id = 'ana.luz'\n",
    )
    cli("release", "perceptron")
    run("nbgrader", "fetch_assignment", "perceptron", cwd=home)
    assert read_tree(home / "perceptron") == read_tree(course.released("perceptron"))
    (home / "perceptron/perceptron.ipynb").unlink()
    (home / "perceptron/Cópia de perceptron (1).ipynb").write_bytes(work())
    run("nbgrader", "submit", "perceptron", cwd=home)

    assert "1 new" in cli("collect", "perceptron")
    assert submitted(course, "ana.luz")["perceptron.ipynb"] == work()
    cli("grade", "perceptron", "--jobs", 1)
    assert "1 can get theirs" in cli("feedback", "perceptron")
    run("nbgrader", "fetch_feedback", "perceptron", cwd=home)
    (page,) = home.glob("perceptron/feedback/*/*.html")
    assert page.read_bytes() == (course.feedback("ana.luz", "perceptron") / "perceptron.html").read_bytes()
    cli("export", "perceptron")
    (row,) = read_rows(course.outbox / "perceptron-grades.csv")
    assert (row["id"], row["status"]) == ("ana.luz", "graded")
    assert float(row["score"]) >= 0.7 * float(row["max_points"])


def test_a_release_holds_the_released_files_and_nothing_else(course):
    write_file(course.released("perceptron") / "withdrawn.txt", "old")
    release(course, "perceptron")
    (course.released("perceptron") / "withdrawn.txt").unlink()
    done = release(course, "perceptron")
    files = read_tree(course.released("perceptron"))
    with zipfile.ZipFile(done.zip) as archive:
        assert {n.removeprefix("perceptron/"): archive.read(n) for n in archive.namelist()} == files
    assert read_tree(done.in_exchange) == files
    assert {"perceptron.ipynb", "figures.py", "data/iris.csv"} <= files.keys()
    assert not any("private" in name or b"BEGIN SOLUTION" in content for name, content in files.items())
    for folder in ("inbound", "feedback"):
        assert not (course.exchange / "linlab" / folder).stat().st_mode & (stat.S_IROTH | stat.S_IRGRP)


def test_a_stale_build_is_not_released(course):
    with course.master_script("perceptron").open("a") as script:
        script.write("# changed\n")
    with pytest.raises(LinlabError, match="linlab build"):
        release(course, "perceptron")


def test_collecting_before_a_release_says_what_to_do(course):
    with pytest.raises(LinlabError, match="linlab release perceptron"):
        collect_exchange(course, "perceptron")


def test_no_link_is_followed(course, send):
    folder = send("eva", "2026-03-10 10:00:00", {"notes.txt": "mine"})
    (folder / "perceptron.ipynb").symlink_to(course.source("perceptron") / "perceptron.ipynb")
    (folder / "tests").symlink_to(course.private("perceptron"))
    os.mkfifo(folder / "pipe")
    folder.with_name(folder.name.replace("eva", "ivo")).symlink_to(course.solved("perceptron"))
    collected = collect_exchange(course, "perceptron")
    assert course.students_who_submitted("perceptron") == ["eva"]
    assert list(collected.unplaced.values()) == ["it is not a folder"]
    assert sum("it is a link" in str(note) for note in collected.placed[0].notes) == 3
    kept = submitted(course, "eva") | read_tree(course.received)
    assert not any(b"def " in content for content in kept.values())


def test_the_latest_counts_and_every_one_is_kept(course, send):
    for day in (9, 7, 8):
        send("eva", f"2026-03-0{day} 10:00:00", {"perceptron.ipynb": work(str(day))})
    collect_exchange(course, "perceptron")
    assert submitted(course, "eva")["perceptron.ipynb"] == work("9")
    assert {work("7"), work("8"), work("9")} <= set(read_tree(course.received).values())
    before = snapshot(course)
    assert [p.change for p in collect_exchange(course, "perceptron").placed] == ["unchanged"]
    assert snapshot(course) == before


def test_the_same_answers_sent_late_are_not_late(course, send):
    for student in ("eva", "ivo"):
        send(student, "2026-03-10 10:00:00", {"perceptron.ipynb": work()})
    collect_exchange(course, "perceptron")
    for student, again in {"eva": work(name="Eva"), "ivo": work("changed")}.items():
        send(student, "2026-03-12 10:00:00", {"final.ipynb": again})
    changes = {p.student: (p.change, p.time.day) for p in collect_exchange(course, "perceptron").placed}
    assert changes == {"eva": ("same answers", 10), "ivo": ("updated", 12)}
    assert submitted(course, "eva")["submission_secret.txt"] == b"eva2026-03-12 10:00:00"


def test_a_collected_hand_in_cannot_be_changed_in_the_exchange(course, send):
    folder = send("eva", "2026-03-10 10:00:00", {"perceptron.ipynb": work("first")})
    collect_exchange(course, "perceptron")
    write_file(folder / "perceptron.ipynb", work("afterwards"))
    shutil.rmtree(course.submitted("eva", "perceptron"))
    collect_exchange(course, "perceptron")
    assert submitted(course, "eva")["perceptron.ipynb"] == work("first")
    assert handed_in_at(course.submitted("eva", "perceptron")) == datetime(2026, 3, 10, 10, 0, 0, 1, UTC)


def test_a_login_that_is_not_on_the_roster_is_pointed_out(course, send):
    enrol(course)
    for student in (BIA, "rui"):
        send(student, "2026-03-10 10:00:00", {"perceptron.ipynb": work()})
    assert collect_exchange(course, "perceptron").warnings == ["Collected, but not on the roster: rui."]


def test_doubtful_submissions_are_listed(course, send):
    send("..", "2026-03-10 10:00:00", {"perceptron.ipynb": work()})
    (send("eva", "2026-03-10 10:00:00", {"perceptron.ipynb": work()}) / "timestamp.txt").unlink()
    send("ivo", "2026-03-10 10:00:00 BRT", {"perceptron.ipynb": work()})
    causes = " ".join(collect_exchange(course, "perceptron").unplaced.values())
    assert all(words in causes for words in ("folder's name", "has not finished", "not in UTC"))
    assert not (course.root / "submitted").exists()


def test_work_sent_in_the_name_of_another_account_is_not_taken(course, send, monkeypatch):
    folder = send("nobody", "2026-03-10 10:00:00", {"perceptron.ipynb": work()})
    monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    collected = collect_exchange(course, "perceptron")
    assert collected.unplaced == {folder.name: "it was not sent from the account of nobody"}


def test_files_changed_after_the_deadline_are_pointed_out(course, send, cli):
    configure(course, extensions='ivo = "2999-01-01"', due="2020-03-10")
    for student in ("eva", "ivo", "ugo"):
        send(student, "2020-03-10 10:00:00", {"perceptron.ipynb": work()})
    # Ugo's latest hand-in is honest, but takes the time of the same answers in the backdated one.
    send("ugo", f"{datetime.now(UTC) + timedelta(hours=1):%Y-%m-%d %H:%M:%S}", {"perceptron.ipynb": work()})
    for command in ("collect", "status"):
        rows = re.split(r"(?m)^(?=\S)", cli(command, "perceptron"))
        assert [row.split()[0] for row in rows if "changed in the exchange" in row] == ["eva", "ugo"]
