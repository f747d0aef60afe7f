"""A term between real, separate accounts, and what each of them cannot read."""

import os
import shutil
from types import SimpleNamespace

import pytest
from interop.accounts import machine
from samples import read_rows, work
from support import variant

NAME = "perceptron"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        os.geteuid() != 0 or not shutil.which("useradd"), reason="making accounts needs root and useradd"
    ),
]


@pytest.fixture(scope="module")
def people():
    """Eva's own group is the instructor's too, as on many shared machines."""
    with machine() as (add, groups):
        yield SimpleNamespace(
            teacher=add("teacher", "users", "markers"),
            marker=add("marker", "guests", "markers"),
            eva=add("eva", "users"),
            ivo=add("ivo", "guests"),
            markers=groups["markers"],
        )


def new_course(teacher, name, umask):
    teacher.umask = umask
    teacher.linlab("init", name)
    return teacher.home / name


def public_part(root):
    """The released files, and the folders above them in the exchange."""
    outbound = root / "exchange/linlab/outbound"
    return {root / "exchange", outbound.parent, outbound, *outbound.rglob("*")}


def test_a_term_from_release_to_fetched_feedback(people):
    teacher, eva, ivo = people.teacher, people.eva, people.ivo
    root = new_course(teacher, "term", 0o002)
    inbound, returned = root / "exchange/linlab/inbound", root / "exchange/linlab/feedback"
    assert eva.readable(root) == ivo.readable(root) == set()
    teacher.press(f"generate_assignment {NAME}", f"release_assignment {NAME}", cwd=root)

    for student, answers in ((eva, work()), (ivo, work(pocket=variant("returns_last")))):
        settings = f"c.Exchange.root = '{root}/exchange'\nc.CourseDirectory.course_id = 'linlab'\n"
        student.write("nbgrader_config.py", settings)
        student.nbgrader("fetch_assignment", NAME)
        student.write(f"{NAME}/{NAME}.ipynb", answers.decode())
        student.nbgrader("submit", NAME)
    ivo.nbgrader("submit", NAME, "--student", eva.name)

    assert f"not sent from the account of {eva.name}" in teacher.press(f"collect {NAME}", cwd=root)
    teacher.press(f"autograde {NAME} {eva.name}", cwd=root)
    assert "1 graded, 0 unreadable, 1 already" in teacher.linlab("grade", NAME, cwd=root)
    teacher.press(f"generate_feedback {NAME}", f"release_feedback {NAME} {eva.name}", cwd=root)
    assert len(list(returned.iterdir())) == 1
    teacher.linlab("feedback", NAME, cwd=root)
    export = teacher.home / "grades.csv"
    teacher.linlab("export", NAME, "--to", export, cwd=root)
    teacher.nbgrader("export", cwd=root)
    teacher.write(root / "roster.csv", "id\n")
    scores = {row["id"]: float(row["earned"]) for row in read_rows(export)}
    assert scores[eva.name] >= 20 and scores[eva.name] > scores[ivo.name] >= 15

    # As in nbgrader, a hand-in and a page are guarded by random names, in folders that cannot be listed.
    by_secret_name = {*inbound.rglob("*"), *returned.iterdir()}
    assert all(path.exists() for path in (root / "grades.csv", root / "received", root / "autograded"))
    for student in (eva, ivo):
        student.nbgrader("fetch_feedback", NAME)
        (page,) = student.home.glob(f"{NAME}/feedback/*/*.html")
        assert page.read_bytes() == (root / "feedback" / student.name / NAME / f"{NAME}.html").read_bytes()
        assert student.readable(root, export) - by_secret_name == public_part(root)


def test_a_strict_umask_leaves_the_exchange_open_and_an_open_course_is_closed(people):
    teacher, students = people.teacher, (people.eva, people.ivo)
    root = new_course(teacher, "older", 0o077)
    teacher.linlab("release", NAME, cwd=root)
    assert [student.readable(root) for student in students] == [public_part(root)] * 2
    teacher.run("chmod", "-R", "go+rX", root)
    assert all(root / "gradebook.db" in student.readable(root) for student in students)
    teacher.linlab("status", cwd=root)
    assert [student.readable(root) for student in students] == [public_part(root)] * 2


def test_a_course_shared_with_markers_stays_so(people):
    teacher, marker = people.teacher, people.marker
    root = new_course(teacher, "shared", 0o077)
    teacher.linlab("release", NAME, cwd=root)
    teacher.run("chgrp", "-R", people.markers, root)
    teacher.run("chmod", "-R", "g+rwX", root)
    teacher.run("find", root, "-type", "d", "-exec", "chmod", "g+s", "{}", "+")
    teacher.write("mine.ipynb", work(student_id="eva").decode())
    teacher.write("roster.csv", "id,name\neva,Eva Luz\n")
    teacher.run("mkdir", "mail")
    teacher.run("mv", "mine.ipynb", "mail")
    teacher.linlab("roster", "../roster.csv", cwd=root)
    teacher.linlab("collect", NAME, "../mail", cwd=root)
    assert "1 graded" in marker.linlab("grade", NAME, cwd=root)
    teacher.linlab("feedback", NAME, "--preview", cwd=root)
    assert marker.readable(root) == teacher.readable(root) == {root, *root.rglob("*")}
    assert people.eva.readable(root) == people.ivo.readable(root) == public_part(root)
