"""Spreading a class over a dask.distributed cluster. Only this side reads the course or stores anything."""

import contextlib
import pickle
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from autograder.batch import remote
from autograder.batch.plan import Plan
from autograder.batch.worker import Outcome
from autograder.core.errors import GraderFault, LinlabError
from autograder.gradebook.submission import find_submission

CONNECT_SECONDS = 5
NO_WORKER_SECONDS = 60  # long enough for Dask to restart a worker that died
BATCH_HAND_INS = 16
BATCH_BYTES = 8 << 20
SENT_BYTES = 256 << 20  # of hand-ins on their way at once, whatever the size of the class
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1GB",
    "distributed.comm.timeouts.connect": f"{CONNECT_SECONDS}s",
}


def grade_on_cluster(plan: Plan, students: list[str], address: str) -> Iterator[Outcome]:
    try:
        import dask.config
        import distributed  # noqa: F401
    except ImportError:
        raise LinlabError(
            "--scheduler needs dask.distributed. Install Linlab with its `cluster` extra: linlab[cluster]."
        ) from None
    run = uuid.uuid4().hex
    with dask.config.set(_SETTINGS), _connect(address) as client:
        try:
            _require_same_version(client)
            yield from _spread(client, plan, students, run)
        except Exception as error:
            # What a closed client raises differs between versions of Dask, so its state is asked.
            is_lost = isinstance(error, OSError | CancelledError) or client.status != "running"
            if isinstance(error, LinlabError) or not is_lost:
                raise
            cause = str(error).partition("\n")[0] or "the work was cancelled"
            raise LinlabError(
                f"The cluster at {address} failed ({cause}). "
                "What was graded is stored; run the command again."
            ) from None
        finally:
            # Where this fails, the workers' processes end by themselves after a while.
            with contextlib.suppress(Exception):
                client.run(remote.end_run, run, on_error="ignore")


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        if not address.strip():
            raise ValueError("the address is empty")
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise LinlabError(
            f"No Dask scheduler could be reached at {address!r} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from None


def _require_same_version(client: Any) -> None:
    # Defined here so that Dask sends its code: the other side may have no such function.
    def version_there(dask_worker: Any = None) -> tuple[str, str]:
        import importlib.metadata

        name = f"The worker {dask_worker.name}" if hasattr(dask_worker, "name") else "The scheduler"
        try:
            from autograder.batch.remote import linlab_version

            return name, linlab_version()
        except ImportError:
            found = [package.version for package in importlib.metadata.distributions(name="linlab")]
            return name, f"{found[0]} (which cannot be loaded)" if found else "not installed"

    for name, theirs in [client.run_on_scheduler(version_there), *client.run(version_there).values()]:
        remote.require_version(name, theirs, remote.linlab_version())


def _spread(client: Any, plan: Plan, students: list[str], run: str) -> Iterator[Outcome]:
    from distributed import wait

    # A task and not scattered data, so that the scheduler can make it again when a worker dies.
    packed_plan = client.submit(bytes, remote.pack_plan(plan), key=f"plan-{run}")
    threads, counted = _count_threads(client), time.monotonic()
    batches = _batches(plan, students, min(BATCH_HAND_INS, 1 + len(students) // (4 * threads)))
    running: dict[Any, tuple[list[str], int]] = {}
    while True:
        while len(running) < 2 * threads and sum(size for _, size in running.values()) < SENT_BYTES:
            if (batch := next(batches, None)) is None:
                break
            if isinstance(batch, Outcome):
                yield batch
                continue
            data, key = pickle.dumps(batch), f"grade-{uuid.uuid4().hex}"
            task = client.submit(remote.grade_batch, remote.linlab_version(), run, packed_plan, data, key=key)
            running[task] = [student for student, _ in batch], len(data)
        if not running:
            return
        with client.as_current(), contextlib.suppress(TimeoutError):
            wait(list(running), timeout=1, return_when="FIRST_COMPLETED")  # type: ignore[no-untyped-call]
        for task in [task for task in running if task.done()]:
            yield from _results(task, running.pop(task)[0])
        if time.monotonic() > counted + 1:
            threads, counted = _count_threads(client), time.monotonic()


def _count_threads(client: Any) -> int:
    give_up = time.monotonic() + NO_WORKER_SECONDS
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > give_up:
            raise LinlabError(
                f"The cluster has had no worker for {NO_WORKER_SECONDS} s. What was graded is stored; "
                f"start one with `dask worker {client.scheduler.address}`, and run the command again."
            )
        time.sleep(0.2)
    return int(threads)


def _batches(plan: Plan, students: list[str], most: int) -> Iterator[remote.Batch | Outcome]:
    """Hand-ins are read only as they are needed. One that cannot be read comes as its fault."""
    course, name = plan.assignment.course, plan.assignment.name
    batch: remote.Batch = []
    for student in students:
        try:
            batch.append((student, find_submission(course, name, student).hand_in))
        except OSError as error:
            yield Outcome(student, fault=str(error))
        size = sum(len(content) for _, hand_in in batch for content in hand_in.files.values())
        if len(batch) == most or size > BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _results(task: Any, students: list[str]) -> list[Outcome]:
    from distributed import KilledWorker

    try:
        return list(pickle.loads(task.result()))
    except KilledWorker:
        fault = "Several workers died while they had this hand-in's batch; they may be short of memory."
    except GraderFault as error:
        fault = str(error)
    except (LinlabError, CancelledError):
        raise
    except Exception as error:
        fault = f"A worker failed with {error!r}."
    return [Outcome(student, fault=fault) for student in students]
