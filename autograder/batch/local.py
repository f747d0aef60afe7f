"""Spreading a class over this machine's cores."""

import itertools
import pickle
import tempfile
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path

from autograder.batch.worker import Done, Worker
from autograder.errors import GraderFault
from autograder.grader.plan import Plan
from autograder.processes import worker_pool


def grade_here(plan: Plan, students: list[str], jobs: int) -> Iterator[Done]:
    jobs = min(jobs, len(students))
    if jobs <= 1:
        with Worker(plan) as worker:
            yield from map(worker.grade_folder, students)
        return
    waiting = iter(students)
    running: set[Future[Done]] = set()
    # The plan holds every example, so each worker reads it once. The sandbox cannot open this file.
    with tempfile.NamedTemporaryFile(prefix="linlab-plan-") as file, worker_pool(jobs) as pool:
        pickle.dump(plan, file)
        file.flush()
        try:
            while True:
                room = 3 * jobs - len(running)
                running |= {pool.submit(_grade, file.name, s) for s in itertools.islice(waiting, room)}
                if not running:
                    return
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        except BrokenProcessPool:
            raise GraderFault(
                "A worker was killed. What was graded is stored; run the command again."
            ) from None


def _grade(plan_file: str, student: str) -> Done:
    return _worker(plan_file).grade_folder(student)


@cache
def _worker(plan_file: str) -> Worker:
    """It lasts as long as this process, and its fork server cleans up when the process is gone."""
    return Worker(pickle.loads(Path(plan_file).read_bytes()))
