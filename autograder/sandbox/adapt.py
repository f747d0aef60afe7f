"""Letting ordinary libraries do inside a plain assignment's sandbox what they do in Jupyter.

Nothing here grants a right. Each change finds another way to the same result.
"""

import asyncio
import functools
import mimetypes
import os
import threading
from collections.abc import Callable
from typing import Any

from autograder.core.processes import ONE_THREAD
from autograder.sandbox.standins import use_bars

# The warm process reads the system's table of file types, which is closed to a sandbox.
mimetypes.init()


def adapt_libraries() -> None:
    # With joblib's processes off, `n_jobs` runs one job after another.
    os.environ.update(ONE_THREAD, JOBLIB_MULTIPROCESSING="0", USER="student", PATH=os.defpath)
    for name in ("chmod", "utime", "chown"):
        setattr(os, name, _ignoring_refusal(getattr(os, name)))
    type(asyncio.get_event_loop_policy())._loop_factory = _LoopWithoutSockets  # type: ignore[attr-defined]
    # In Jupyter `tqdm.auto` draws a widget. Its other bar goes to stderr, which fails a test.
    use_bars("tqdm.autonotebook", source="tqdm.notebook")
    # scikit-learn looks for its BLAS through this, and the usual way reads /proc.
    from threadpoolctl import ThreadpoolController as Finder

    Finder._find_libraries_with_linux = Finder._find_libraries_with_dl_iterate_phdr


def _ignoring_refusal(change: Callable[..., None]) -> Callable[..., None]:
    """Copying and unpacking end by setting a mode and a time, which seccomp refuses."""

    @functools.wraps(change)
    def attempt(path: Any, *args: Any, **kwargs: Any) -> None:
        try:
            change(path, *args, **kwargs)
        except PermissionError:
            os.stat(path, dir_fd=kwargs.get("dir_fd"))  # a missing file is still an error

    return attempt


class _LoopWithoutSockets(asyncio.BaseEventLoop):
    """Tasks, timers and threads work. The usual loop wakes itself through a socket, and this by an event."""

    def __init__(self) -> None:
        super().__init__()
        self._selector, self._woken = self, threading.Event()

    def select(self, timeout: float | None) -> list[Any]:
        self._woken.wait(timeout)
        self._woken.clear()
        return []

    def _write_to_self(self) -> None:
        self._woken.set()

    def _process_events(self, events: list[Any]) -> None:
        return None

    async def _make_subprocess_transport(self, _: Any, command: Any, *__: Any, **___: Any) -> None:
        raise PermissionError(1, "No process can start here", str(command))
