"""A runaway costs only its own exercise, and course.toml can raise each limit."""

import os
import re
import signal

import pytest
from intake.edits import append, inside
from sandbox.probes import PLACES
from support import copy_course, hand_in, master, notebook

from autograder.batch.plan import make_plan
from autograder.checks.calls import Call, Stopped
from autograder.core.errors import GraderFault
from autograder.course.layout import Course
from autograder.intake.graft import Code
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session

pytestmark = pytest.mark.slow

SMALL = {"cpu_seconds": 0.6, "wall_seconds": 0.5, "memory_mb": 100, "output_mb": 1, "scratch_mb": 2}
RAISED = {"cpu_seconds": 5, "wall_seconds": 5, "memory_mb": 400, "output_mb": 4, "scratch_mb": 8}
SPIN = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass"
FILES = "for n in range(4): open(f'f{n}', 'wb').write(bytes(2**20))"


def server_with(limits, pristine, folder):
    file = copy_course(pristine, folder / "course").root / "course.toml"
    settings = file.read_text()
    for name, value in limits.items():
        settings, count = re.subn(rf"(?m)^{name} = \S+", f"{name} = {value}", settings)
        assert count == 1
    file.write_text(settings)
    course = Course.open(file.parent)
    return course, open_assignment(course, "perceptron").sandboxes(confined=True)


@pytest.fixture(scope="module")
def small(pristine, tmp_path_factory):
    course, server = server_with(SMALL, pristine, tmp_path_factory.mktemp("small"))
    with server:
        yield course, server


@pytest.fixture(scope="module")
def raised(pristine, tmp_path_factory):
    with server_with(RAISED, pristine, tmp_path_factory.mktemp("raised"))[1] as server:
        yield server


@pytest.fixture(scope="module")
def grade_small(small):
    course, server = small
    grader = make_plan(course, "perceptron", confined=True).assignment.grader(server)
    return lambda work, only=None: grader.grade(hand_in(work), only).result


def session_of(server, body, place="function"):
    source = f"import numpy as np\n{PLACES[place][0]}\n    " + body.replace("\n", "\n    ")
    session = Session(server, master(), Program([Code("cell 1", source)]))
    session.begin()
    return session


def outcome(server, body, place="function"):
    """Why a function with this body failed; empty if it did not."""
    with session_of(server, body, place) as session:
        try:
            return str(session.call(PLACES[place][1]).error or "")
        except Stopped as stop:
            return str(stop.of("it"))


def failures(result):
    return {e.name: e.status for e in result.exercises if e.status != "passed"}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (SPIN.format(1), "after 0.6 s of CPU time"),
        ("import time\nfor _ in range(150): time.sleep(0.01)", "waited for more than 0.5 s"),
        ("np.empty(200 << 20, 'u1')", "MemoryError"),
        ("return np.zeros(2 << 20, 'u1')", "the limit of 1 MB"),
        ("open('f', 'wb', 0).writelines([bytes(2**20)] * 3)", "File too large|more than 2 MB of files"),
        (FILES + "\nimport time; time.sleep(0.3)", "more than 2 MB of files"),
    ],
    ids=["cpu", "wall", "memory", "output", "one file", "scratch"],
)
def test_each_limit_holds_and_can_be_raised(small, raised, body, reason):
    for place in PLACES:
        assert re.search(reason, outcome(small[1], body, place))
    assert outcome(raised, body) == ""


@pytest.mark.parametrize(
    "body",
    [
        "for n in range(600): open(f'f{n}', 'w').close()",
        "for n in range(4): kept.append(tempfile.TemporaryFile()); kept[-1].write(bytes(2**20))",
        "for n in range(4):\n"
        "    with tempfile.TemporaryFile() as file:\n"
        "        file.write(bytes(2**20))\n"
        "        ctypes.CDLL(None).mmap(None, 4096, 1, 1, file.fileno(), 0)",
    ],
    ids=["empty files", "deleted but open", "deleted but mapped"],
)
def test_disk_cannot_be_hidden(small, body):
    body = f"import ctypes, tempfile, time\nkept = []\n{body}\ntime.sleep(5)"
    assert {outcome(small[1], body, place) for place in PLACES} == {"it wrote more than 2 MB of files"}


