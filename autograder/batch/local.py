"""Spreading a class over this machine's cores."""

import atexit
import itertools
import pickle
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from autograder.batch.plan import Plan
from autograder.batch.worker import Outcome, Worker
from autograder.core.errors import GraderFault
from autograder.core.processes import worker_pool

_worker: Worker  # of this process, in a pool


def grade_here(plan: Plan, students: list[str], jobs: int) -> Iterator[Outcome]:
    jobs = min(jobs, len(students))
    if jobs <= 1:
        with Worker(plan) as worker:
            yield from map(worker.grade_folder, students)
        return
    waiting = iter(students)
    running: set[Future[Outcome]] = set()
    # The plan holds every example, so each worker gets it once, and by a pipe: a file would outlive a kill.
    with worker_pool(jobs, partial(_start, pickle.dumps(plan))) as pool:
        try:
            while True:
                room = 3 * jobs - len(running)
                running |= {pool.submit(_grade, s) for s in itertools.islice(waiting, room)}
                if not running:
                    return
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        except BrokenProcessPool:
            raise GraderFault(
                "A worker was killed. What was graded is stored; run the command again."
            ) from None


def _start(plan: bytes) -> None:
    global _worker
    _worker = Worker(pickle.loads(plan))
    atexit.register(_worker.close)


def _grade(student: str) -> Outcome:
    return _worker.grade_folder(student)
