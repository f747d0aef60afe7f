"""Ending a loop that never ends, without a signal, which Windows lacks, and without slowing the code."""

import contextlib
import linecache
import threading
import time
from collections.abc import Iterable
from types import FrameType

from autograder.checks.calls import Stopped

TICK = 0.2
WAITING_FACTOR = 6  # code that sleeps, or waits for a busy machine, gets this many times the limit


class Runaway(Stopped):
    def __init__(self) -> None:
        super().__init__("{subject} was still running", timeout=True)


class Watchdog:
    """Raises `Runaway` in its `with` block, when that has run for `seconds` since the last `restart`."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def restart(self) -> None:
        self._started, self._ticks = time.process_time(), 0

    def __enter__(self) -> "Watchdog":
        self.restart()
        self._done = threading.Event()
        thread = threading.Thread(target=self._watch, args=(threading.get_ident(), self._done), daemon=True)
        with contextlib.suppress(RuntimeError):  # Python in a browser has no threads
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _watch(self, thread: int, done: threading.Event) -> None:
        # It goes on raising, as a bare `except:` may swallow the first.
        while not done.wait(TICK):
            import ctypes

            self._ticks += 1
            spent = max(time.process_time() - self._started, self._ticks * TICK / WAITING_FACTOR)
            if spent > self._seconds and not done.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Runaway))


def at_the_loop(stack: Iterable[tuple[FrameType, int]]) -> list[tuple[FrameType, int]]:
    """The stack down to the last `while` that it had reached, as the line that was running is mere chance."""
    frames = list(stack)
    for depth, (frame, line) in reversed(list(enumerate(frames))):
        code = frame.f_code
        is_in_the_notebook = frame.f_globals.get("__name__") == "__main__"
        for number in range(line or 0, code.co_firstlineno, -1) if is_in_the_notebook else ():
            if linecache.getline(code.co_filename, number).lstrip().startswith("while "):
                return [*frames[:depth], (frame, number)]
    return frames