def test_a_sandbox_is_watched_while_another_is_in_use(small):
    server = small[1]
    later = f"import threading\ndef fill():\n    {FILES}\nthreading.Timer(0.3, fill).start()"
    with session_of(server, later) as first:
        (watch,) = server.watches
        first.call(Call("f", (), {}))
        for _ in range(20):
            if not watch.over_limit:
                assert outcome(server, "import time; time.sleep(0.2)") == ""
        assert watch.over_limit
        assert watch.has_exited()


def test_threads_are_limited(raised):
    body = "import threading, time\nthreading.stack_size(2**16)\n"
    body += (
        "for _ in range(99):\n    import _thread; _thread.start_new_thread(time.sleep, (9,))\ntime.sleep(9)"
    )
    assert {outcome(raised, body, place) for place in PLACES} == {"it started more than 64 threads"}


@pytest.mark.parametrize(
    ("lines", "status", "reason"),
    [
        ("while True: pass", "timeout", "CPU time"),
        ("while True: print('x' * 1000)", "timeout", "CPU time"),
        ("import threading; threading.Event().wait()", "timeout", "slept or waited"),
        ("import os; os._exit(0)", "error", "ended the Python process"),
        ("import ctypes; ctypes.string_at(0)", "error", "Segmentation fault"),
        ("import sys; sys.exit()", "error", "SystemExit"),
        ("np.ones(20 << 30, 'u1')", "error", "more memory than the limit"),
        ("while True: globals().setdefault('kept', []).append(bytes(20_000))", "error", "more memory"),
        (f"{FILES}\nimport time; time.sleep(5)", "error", "2 MB of files"),
    ],
    ids=["loop", "flood", "blocked", "exit", "crash", "sys.exit", "20 GB", "leak", "disk"],
)
def test_a_runaway_costs_only_its_own_exercise(grade_small, lines, status, reason):
    # The first exercise runs away, and the last is left out, as it needs much of the small limit itself.
    work = inside(notebook(pocket=""), "add_intercept", lines)
    result = grade_small(work)
    assert failures(result) == {"add_intercept": status, "pocket": "missing"}
    assert reason in result.exercises[0].message
    if "files" not in reason:
        assert str(result.exercises[0].line.message) == f"cell 7, line 8: {lines}"


def test_a_crash_in_a_helper_costs_once(grade):
    assert failures(grade(inside(notebook(), "predict", "import os; os._exit(0)"))) == {"predict": "error"}


def test_an_endless_loop_is_named_by_its_first_line(grade_small):
    loop = "while len(w):\n    for row in Xh:\n        row @ w"
    (exercise,) = grade_small(inside(notebook(), "predict", loop), "predict").exercises
    assert str(exercise.line.message) == "cell 10, line 9: while len(w):"


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["x = 1\nwhile True: pass"], r"CPU time, and was skipped \(cell \d+, line 2: while True: pass\)"),
        (["import os\nos._exit(1)"], "ended the Python process"),
        (["kept = []\nwhile True: kept.append(bytes(20_000))"], "more memory than the limit of 100 MB"),
        ([FILES], "2 MB of files, so only definitions were run"),
        (["import time", *["time.sleep(99)"] * 50], "slept or waited"),
        (["import time", *["time.sleep(0.2)"] * 50], "too long in all"),
    ],
    ids=["loop", "exit", "leak", "disk", "many", "slow in all"],
)
def test_a_runaway_in_an_added_cell_costs_nothing(grade_small, cells, note):
    work = notebook()
    work["cells"][:0] = append({"cells": []}, *cells)["cells"]
    result = grade_small(work, "error_rate")
    assert failures(result) == {}
    assert re.search(note, " ".join(map(str, result.stopped)))
    assert len(result.stopped) <= 4


def test_a_sandbox_killed_from_outside_is_our_fault(raised):
    with session_of(raised, "import os; return os.getpid()") as session:
        os.kill(session.call(Call("f", (), {})).value, signal.SIGKILL)
        with pytest.raises(GraderFault, match="killed from outside"):
            session.call(Call("f", (), {}))


def test_a_slow_but_right_answer_fits_the_defaults(grade):
    score = "sum(float(Xh[i][j]) * float(w[j]) for j in range(len(w)))"
    rows = "for i in range(len(Xh))"
    loops = {
        "predict": f"def predict(Xh, w):\n    return np.array([2 * ({score} >= 0) - 1 {rows}])",
        "margins": f"def margins(Xh, y, w):\n    return np.array([y[i] * {score} {rows}])",
    }
    assert failures(grade(notebook(**loops))) == {}
