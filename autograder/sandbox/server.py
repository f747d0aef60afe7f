"""The warm process that sandboxes are forked from. It never sees a test, a solution or a student's code.

Its control socket carries one line of JSON each way:
    at the start            -> {"refused": why this machine cannot confine, or null}
    {"fork": scratch} + fds -> {"pid": n}; the child speaks `serve`'s protocol on the first descriptor,
                               and leaves its stack on the second if it dies or gets SIGUSR1
    {"reap": pid}           -> {"exit": its exit code}
"""

import faulthandler
import gc
import json
import os
import random
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
import numpy.polynomial
import numpy.random
import numpy.typing

from autograder.sandbox.confine import CannotConfine, Confinement, limit_resources
from autograder.sandbox.serve import serve
from autograder.sandbox.standins import import_pandas_early
from autograder.sandbox.wire import OUT_OF_MEMORY

CHANNEL, LAST_WORDS = 3, 4


def main(setup: dict[str, Any]) -> None:
    control = socket.socket(fileno=setup["control"])
    root = Path(setup["scratch_root"])
    children: set[int] = set()

    def reply(**message: Any) -> None:
        control.sendall(json.dumps(message).encode() + b"\n")

    try:
        confinement = None
        if setup["confined"]:
            confinement = Confinement(Path(setup["released"]), Path(setup["course"]), root)
        plt.switch_backend("agg")
        if setup["modules_for_pandas"]:
            import_pandas_early(setup["modules_for_pandas"])
        # The collector would touch, and so copy, every page of the parent in every child.
        gc.collect()
        gc.freeze()
        reply(refused=None)
        while (received := socket.recv_fds(control, 1 << 16, 2))[0]:
            request = json.loads(received[0])
            if "reap" in request:
                children.remove(request["reap"])
                reply(exit=_reap(request["reap"]))
                continue
            channel, last_words = received[1]
            if (pid := os.fork()) == 0:
                _become_sandbox(channel, last_words, Path(request["fork"]), confinement, setup)
            os.close(channel)
            os.close(last_words)
            children.add(pid)
            reply(pid=pid)
    except CannotConfine as cause:
        reply(refused=str(cause))
    finally:
        for pid in children:
            _reap(pid)
        shutil.rmtree(root, ignore_errors=True)


def _reap(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _leave_a_stack_at_the_end() -> None:
    def leave(status: int, *_: object, end: Callable[[int], NoReturn] = os._exit) -> NoReturn:
        try:
            faulthandler.dump_traceback(LAST_WORDS, all_threads=False)
        finally:
            end(status)

    faulthandler.enable(LAST_WORDS, all_threads=False)
    signal.signal(signal.SIGUSR1, leave)
    vars(os)["_exit"] = leave


def _become_sandbox(
    channel: int, last_words: int, scratch: Path, confinement: Confinement | None, setup: dict[str, Any]
) -> NoReturn:
    try:
        os.close(setup["control"])  # its number is the grader's choice, and may be past the range below
        os.chdir(scratch)
        os.environ.clear()
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), MPLBACKEND="agg")
        tempfile.tempdir = str(scratch)
        sys.path.append(str(scratch))
        sys.argv[:] = sys.orig_argv[:] = [""]
        sys.dont_write_bytecode = True
        # Code that uses the global generators unseeded still gets the same grade on every run.
        random.seed(0)
        np.random.seed(0)
        null = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(null, standard)
        limit_resources(setup["memory_mb"], setup["scratch_mb"])
        if confinement:
            confinement.apply(scratch)
        os.dup2(channel, CHANNEL)
        os.dup2(last_words, LAST_WORDS)
        os.closerange(LAST_WORDS + 1, 1024)
        _leave_a_stack_at_the_end()
        serve(CHANNEL)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    finally:
        os._exit(1)
