"""The demo, run as the README gives it, and the course that it leaves."""

import csv
import re
import subprocess
from urllib.parse import unquote

import pytest
from support import CHECKOUT, ROOT, linlab, master

from autograder.core.files import read_tree
from autograder.course.layout import Course
from autograder.demo.people import SLIPS, STYLES, simulate_class
from autograder.kinds.open import open_assignment

pytestmark = pytest.mark.slow


def checkout_state():
    return subprocess.run(["git", "status", "--porcelain"], cwd=ROOT, capture_output=True, check=False).stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    commands = re.findall(r"^uv run ([^#\n]*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert [command.split() for command in commands[:2]] == [["linlab", "demo"], ["pytest"]]
    folder, before = tmp_path_factory.mktemp("demo"), checkout_state()
    done = linlab(ROOT, "demo", "--dir", folder)
    assert (done.stderr, checkout_state()) == ("", before)
    return Course.open(folder), done.stdout


def test_the_class_gets_the_grades_that_it_earned(demo):
    course, printed = demo
    with (course.outbox / "perceptron-grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["first_name"]: row for row in csv.DictReader(file)}
    scores = {name: float(row["score"]) for name, row in rows.items() if row["score"]}
    assert [scores[name] for name in ("Ana", "Chiara", "Goran", "Hana", "Davi", "Emeka")] == [20] * 4 + [
        0,
        15,
    ]
    assert all(0 < scores[name] < 20 for name in ("Bruno", "Farah", "Inês", "Kofi"))
    assert (rows["Jun"]["status"], rows["Lena"]["status"]) == ("unreadable", "missing")
    assert "pocket: timeout" in printed and re.search("Chiara.* in a pair, with Goran", printed)
    assert "1 team among them" in (course.outbox / "perceptron-report.html").read_text()
    page = unquote(re.search(r"feedback: +file://(\S+)", printed)[1])
    assert "Store a copy" in (ROOT / page).read_text()


def test_students_fetch_their_own_page_and_nothing_secret(demo):
    course, _ = demo
    fetched = sorted(course.root.glob("simulated-students/*/perceptron/feedback/*/*.html"))
    assert [path.read_bytes() for path in fetched] == [
        path.read_bytes() for path in sorted(course.root.glob("feedback/*/perceptron/*.html"))
    ]
    assert len(fetched) == 11
    exchange = read_tree(course.exchange / "linlab")
    outbound = {
        name.split("/", 2)[2]: data for name, data in exchange.items() if name.startswith("outbound/")
    }
    assert outbound == read_tree(course.released("perceptron"))
    assert not any("private" in name for name in exchange)
    pages = "\n".join(data.decode() for name, data in exchange.items() if name.startswith("feedback/"))
    for secret in ("np.flatnonzero(margins", "possible_pockets", "assert_close", "SOLUTION"):
        assert secret not in pages


def test_it_leaves_a_working_course(demo):
    course, _ = demo
    assert course.assignments() == CHECKOUT.assignments()
    assert "10 already up to date" in linlab(course, "grade", "perceptron").stdout


@pytest.mark.parametrize("name", CHECKOUT.assignments())
def test_a_class_can_be_simulated_for_any_assignment(name):
    people = list(simulate_class(master(name), open_assignment(CHECKOUT, name).sample_answers(), 20))
    assert len({person.id for person in people}) == len({person.notebook for person in people}) == 20
    assert {STYLES, SLIPS} <= {person.hands_in for person in people}


def test_students_who_are_called_right_have_full_marks(grade):
    people = list(simulate_class(master(), open_assignment(CHECKOUT, "perceptron").sample_answers(), 60))
    results = [grade(person.notebook) for person in people if person.hands_in == STYLES]
    assert len(results) > 10
    assert [(result.points, result.held) for result in results] == [(20, {})] * len(results)


def test_an_unknown_assignment_makes_no_course(tmp_path):
    assert "Choose from: perceptron" in linlab(tmp_path, "demo", "nothing", "--dir", "x", ok=False).stderr
    assert not (tmp_path / "x").exists()
