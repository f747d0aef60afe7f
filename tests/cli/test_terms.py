"""Whole terms, run with the commands that docs/running-a-term.md gives."""

import re
import shlex
import shutil
import sqlite3
import zipfile
from contextlib import closing
from xml.etree import ElementTree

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
    WRITTEN,
    configure,
    enrol,
    mark,
    read_rows,
    snapshot,
    work,
    zipped,
)
from support import CHECKOUT, ROOT, master, submit

from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.settings import read_settings
from autograder.exports.export import export
from autograder.gradebook.database import connect
from autograder.gradebook.standing import max_points

pytestmark = pytest.mark.slow

MANUAL = "".join((ROOT / "docs" / page).read_text() for page in ("running-a-term.md", "downloads.md"))
SECTIONS = dict(re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", MANUAL))
AUTOMATIC = master().max_points
# Wrong only on inputs wider than any that the tests draw, until they are mended.
NARROW = "def add_intercept(X):\n    return np.column_stack([np.ones(len(X)), X])[:, :40]"
MENDED_TEST = """

@exercise("add_intercept")
def test_wide_data_keeps_every_feature(student):
    "Wide data keeps every feature."
    assert np.shape(student.add_intercept(np.ones((1, 60)))) == (1, 61)
"""
BIAS_WORK = work(**{WRITTEN: "Because the classes overlap."})


@pytest.fixture
def follow(cli):
    """Run the commands of one section of the page, and return what each printed."""

    def follow(section):
        lines = re.findall(r"(?m)^linlab (.+)", SECTIONS[section])
        assert lines
        return [cli(*shlex.split(line), *["--jobs", 1] * line.startswith("grade")) for line in lines]

    return follow


def put(course, files):
    for name, content in files.items():
        write_file(course.root / name, content)


def out_of_ten(course, points):
    with connect(course) as db:
        return round(10 * points / max_points(db, "perceptron"), 2)


def mend_and_regrade(course, cli, follow):
    """Return the points that the mended test costs Rui."""
    with (course.private("perceptron") / "test_perceptron.py").open("a") as tests:
        tests.write(MENDED_TEST)
    assert "2 out of date" in cli("status", "perceptron")
    before = course.gradebook.read_bytes()
    cli("grade", "perceptron", "--dry-run", "--jobs", 1)
    assert course.gradebook.read_bytes() == before and not course.backups.exists()
    dry, real = follow("Regrades")
    assert "1 of 2 out-of-date scores would change" in dry and BIA not in dry
    (backup,) = course.backups.iterdir()
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute("SELECT total(auto_score) FROM grade").fetchone() == (2 * AUTOMATIC,)
    assert "2 graded" in real
    assert "2 already up to date" in cli("grade", "perceptron", "--jobs", 1)
    return float(re.search(rf"{RUI}.* -([\d.]+)", dry)[1])


def test_a_term_on_moodle(course, cli, follow):
    course = configure(course)
    download = {
        f"{BIA_IN_MOODLE}/tp1.ipynb": BIAS_WORK,
        f"{RUI_IN_MOODLE}/p.ipynb": work(add_intercept=NARROW),
    }
    put(course, {"participants.csv": ROSTER, "worksheet.csv": WORKSHEET, "submissions.zip": zipped(download)})

    def grades():
        cli("export", "perceptron", "--format", "moodle")
        return [row["Nota"] for row in read_rows(course.outbox / "perceptron-moodle.csv")]

    def spelt(*points):
        return [f"{out_of_ten(course, p):.2f}".replace(".", ",") for p in points]

    follow("Handing work out")
    assert (course.outbox / "perceptron.zip").exists()
    said = follow("From Moodle, in four commands")
    assert len(said) == 4
    assert f"written answers await a mark: {BIA} (Question 1)" in said[-1]
    assert read_rows(course.outbox / "perceptron-moodle.csv") == [
        {
            "Identificador": "Participante72",
            "Nota": spelt(0.9 * AUTOMATIC)[0],
            "Última modificação (nota)": "-",
        }
    ]

    (status,) = follow("Who needs a person")
    assert "2 graded, 1 missing, 1 awaiting marks, 1 late" in status
    follow("Exports")
    _, rui, noe = read_rows(course.outbox / "perceptron-grades.csv")
    assert "8 h 16 min late" in rui["lateness"] and rui["lateness"] in status
    assert (rui["handed_in"], noe["status"], noe["score"]) == ("2026-03-11 08:15:00-03:00", "missing", "")
    assert [row["total"] for row in read_rows(course.root / "term.csv")] == [
        f"{AUTOMATIC:g}",
        rui["score"],
        "",
    ]
    follow("Feedback")
    assert rui["lateness"] in (course.feedback(RUI, "perceptron") / "perceptron.html").read_text()

    mark(course, 1, "Well argued.")
    configure(course, extensions=f'{RUI} = "2026-03-12"')
    assert grades() == spelt(AUTOMATIC + 1, AUTOMATIC)
    lost = mend_and_regrade(course, cli, follow)
    assert grades() == spelt(AUTOMATIC + 1, AUTOMATIC - lost)

    follow("Feedback")
    with zipfile.ZipFile(course.outbox / "perceptron-feedback-moodle.zip") as archive:
        pages = {name.split("_", 1)[1]: archive.read(name) for name in archive.namelist()}
    assert list(pages) == [f"{number}_assignsubmission_file_/feedback.html" for number in (71, 72)]
    assert [b"Well argued." in page for page in pages.values()] == [True, False]

    mark(course, 1, "Extra credit.", extra=100)
    assert grades()[0] == "10,00"


def test_a_term_on_canvas(course, cli, follow):
    course = configure(course)
    download = {
        "assunçãoluzbia_611_9001_perceptron.ipynb": work(),
        "pradojrrui_LATE_612_9002_perceptron-1.ipynb": work(add_intercept=NARROW),
    }
    times = f"id;handed_in\n{BIA};2026-03-10 20:00\n{RUI};2026-03-12 08:00\n"
    put(course, {"gradebook.csv": CANVAS_GRADEBOOK, "submissions.zip": zipped(download), "times.csv": times})

    def grades():
        cli("export", "--format", "canvas", "--to", "canvas.csv")
        return {row["ID"]: row["perceptron (880)"] for row in read_rows(course.root / "canvas.csv")}

    def spelt(bia, rui):
        return {
            "": "10",
            "611": f"{out_of_ten(course, bia):g}",
            "612": f"{out_of_ten(course, rui):g}",
        }

    said = follow("From Canvas, in four commands")
    assert len(said) == 4
    assert f"unknown, so no late penalty was applied: {BIA}, {RUI}" in said[-1]
    possible, _, rui = read_rows(course.outbox / "perceptron-canvas.csv")
    assert possible["Student"] == "    Points Possible"
    assert list(rui) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "perceptron (880)"]
    assert list(rui.values())[:5] == ["Prado, Jr., Rui", "612", RUI, "rui", "Noite"]
    assert "Canvas marked it late" in cli("status")
    assert grades() == spelt(AUTOMATIC, AUTOMATIC)

    follow("Times that a download lacks")
    assert grades() == spelt(AUTOMATIC, 0.8 * AUTOMATIC)
    configure(course, extensions=f'{RUI} = "2026-03-11"')
    assert grades() == spelt(AUTOMATIC, 0.9 * AUTOMATIC)
    lost = mend_and_regrade(course, cli, follow)
    assert grades() == spelt(AUTOMATIC, 0.9 * (AUTOMATIC - lost))
    said = cli("feedback", "perceptron")
    assert "perceptron-feedback-canvas.zip with Re-upload Submissions" in said and "send their" not in said

    shutil.rmtree(course.root / "submitted")
    assert grades() == spelt(AUTOMATIC, 0.9 * (AUTOMATIC - lost))


