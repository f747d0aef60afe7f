"""Formgrader's buttons, and nbgrader's commands behind them, do what Linlab's commands do."""

import json
import shutil

import pytest
from batch.classes import dump, grades, query
from samples import configure, snapshot, work
from support import copy_course, linlab, run, submit, variant

from autograder.core.files import read_tree, write_file
from autograder.exports.release import release

# nbgrader's API misspells an argument of its own.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Passing unrecognized arguments")]
NAME = "perceptron"
TIME = "2020-03-12 10:00:00.000001 UTC"


def pressed(reply):
    assert reply["success"], reply
    return reply.get("log", "")


def refused(reply):
    assert not reply["success"], reply
    return reply["log"]


def send(course, student, files):
    folder = course.exchange / "linlab/inbound" / f"{student}+{NAME}+{TIME}+abcdEFGH-_12"
    for name, content in (files | {"timestamp.txt": TIME, "submission_secret.txt": student}).items():
        write_file(folder / name, content)
    return folder


def fetchable(course):
    return sorted(read_tree(course.exchange / "linlab/feedback").values())


def page(course, student):
    return (course.feedback(student, NAME) / f"{NAME}.html").read_bytes()


def add_settings(course, text):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(text + "\n")


def points(course, student):
    return sum(score or 0 for (who, _), score in grades(course).items() if who == student)


@pytest.fixture(scope="module")
def graded_class(pristine, tmp_path_factory):
    course = copy_course(pristine, tmp_path_factory.mktemp("graded") / "course")
    release(course, NAME)
    send(course, "eva", {"Cópia de perceptron (1).ipynb": work()})
    send(course, "ivo", {"perceptron.ipynb": work(pocket=variant("returns_last"))})
    linlab(course, "collect", NAME)
    linlab(course, "grade", NAME, "--jobs", 1)
    return course


@pytest.fixture
def graded(course, graded_class):
    shutil.copytree(graded_class.root, course.root, dirs_exist_ok=True)
    return course


def test_generate_changes_nothing_in_a_built_assignment(graded, api):
    formgrader = api()
    before = snapshot(graded)
    assert "up to date" in pressed(formgrader.generate_assignment(NAME))
    assert snapshot(graded) == before
    assert "2 already up to date" in linlab(graded, "grade", NAME).stdout


def test_generate_builds_from_the_master_and_keeps_the_release_if_that_fails(course, api):
    def remove_what_was_built():
        shutil.rmtree(course.released(NAME))
        (course.source(NAME) / f"{NAME}.ipynb").unlink()

    remove_what_was_built()
    linlab(course, "build", NAME)  # here, as practice results differ in their last digits between machines
    released = read_tree(course.released(NAME))
    remove_what_was_built()
    pressed(api().generate_assignment(NAME))
    assert read_tree(course.released(NAME)) == released
    course.master_script(NAME).write_text('# %% exercise="broken" points=1\ndef broken(:\n')
    assert "notebook.py" in refused(api().generate_assignment(NAME))
    assert read_tree(course.released(NAME)) == released


def test_a_new_course_can_be_previewed_released_and_unreleased(course, api):
    row = api().get_assignment(NAME)
    assert (row["releaseable"], row["status"], row["release_path"]) == (True, "draft", f"assignments/{NAME}")
    pressed(api().release_assignment(NAME))
    assert read_tree(course.exchange / "linlab/outbound" / NAME) == read_tree(course.released(NAME))
    assert (course.outbox / f"{NAME}.zip").is_file()
    assert api().get_assignment(NAME)["status"] == "released"
    waiting = send(course, "eva", {"perceptron.ipynb": work()})
    pressed(api().unrelease(NAME))
    assert api().get_assignment(NAME)["status"] == "draft"
    assert waiting.is_dir() and course.released(NAME).is_dir()


def test_a_stale_build_is_not_released(course, api):
    with course.master_script(NAME).open("a") as script:
        script.write("# changed\n")
    assert "linlab build" in refused(api().release_assignment(NAME))
    assert not course.exchange.exists()


def test_collect_follows_no_link_and_keeps_what_arrived(course, api):
    release(course, NAME)
    (send(course, "eva", {}) / "perceptron.ipynb").symlink_to(course.solved(NAME) / "perceptron.ipynb")
    send(course, "ivo", {"mine.ipynb": work()})
    assert "it is a link" in pressed(api().collect(NAME))
    assert not any(b"def " in content for content in read_tree(course.submitted("eva", NAME)).values())
    assert work() in read_tree(course.received / NAME / "ivo").values()
    assert "unreadable" in refused(api().autograde(NAME, "eva"))
    assert points(course, "eva") == 0


