"""Holding a sandbox to its limits from outside, where its code cannot interfere."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil

from autograder.checks.calls import Stopped
from autograder.core.errors import GraderFault
from autograder.course.settings import Limits

TICK = 0.05
IDLE_TICKS = 5  # between two readings of the memory map of a sandbox that does not run
MAX_THREADS = 64
OUTSIDE_ALLOWANCES = 10  # for what the grader computes at the student's request, so that such a loop ends too
BLOCK = 4096  # what even an empty file costs


class Watch:
    """Counts CPU time and time spent asleep, but not waiting for a core: a busy machine changes no grade."""

    def __init__(self, pid: int, scratch: Path, limits: Limits, peers: "set[Watch]") -> None:
        """`peers` watch the other sandboxes that are open, all of them for the same submission."""
        try:
            self._process = psutil.Process(pid)
        except psutil.Error as error:
            raise GraderFault(f"A sandbox vanished: {error}") from error
        self._scratch, self._limits, self._peers = scratch, limits, peers
        self._cpu = self._cpu_at_start = self._idle = self._charged = self._idle_at_start = 0.0
        self._next_check = time.monotonic() + TICK
        self._next_maps = time.monotonic() / IDLE_TICKS + TICK
        self.over_limit: Stopped | None = None  # why it was killed, if it held too much

    def restart(self) -> None:
        """Begin a new allowance of time."""
        self._cpu_at_start, self._idle_at_start, self._charged = self._cpu, self._idle, 0.0

    @property
    def cpu_used(self) -> float:
        """Of the current allowance, to within a tick."""
        return self._cpu - self._cpu_at_start

    @property
    def allowances_used(self) -> float:
        """In the sandbox's whole life."""
        return max(self._cpu / self._limits.cpu_seconds, self._idle / self._limits.wall_seconds)

    def has_used(self, allowances: float) -> bool:
        return self.allowances_used > allowances

    def charge(self, seconds: float) -> None:
        """Count work that was done outside at the sandbox's request. It is not the student's own time."""
        self._charged += seconds

    def sample_idleness(self) -> None:
        with contextlib.suppress(psutil.Error):
            if self._process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                self._idle += TICK

    def check(self) -> None:
        if (now := time.monotonic()) < self._next_check:
            return
        self._next_check = now + TICK
        limits = self._limits
        with contextlib.suppress(psutil.Error):
            self._cpu = sum(self._process.cpu_times()[:2])
        # A sandbox that nobody is talking to can still be running.
        for watch in self._peers:
            watch.check_holdings(thorough=True)
        if self.over_limit:
            raise self.over_limit
        if self.cpu_used > limits.cpu_seconds:
            raise Stopped(
                "{subject} was still running after {seconds:g} s of CPU time",
                seconds=limits.cpu_seconds,
                timeout=True,
            )
        if self._charged > (most := OUTSIDE_ALLOWANCES * limits.cpu_seconds):
            raise Stopped(
                "{subject} was still calling the functions that it was given after {seconds:g} s",
                seconds=most,
                timeout=True,
            )
        if self._idle - self._idle_at_start > limits.wall_seconds:
            raise Stopped(
                "{subject} slept or waited for more than {seconds:g} s",
                seconds=limits.wall_seconds,
                timeout=True,
            )

    def check_holdings(self, thorough: bool = False) -> None:
        """Kill it if it holds too many files or threads. These build up, so no one step is to blame."""
        with contextlib.suppress(psutil.Error):
            if self._scratch_is_full() or (thorough and self._maps_a_deleted_file()):
                self.over_limit = Stopped(
                    "{subject} wrote more than {mb} MB of files", mb=self._limits.scratch_mb
                )
            elif self._process.num_threads() > MAX_THREADS:
                self.over_limit = Stopped(
                    "{subject} started more than {threads} threads", threads=MAX_THREADS
                )
            if self.over_limit:
                self._process.send_signal(signal.SIGKILL)

    def _maps_a_deleted_file(self) -> bool:
        """Such a file keeps its space, and only root could learn its size."""
        # The map is slow to read, and a sandbox can only write while it runs.
        if (now := sum(self._process.cpu_times()[:2]) + time.monotonic() / IDLE_TICKS) < self._next_maps:
            return False
        self._next_maps = now + TICK
        try:
            maps = Path(f"/proc/{self._process.pid}/maps").read_bytes()
        except OSError:
            return False
        scratch = bytes(self._scratch)
        return scratch in maps and any(scratch in line for line in maps.split(b"\n") if b"(deleted)" in line)

    def _scratch_is_full(self) -> bool:
        room = self._limits.scratch_mb << 20
        # A deleted file takes up space for as long as it is open.
        with contextlib.suppress(OSError):
            for entry in Path(f"/proc/{self._process.pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    room -= info.st_size if (info := entry.stat()).st_nlink == 0 else 0
        folders = [str(self._scratch)]
        while folders and room >= 0:
            try:
                with os.scandir(folders.pop()) as entries:
                    for item in entries:
                        room -= max(BLOCK, item.stat(follow_symlinks=False).st_size)
                        if item.is_dir(follow_symlinks=False):
                            folders.append(item.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return True  # a folder too deep or too private to measure could hide anything
        return room < 0

    def interrupt(self) -> None:
        """Ask it to leave its stack and end, and give it a moment to do so."""
        with contextlib.suppress(psutil.Error):
            self._process.send_signal(signal.SIGUSR1)
        self.has_exited()

    def has_exited(self) -> bool:
        """Asked once its channel has closed, which happens a moment before a process is gone."""
        with contextlib.suppress(psutil.NoSuchProcess):
            for _ in range(1000):
                if self._process.status() == psutil.STATUS_ZOMBIE:
                    return True
                time.sleep(0.002)
            return False
        return True


def remove_scratch(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        return
    except (OSError, RecursionError):
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False, capture_output=True)
        subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)
