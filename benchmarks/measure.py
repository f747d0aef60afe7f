"""What a command costs, with every process that it starts."""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float  # proportional set size, so that pages shared after a fork count once
    output: str


def measure(folder: Path, program: str, *arguments: object) -> Cost:
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    sizes, finished = [0], threading.Event()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        cpu, start = _children_cpu(), time.perf_counter()
        command = [BIN / program, *map(str, arguments)]
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err)

        def sample() -> None:
            while not finished.wait(SAMPLE_SECONDS):
                sizes.append(_size_of_tree(process))

        threading.Thread(target=sample, daemon=True).start()
        code = process.wait()
        wall = time.perf_counter() - start
        finished.set()
        out.seek(0)
        err.seek(0)
        if code:
            print(err.read(), file=sys.stderr)
            raise subprocess.CalledProcessError(code, program)
        return Cost(wall, _children_cpu() - cpu, max(sizes) / 2**20, out.read())


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _size_of_tree(root: psutil.Process) -> int:
    size = 0
    with contextlib.suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                size += process.memory_full_info().pss
    return size
