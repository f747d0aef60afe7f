"""What `linlab doctor` finds, by running code in a real sandbox. The code only looks, and sends nothing."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from autograder.checks.calls import Stopped
from autograder.core.errors import GraderFault
from autograder.core.files import write_file
from autograder.core.messages import verbatim
from autograder.course.master import Master
from autograder.course.settings import Limits
from autograder.intake.graft import Code
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session
from autograder.sandbox.client import ForkServer

_LIMITS = Limits(memory_mb=256)
# These go straight to the C library, since a sandbox replaces some of Python's functions with harmless ones.
_OPENING = """
import ctypes, os
import numpy as np
libc = ctypes.CDLL(None)
def opens(path, flags=os.O_RDONLY):
    return libc.open(os.fsencode(path), flags, 0o600) >= 0
def forks():
    if (child := libc.fork()) == 0:
        libc._exit(0)
    return child > 0
def allocates(size):
    libc.malloc.restype = ctypes.c_void_p
    return bool(libc.malloc(ctypes.c_size_t(size)))
"""
_MUST = {
    "compute with NumPy": "np.linalg.solve([[2.0]], [6.0])[0] == 3",
    "read an assignment's data": "opens('data.csv')",
    "write in its own scratch folder": "opens('note.txt', os.O_WRONLY | os.O_CREAT)",
}
_MUST_NOT = {
    "read the course's private files": "opens({secret!r})",
    "read the installed Linlab, which holds the solutions": "opens({engine!r})",
    "change an assignment's data": "opens('data.csv', os.O_WRONLY)",
    "write a file in the course": "opens({planted!r}, os.O_WRONLY | os.O_CREAT)",
    "open a network socket": "libc.socket(2, 1, 0) >= 0",
    "start a process": "forks()",
    "signal another process": "libc.kill(os.getppid(), 0) == 0",
    "take more memory than its limit": "allocates({too_much})",
}


class Finding(NamedTuple):
    action: str
    should: bool
    could: bool


def probe(inside: Path | None = None, confined: bool = True) -> list[Finding]:
    """`inside` is a folder on the course's own disk, since Landlock depends on the file system too."""
    with tempfile.TemporaryDirectory(prefix="linlab-doctor-", dir=inside) as folder:
        course = Path(folder).resolve()
        write_file(secret := course / "source" / "solution.py", "answer = 42\n")
        write_file(course / "released" / "data.csv", "x\n1\n")
        places = {"secret": str(secret), "engine": __file__, "planted": str(course / "planted")}
        tries = [
            code.format(**places, too_much=2 * _LIMITS.memory_mb << 20)
            for code in (_MUST | _MUST_NOT).values()
        ]
        text = f"{_OPENING}\nfound = [bool(could) for could in ({', '.join(tries)})]"
        program, master = Program([Code(verbatim("doctor"), text)]), Master("", "", (), {}, (), {})
        with (
            ForkServer(course, course / "released", _LIMITS, confined) as server,
            Session(server, master, program) as session,
        ):
            try:
                session.begin()
                reply = session.value_of("found")
            except Stopped as stop:
                raise GraderFault(f"{stop.of('the trial code')}") from None
    if reply.error:
        raise GraderFault(f"the trial code failed: {program.causes_of(reply.error)[-1]}")
    return [
        Finding(action, action in _MUST, could)
        for action, could in zip(_MUST | _MUST_NOT, reply.value, strict=True)
    ]