@pytest.mark.parametrize(
    ("file", "roster", "stand_in", "then"),
    [
        (f"{BIA_IN_MOODLE}/a.ipynb", ROSTER, "participant-71", ["--worksheet", "w.csv"]),
        ("assunçãoluzbia_611_9001_a.ipynb", ROSTER, "canvas-611", []),
        ("assunçãoluzbia_611_9001_a.ipynb", CANVAS_GRADEBOOK, "canvas-611", None),
    ],
    ids=["Moodle", "Canvas, by name", "Canvas, by its gradebook alone"],
)
def test_work_graded_before_the_roster_reaches_its_student(course, cli, file, roster, stand_in, then):
    put(course, {"d.zip": zipped({file: BIAS_WORK}), "w.csv": WORKSHEET, "r.csv": roster})
    assert "linlab roster" in cli("collect", "perceptron", "d.zip")
    cli("grade", "perceptron", "--jobs", 1)
    mark(course, 1, "Well argued.", stand_in)
    assert ("collect again" in cli("roster", "r.csv")) == (then is not None)
    if then is not None:
        cli("collect", "perceptron", "d.zip", *then)
    scores = {row["id"]: row["score"] for row in read_rows(export(course, "perceptron").paths[0])}
    assert scores == {BIA: f"{AUTOMATIC + 1:g}", RUI: "", NOE: ""}
    assert (course.autograded(BIA, "perceptron") / "perceptron.ipynb").exists()
    assert not list(course.root.rglob(stand_in))
    submit(course, stand_in, work())  # its old rows must not stand in the way of new ones
    cli("grade", "perceptron", "--jobs", 1)
    assert read_rows(export(course, "perceptron").paths[0])[-1]["score"] == f"{AUTOMATIC:g}"


