"""Worker processes that use one core each and never outlive the command that started them."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

# The problems are tiny, so BLAS threads only spin. These must be set before NumPy is imported.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_python(*arguments: str, env: Mapping[str, str], **options: Any) -> "subprocess.Popen[bytes]":
    """With one BLAS thread and fixed hashes. It outlives a signal to our group, to clean up."""
    env = {**env, **ONE_THREAD, "PYTHONHASHSEED": "0"}
    return subprocess.Popen([sys.executable, "-P", *arguments], env=env, start_new_session=True, **options)


@contextmanager
def worker_pool(jobs: int, start: Callable[[], object] | None = None) -> Iterator[ProcessPoolExecutor]:
    """Each worker calls `start` first."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _follow_parent, (start,))
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()


def _follow_parent(start: Callable[[], object] | None) -> None:
    def wait_then_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_then_exit, daemon=True).start()
    if start:
        start()
