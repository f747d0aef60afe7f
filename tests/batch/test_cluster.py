"""`linlab grade --scheduler`, against a scheduler and workers that the tests start on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from batch.classes import dump, enrol, stored, wait_for, wait_until_clean
from distributed import Client
from support import BIN, linlab, notebook, submit

from autograder.batch import cluster, remote
from autograder.batch.plan import make_plan
from autograder.batch.run import grade_class
from autograder.core.errors import LinlabError
from autograder.core.files import read_tree, write_file
from autograder.gradebook.submission import find_submission

pytestmark = pytest.mark.slow

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, *args, **env):
    with (
        (folder / "dask.log").open("a") as log,
        subprocess.Popen(
            [BIN / "dask", *args, *ON_LOOPBACK],
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder)} | env,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scheduler")
    file = folder / "scheduler.json"
    with dask(folder, "scheduler", "--port", "0", "--scheduler-file", file):
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"), "the scheduler", 0.05)
        with Client(json.loads(file.read_text())["address"], set_as_default=False) as client:
            yield client


@pytest.fixture
def start_workers(scheduler, scratch):
    def start(*names, **env):
        options = ["--no-nanny", "--nthreads", "1", "--name"]
        workers = [
            stack.enter_context(dask(scratch, "worker", scheduler.scheduler.address, *options, name, **env))
            for name in names
        ]
        wait_for(lambda: len(scheduler.nthreads()) == len(names), "the workers", 0.05)
        return workers

    with ExitStack() as stack:
        yield start
    wait_for(lambda: not scheduler.nthreads(), "the workers to leave", 0.05)


def grade_there(course, address, watch=iter):
    def runner(students):
        return watch(cluster.grade_on_cluster(make_plan(course, "perceptron", True), students, address))

    return grade_class(course, "perceptron", runner)


def test_a_worker_killed_midway_changes_no_grade(
    course, scheduler, start_workers, scratch, unbroken, monkeypatch
):
    enrol(course, 12)
    workers, others, read = start_workers("one", "two"), [], []
    monkeypatch.setattr(cluster, "find_submission", lambda *who: read.append(who) or find_submission(*who))

    def kill_one(results):
        for count, done in enumerate(results):
            assert len(read) - count <= 2 * 2 * 2  # two batches of two for each thread
            if count == 3:
                others.extend(p for w in workers for p in psutil.Process(w.pid).children(recursive=True))
                busy = [address for address, tasks in scheduler.processing().items() if tasks]
                psutil.Process(scheduler.run(os.getpid)[busy[0]]).kill()
            yield done

    outcome = grade_there(course, scheduler.scheduler.address, kill_one)
    assert (outcome.faults, len(outcome.changes), len(scheduler.nthreads())) == ({}, 12, 1)
    assert (dump(course), read_tree(course.root / "autograded")) == unbroken(12)
    assert others
    wait_until_clean(others, scratch)


def test_the_workers_copy_is_out_of_the_sandboxs_reach(course, scheduler, start_workers, scratch):
    start_workers("one")
    look = """import os
released = os.path.dirname(os.path.realpath("data"))
open(released + "/../../source/perceptron/private/notebook.py")"""
    work = notebook()
    work["cells"].append({"cell_type": "code", "metadata": {}, "source": look})
    submit(course, "ana", work)
    seen = []

    def record(results):
        for done in results:
            seen.append((done, list(scratch.glob("linlab-course-*/source/perceptron/private/notebook.py"))))
            yield done

    grade_there(course, scheduler.scheduler.address, record)
    ((done, copies),) = seen
    (refusal,) = map(str, done.graded.result.stopped)
    assert len(copies) == 1
    assert "PermissionError" in refusal and str(course.root) not in refusal


def test_another_version_is_refused_by_name(course, scheduler, start_workers, tmp_path):
    write_file(tmp_path / "old/linlab-0.0.7.dist-info/METADATA", "Name: linlab\nVersion: 0.0.7\n")
    start_workers("stale", PYTHONPATH=str(tmp_path / "old"))
    submit(course, "ana", notebook())
    with pytest.raises(LinlabError, match=r"worker stale has Linlab 0\.0\.7"):
        grade_there(course, scheduler.scheduler.address)
    assert stored(course) == 0
    # One that joins after the run has begun is refused by its first task.
    late = scheduler.submit(remote.grade_batch, remote.linlab_version(), "run", b"", b"")
    with pytest.raises(LinlabError, match=r"worker stale has Linlab 0\.0\.7"):
        late.result()


def test_a_worker_that_cannot_confine_refuses(course, scheduler, start_workers, tmp_path):
    write_file(tmp_path / "site-packages/pyseccomp.py", "raise RuntimeError('Unable to find libseccomp')")
    start_workers("bare", PYTHONPATH=str(tmp_path / "site-packages"))
    submit(course, "ana", notebook())
    with pytest.raises(LinlabError, match=r"worker bare refused: .*cannot be confined"):
        grade_there(course, scheduler.scheduler.address)
    assert stored(course) == 0


def test_a_cluster_without_workers_is_given_up(course, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0)
    submit(course, "ana", notebook())
    with pytest.raises(LinlabError, match="no worker"):
        grade_there(course, scheduler.scheduler.address)


def test_a_closed_port_gets_one_line(course):
    submit(course, "ana", notebook())
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        (line,) = linlab(course, "grade", "perceptron", "--scheduler", address, ok=False).stderr.splitlines()
    assert f"No Dask scheduler could be reached at '{address}'" in line


def test_the_missing_extra_is_named(course, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    submit(course, "ana", notebook())
    with pytest.raises(LinlabError, match=r"linlab\[cluster\]"):
        grade_there(course, "tcp://127.0.0.1:0")


def test_a_lost_scheduler_gets_one_line_on_an_older_dask(course, scheduler, monkeypatch):
    def closed(client):
        client.close()
        raise Exception("Tried sending message after closing.")

    monkeypatch.delattr("distributed.client.ClosedClientError", raising=False)
    monkeypatch.setattr(cluster, "_require_same_version", closed)
    submit(course, "ana", notebook())
    with pytest.raises(LinlabError, match=r"The cluster at .* failed"):
        grade_there(course, scheduler.scheduler.address)
