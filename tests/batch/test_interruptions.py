"""Kills, a full disk, a second run and a busy machine change no grade.

LINLAB_KILLS=20 makes the first test kill that many runs.
"""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from batch.classes import dump, enrol, grade_now, stored, wait_for, wait_until_clean
from support import notebook, submit

from autograder.batch import run, worker
from autograder.batch.plan import make_plan
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree
from autograder.course.layout import Course

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("LINLAB_KILLS", "3"))
SIZE = max(12, 4 * KILLS)
# One commit a student, so that a run stores something long before it ends.
LINLAB = "import autograder.batch.run as r, autograder.cli.app as a; r.COMMIT_SECONDS = 0; a.main()"


@contextmanager
def grading(course, scratch, jobs):
    with subprocess.Popen(
        [sys.executable, "-c", LINLAB, "grade", "perceptron", "--jobs", str(jobs)],
        cwd=course.root,
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def state(course):
    return dump(course), read_tree(course.root / "autograded")


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def reach(moment, course, scratch, process):
    def written():
        return len(list(course.root.glob("autograded/*")))

    before = written()
    signs = {
        "a sandbox": lambda: any(scratch.glob("linlab-sandbox-*/*")),
        "a notebook": lambda: written() > before,
        # A commit is so short that it can be missed.
        "a commit": lambda: (course.root / "gradebook.db-journal").exists() or written() > before + 1,
    }
    wait_for(lambda: process.poll() is not None or signs[moment](), moment, pause=0.0005)


def test_the_run_after_any_kill_finishes_with_the_same_grades(course, scratch, unbroken):
    enrol(course, SIZE)
    rng, progress = random.Random(4), []
    for kill in range(KILLS):
        moment = ("a commit", "a sandbox", "a notebook")[kill % 3]
        with grading(course, scratch, jobs=1 + kill % 2) as process:
            reach(moment, course, scratch, process)
            time.sleep(0 if moment == "a commit" else rng.uniform(0, 0.05))
            os.kill(process.pid, signal.SIGSTOP)
            others = family(process)
            rng.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            assert process.wait() == -signal.SIGKILL
        wait_until_clean(others, scratch)
        rows = dump(course)
        progress.append(len(rows["linlab_result"]))
        assert len(rows["submitted_assignment"]) == progress[-1] < SIZE
    print("stored after each kill:", progress)
    assert progress[-1] > 0
    with grading(course, scratch, jobs=1) as process:
        assert f"{progress[-1]} already up to date" in process.communicate()[0]
    assert state(course) == unbroken(SIZE)
    assert list(scratch.iterdir()) == []


def test_two_runs_at_once_share_the_work(course, scratch, unbroken):
    enrol(course, 5)
    with grading(course, scratch, jobs=1) as first, grading(course, scratch, jobs=1) as second:
        said = first.communicate()[0] + second.communicate()[0]
    assert (first.returncode, second.returncode) == (0, 0)
    assert "0 already up to date" in said and "5 already up to date" in said
    assert state(course) == unbroken(5)
    assert list(scratch.iterdir()) == []


def test_jobs_and_order_change_nothing(course, unbroken):
    enrol(course, 5)
    grade_now(course, "perceptron", jobs=2, order=lambda students: students[::-1])
    assert state(course) == unbroken(5)


def test_a_loaded_machine_changes_nothing(course):
    """The answer and three rivals share one core, so it takes several times its limits by the clock."""
    (course.root / "course.toml").write_text('seed = "tests"\n[limits]\ncpu_seconds = 1\nwall_seconds = 1\n')
    course = Course.open(course.root)
    work = notebook()
    slow = "import time\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass"
    work["cells"].append({"cell_type": "code", "metadata": {}, "source": slow})
    submit(course, "slow", work)
    cores, rivals = os.sched_getaffinity(0), []
    with worker.Worker(make_plan(course, "perceptron", confined=True)) as grader:
        os.sched_setaffinity(0, {min(cores)})
        try:
            idle = grader.grade_folder("slow")
            rivals += [subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) for _ in range(3)]
            loaded = grader.grade_folder("slow")
        finally:
            os.sched_setaffinity(0, cores)
            for rival in rivals:
                rival.kill()
                rival.wait()
    assert (idle.graded.result.points, idle.graded.result.stopped) == (20, ())
    assert loaded == idle


def test_a_killed_worker_fails_the_run_and_loses_nothing(course, scratch, unbroken, regrade):
    enrol(course, SIZE)
    with grading(course, scratch, jobs=2) as process:
        wait_for(lambda: stored(course), "a result", pause=0.01)
        others = family(process)
        next(p for p in psutil.Process(process.pid).children() if "spawn_main" in str(p.cmdline())).kill()
        assert "A worker was killed" in process.communicate()[0]
    assert process.returncode == 1
    wait_until_clean(others, scratch)
    assert regrade().up_to_date > 0
    assert state(course) == unbroken(SIZE)


def test_a_full_disk_loses_nothing(course, unbroken, regrade, monkeypatch):
    enrol(course, 5)
    before, connect = dump(course), sqlite3.connect
    monkeypatch.setattr(run, "COMMIT_SECONDS", 1000)

    def cannot_grow(*args, **kwargs):
        db = connect(*args, **kwargs)
        db.execute("PRAGMA max_page_count = 1")  # SQLite keeps the pages that it has
        return db

    with monkeypatch.context() as patch, pytest.raises(LinlabError, match="disk is full"):
        patch.setattr(sqlite3, "connect", cannot_grow)
        regrade()
    assert dump(course) == before

    full = course.autograded("s001", "perceptron") / "perceptron.ipynb"
    full.unlink()
    write = Path.write_bytes

    def write_to_full_disk(path, data):
        return write(Path("/dev/full") if path.parent == full.parent else path, data)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(Path, "write_bytes", write_to_full_disk)
        regrade()
    assert dump(course) == before

    regrade()
    assert state(course) == unbroken(5)


def test_a_full_scratch_disk_is_our_fault(course, regrade, monkeypatch):
    submit(course, "ana", notebook())
    usage = worker.shutil.disk_usage(course.root)._replace(free=4096)
    monkeypatch.setattr(worker.shutil, "disk_usage", lambda _: usage)
    assert "64 MB free" in regrade().faults["ana"]
    assert stored(course) == 0