def test_autograde_finds_the_work_whatever_it_is_called(course, api, tmp_path):
    write_file(course.submitted("eva", NAME) / "Untitled7.ipynb", work())
    write_file(course.submitted("ivo", NAME) / "mine.py", "import numpy as np\n" + variant("ones_last"))
    twin = copy_course(course, tmp_path / "twin")
    pressed(api().autograde(NAME, "eva"))
    assert {student for student, _ in grades(course)} == {"eva"}
    pressed(api().autograde(NAME, "ivo"))
    linlab(twin, "grade", NAME, "--jobs", 1)
    assert points(course, "eva") == 20
    assert grades(course) == grades(twin)
    assert read_tree(course.root / "autograded") == read_tree(twin.root / "autograded")
    assert [row["autograded"] for row in api().get_submissions(NAME)] == [True, True]


def test_the_marker_sees_that_a_file_cut_short_is_unreadable(course, api):
    submit(course, "eva", work()[:900])
    assert "eva is unreadable" in refused(api().autograde(NAME, "eva"))
    (row,) = api().get_notebook_submissions(NAME, NAME)
    assert row["flagged"] and row["needs_manual_grade"]
    (cell,) = json.loads((course.autograded("eva", NAME) / f"{NAME}.ipynb").read_bytes())["cells"]
    assert "is unreadable" in "".join(cell["source"])
    assert set(grades(course).values()) == {None}


def test_nbgraders_late_plugin_stores_no_penalty(course, api):
    add_settings(course, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    configure(course, due="2020-03-10")
    submit(course, "eva", work()).with_name("timestamp.txt").write_text(TIME)
    pressed(api().autograde(NAME, "eva"))
    with api().gradebook as book:
        assert book.find_submission(NAME, "eva").total_seconds_late > 0
    assert query(course, "SELECT late_submission_penalty FROM submitted_notebook") == [(None,)]
    assert points(course, "eva") == 20


def test_feedback_is_written_at_once_but_waits_for_the_deadline(graded, api):
    configure(graded, due="2999-01-01")
    pressed(api().generate_feedback(NAME))
    assert page(graded, "eva") != page(graded, "ivo")
    for student in (None, "eva"):
        assert "2999-01-01" in refused(api().release_feedback(NAME, student))
    assert fetchable(graded) == []


def test_feedback_goes_to_one_student_or_to_all(graded, api):
    pressed(api().generate_feedback(NAME, "eva"))
    assert page(graded, "eva") and fetchable(graded) == []
    pressed(api().release_feedback(NAME, "ivo"))
    assert fetchable(graded) == [page(graded, "ivo")]
    pressed(api().release_feedback(NAME))
    assert fetchable(graded) == sorted([page(graded, "eva"), page(graded, "ivo")])


def test_a_failure_is_shown_as_one(course, api):
    assert "linlab release" in refused(api().collect(NAME))
    assert "submitted/eva" in refused(api().autograde(NAME, "eva"))
    assert "linlab grade" in refused(api().generate_feedback(NAME))
    assert "linlab grade" in refused(api().release_feedback(NAME))
    assert "no assignment 'week9'" in refused(api().generate_assignment("week9"))


def test_a_slip_in_the_settings_does_not_bring_back_nbgraders_own_steps(course, api):
    submit(course, "eva", work())
    (course.root / "course.toml").write_text("seed = ")
    assert "course.toml:1: this is not valid" in refused(api().autograde(NAME, "eva"))
    assert "course.toml:1: this is not valid" in refused(api().collect(NAME))
    assert not (course.root / "autograded").exists()


def test_two_exchanges_are_refused_by_name(course, api, tmp_path):
    add_settings(course, f"c.Exchange.root = '{tmp_path}/other'")
    log = refused(api().release_assignment(NAME))
    assert f"{tmp_path}/other" in log and str(course.exchange) in log


def test_the_instructors_own_settings_still_count(course, api):
    add_settings(course, "c.CourseDirectory.student_id_exclude = 'tutor'")
    add_settings(
        course, f"c.Autograde.post_convert_hook = lambda **_: open('{course.root}/ran', 'w').close()"
    )
    for student in ("eva", "tutor"):
        submit(course, student, work())
    pressed(api().autograde("percep*", "*"))
    assert {student for student, _ in grades(course)} == {"eva"}
    assert (course.root / "ran").exists()


def test_nbgraders_commands_succeed_and_fail_as_linlabs_do(graded):
    before = dump(graded)
    assert "2 unchanged" in run("nbgrader", "collect", NAME, cwd=graded).stderr
    run("nbgrader", "generate_assignment", NAME, "--force", cwd=graded)
    assert dump(graded) == before
    configure(graded, due="2999-01-01")
    for words, cause in (
        (["release_feedback", NAME], "2999-01-01"),
        (["autograde", NAME, "--student", "nobody"], "submitted/nobody"),
    ):
        said = run("nbgrader", *words, cwd=graded, ok=False).stderr
        assert cause in said and "Traceback" not in said