def test_a_file_is_placed_by_hand_as_the_page_says(course, follow):
    enrol(course, "id,name\n0026003,Eva Mar\n")
    put(course, {"mail/Untitled7.ipynb": work()})
    follow("Any other zip or folder")
    assert course.students_who_submitted("perceptron") == ["0026003"]


def test_feedback_waits_for_the_last_extension(course, cli):
    course = configure(course, extensions=f'{NOE} = "2999-01-01"\nnobody = "2026-04-01"')
    download = zipped({f"{BIA_IN_MOODLE}/a.ipynb": work()})
    put(course, {"d.zip": download, f"submitted/{RUI}/perceptron/submission_secret.txt": "s"})
    submit(course, RUI, work())
    enrol(course)
    cli("collect", "perceptron", "d.zip")
    with pytest.raises(LinlabError, match="linlab grade perceptron"):
        cli("feedback", "perceptron")
    cli("grade", "perceptron", "--jobs", 1)
    with pytest.raises(LinlabError, match=r"2999-01-01 23:59.*--force"):
        cli("feedback", "perceptron")
    assert not course.outbox.exists() and not course.exchange.exists()
    assert "for nobody, but no student has that id" in cli("feedback", "perceptron", "--force")
    assert len([*course.outbox.glob("*.zip"), *course.exchange.rglob("*.html")]) == 2


def test_status_names_everyone_who_needs_a_person(course, cli):
    (course.root / "course.toml").write_text('seed = "tests"\n[limits]\ncpu_seconds = 1\n')
    stripped = re.sub(rb'"(grade_)?id": "[^"]*"', b'"x": ""', work())
    hand_ins = {
        "fine": work(),
        "damaged": work()[:-20],
        "stripped": stripped,
        "looping": work(pocket="def pocket(*args, **options):\n    while True: pass"),
        "nosy": work(add_intercept=f"def add_intercept(X):\n    open({str(course.gradebook)!r})"),
        BIA: BIAS_WORK,
        RUI: BIAS_WORK,
    }
    enrol(course)
    for student, content in hand_ins.items():
        submit(course, student, content)
    cli("grade", "perceptron", "--jobs", 1)
    mark(course, 1, "")
    submit(course, BIA, work(**{WRITTEN: "On second thoughts, no."}))
    cli("grade", "perceptron", "--jobs", 1)
    submit(course, "new", work())
    before = snapshot(course)
    said = cli("status", "perceptron")
    assert snapshot(course) == before
    expected = {
        NOE: "missing",
        "new": "ungraded",
        "damaged": "unreadable: perceptron.ipynb: it is cut short",
        "stripped": "repaired: ",
        "looping": "timed out: pocket",
        "nosy": "stopped by the sandbox: ",
        RUI: "awaiting marks: Question 1",
        BIA: "changed since marked: Question 1",
    }
    for student, words in expected.items():
        assert re.search(rf"(?m)^{student} .*{words}", said), said
    assert not re.search("(?m)^fine ", said)
    scores = {row["id"]: row["score"] for row in read_rows(export(course, "perceptron").paths[0])}
    assert [student for student, score in scores.items() if not score] == [NOE, "damaged", "new"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["export", "--format", "moodle"], "one assignment at a time"),
        (["export", "perceptron", "--format", "moodle"], "--worksheet CSV"),
        (["export", "perceptron", "--format", "canvas"], "No student has a Canvas id"),
        (["collect", "perceptron", "--assign", "a=b"], "Name its zip or folder"),
        (["accept", "perceptron"], "--all"),
        (["accept", "perceptron", "nobody"], "Nobody has the id"),
        (["roster", "absent.csv"], "There is no file"),
        *(
            ([command, "nope"], "no assignment 'nope'")
            for command in ("release", "collect", "status", "feedback", "export")
        ),
    ],
)
def test_a_command_that_cannot_work_says_why(course, cli, args, cause):
    submit(course, BIA, work())
    with pytest.raises(LinlabError, match=cause):
        cli(*args)


def test_the_quiz_is_exported_for_moodle(tmp_path):
    path = export(CHECKOUT, "quiz", "moodle-xml", tmp_path / "quiz.xml").paths[0]
    assert ElementTree.parse(path).findall("question/answer")


def test_the_example_of_the_settings_page_is_valid(tmp_path):
    (example,) = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/course-toml.md").read_text())
    write_file(tmp_path / "course.toml", example)
    assert read_settings(tmp_path / "course.toml").deadline("perceptron", "0026002").extended
