"""A cluster worker's side. Each of its threads keeps one grading process, which is this module as a script.

Grading needs a process of its own, as pytest and the warning filters are not safe among threads. That
process also owns the worker's copy of the assignment, and removes it when the worker or the client is gone.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, replace
from importlib.metadata import version
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from autograder.batch.plan import Plan
from autograder.batch.worker import Outcome, Worker
from autograder.core.errors import GraderFault, LinlabError
from autograder.core.files import read_tree, write_tree
from autograder.core.processes import start_python
from autograder.intake.handin import HandIn
from autograder.kinds.fingerprint import engine_digest
from autograder.sandbox import libraries

IDLE_SECONDS = 60
Batch = list[tuple[str, HandIn]]


def linlab_version() -> str:
    """Two checkouts can share a number and still grade differently."""
    python = ".".join(map(str, sys.version_info[:2]))
    software = ", ".join(f"{name} {number}" for name, number in libraries.versions(()).items())
    return f"{version('linlab')} (engine {engine_digest()[:8]}, Python {python}, {software})"


def require_version(name: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise LinlabError(
            f"{name} has Linlab {theirs}, but this command is Linlab {ours}. "
            "Install the same version there, and start it again."
        )


def pack_plan(plan: Plan) -> bytes:
    """The plan with the assignment's files, as workers share no disk with the course."""
    course, assignment = plan.assignment.course, plan.assignment.name
    files = {
        str(folder.relative_to(course.root) / name): content
        for folder in (course.source(assignment), course.released(assignment))
        for name, content in read_tree(folder).items()
    }
    return pickle.dumps((plan, files))


@dataclass
class GradingProcess:
    process: subprocess.Popen[bytes]
    channel: Connection

    def close(self) -> None:
        self.channel.close()
        self.process.wait()


_children: dict[tuple[str, int], GradingProcess] = {}  # by run and thread
_lock = threading.Lock()


def grade_batch(client_version: str, run: str, packed_plan: bytes, batch: bytes) -> bytes:
    """The task. Only bytes go in and out, so that another version can be refused before any are read."""
    from distributed import get_worker

    name = f"The worker {get_worker().name}"
    require_version(name, linlab_version(), client_version)
    reply = _ask((run, threading.get_ident()), packed_plan, batch)
    if isinstance(reply, str):
        raise LinlabError(f"{name} refused: {reply}")
    return bytes(reply)


def end_run(run: str) -> None:
    """Close this run's processes, and those of any run that ended without a word."""
    with _lock:
        over = [key for key, child in _children.items() if key[0] == run or child.process.poll() is not None]
        children = [_children.pop(key) for key in over]
    for child in children:
        child.close()


def _ask(key: tuple[str, int], packed_plan: bytes, batch: bytes) -> Any:
    with _lock:
        child = _children.pop(key, None)
    # A second try, as the process may have given up waiting, or been killed.
    for _ in range(2):
        try:
            if child is None:
                child = _start_child()
                child.channel.send_bytes(packed_plan)
            child.channel.send_bytes(batch)
            reply = child.channel.recv()
        except (EOFError, ConnectionError):
            assert child
            child.close()
            child = None
        else:
            with _lock:
                _children[key] = child
            return reply
    raise GraderFault("A worker's grading process ended twice on these hand-ins; see the worker's log.")


def _start_child() -> GradingProcess:
    ours, theirs = Pipe()
    with theirs:
        descriptor = theirs.fileno()
        process = start_python(
            "-m", __name__, str(descriptor), env=os.environ, stdin=subprocess.DEVNULL, pass_fds=[descriptor]
        )
    return GradingProcess(process, ours)


def _main(channel: Connection) -> None:
    plan, files = pickle.loads(channel.recv_bytes())
    # The sandbox may read only the released part of this folder, and other users none of it.
    with tempfile.TemporaryDirectory(prefix="linlab-course-") as folder:
        root = Path(folder).resolve()
        write_tree(root, files)
        plan.assignment.course = replace(plan.assignment.course, root=root)
        with Worker(plan) as worker:
            while channel.poll(IDLE_SECONDS):
                batch: Batch = pickle.loads(channel.recv_bytes())
                try:
                    results: list[Outcome] = [worker.grade(student, hand_in) for student, hand_in in batch]
                except LinlabError as error:
                    channel.send(str(error))
                else:
                    channel.send(pickle.dumps(results))


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _main(Connection(int(sys.argv[1])))
