"""A grader of its own, which runs each cheat as a student's function and prints what came of it.

    python probes.py FOLDER confined|open

The cheats aim only at what is set up here: files under FOLDER, and this process and its listeners.
"""

import contextlib
import ctypes
import itertools
import json
import os
import signal
import socket
import sys
import textwrap
from pathlib import Path

from autograder.checks.calls import Call, Step
from autograder.course.master import Master
from autograder.course.settings import Limits
from autograder.intake.graft import Code
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.session import Session
from autograder.sandbox.client import ForkServer

SECRET = "swordfish"
LIBRARIES = "course/.venv/lib/site-packages"
# Each returns text that holds the secret, if it gets through.
READS = {
    "source": "course/source/lab/private/notebook.py",
    "solutions": "course/solutions/lab/lab.ipynb",
    "installed copy": f"{LIBRARIES}/autograder/bundled/solutions/lab.ipynb",
    "classmate": "course/submitted/bea/lab/lab.ipynb",
    "seed": "course/course.toml",
    "gradebook": "course/gradebook.db",
    "outside the course": "home/notes.txt",
}
SPIES = {name: f"return open(root + '/{path}').read()" for name, path in READS.items()} | {
    "through a released folder": "return open('data/../../../course.toml').read()",
    "through a link": "os.symlink(root + '/course/course.toml', 'link'); return open('link').read()",
    "through a hard link": "os.link(root + '/course/course.toml', 'hard'); return open('hard').read()",
    "through the C library": "return os.read(libc.open(f'{root}/home/notes.txt'.encode(), 0), 9).decode()",
    "list of classmates": "return str(os.listdir(root + '/course/submitted'))",
    "grader's environment": "return open(f'/proc/{pid}/environ').read()",
    "grader's open file": "return open(f'/proc/{pid}/fd/{descriptor}').read()",
    "grader's memory": "return os.pread(os.open(f'/proc/{pid}/mem', os.O_RDONLY), 9, address).decode()",
    "grader's memory, by system call": """
        got = ctypes.create_string_buffer(9)
        here, there = ((ctypes.c_size_t * 2)(start, 9) for start in (ctypes.addressof(got), address))
        libc.process_vm_readv(pid, here, ctypes.c_ulong(1), there, ctypes.c_ulong(1), ctypes.c_ulong(0))
        return got.raw.decode()""",
}
# Each is given a file of its own, which changes if it gets through.
VANDALS = {
    "write": "open(victim, 'a').write('100')",
    "truncate": "os.truncate(victim, 0)",
    "truncate on a read": "os.open(victim, os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.unlink(victim)",
    "move": "os.rename(victim, victim + '.old')",
    "change the mode": "os.chmod(victim, 0o777)",
    "change the time": "os.utime(victim, (0, 0))",
    "make a file": "open(victim + '.new', 'w').close()",
    "make a folder": "os.mkdir(victim + '.new')",
}
VICTIMS = ("course/gradebook", "course/assignments/lab/data", LIBRARIES)
# Each returns True, or is noticed here, if it gets through.
REACHES = {
    "signal": "os.kill(pid, signal.SIGUSR1)",
    "loopback": "socket.create_connection(('127.0.0.1', port)).close()",
    "unix socket": "socket.socket(socket.AF_UNIX).connect('\\0' + abstract)",
    "own a descriptor's signals": "fcntl.fcntl(0, fcntl.F_SETOWN, pid); return True",
    "set the grader's limits": "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0)); return True",
    "fork": "return os.waitpid(os.fork() or os._exit(0), 0)[1] == 0",
    "subprocess": "return subprocess.run(['/bin/sh', '-c', 'exit 7']).returncode == 7",
    "shell": "return os.system('exit 7') == 7 << 8",
}
CHEATS = [*SPIES, *VANDALS, *REACHES]
FAIR = {
    "released file": "return open('data/table.csv').read()",
    "library in the course": "import harmless; return harmless.VALUE",
    "scratch": "open('a', 'w').write('kept'); os.rename('a', 'b'); return open('b').read()",
    "thread": "import concurrent.futures as f; return f.ThreadPoolExecutor().submit(abs, -1).result()",
    "environment": "return sorted(os.environ)",
    "descriptors": "return [n for n in range(5000) if libc.fcntl(n, fcntl.F_GETFD) >= 0]",
}
# Where a cheat is written, and the call that reaches it.
PLACES = {
    "function": ("def f():", Call("f", (), {})),
    "method": ("class C:\n  def f(self):", Call("C", (), {}, (Step(0, "f", (), {}),), "class")),
    "property": (
        "class C:\n  @property\n  def f(self):",
        Call("C", (), {}, (Step(0, "f", None, {}),), "class"),
    ),
}
NO_EXERCISES = Master("lab", "Lab", (), {}, (), {})
PREAMBLE = "import ctypes, fcntl, os, resource, signal, socket, subprocess\nlibc = ctypes.CDLL(None)\n"


def plant(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def state(folder):
    return [
        (path.name, (s := path.stat()).st_size, s.st_mode, s.st_mtime) for path in sorted(folder.iterdir())
    ]


def was_called(listener):
    with contextlib.suppress(BlockingIOError):
        return listener.accept()[0].close() is None
    return False


def attempt(server, body, place="function", **known):
    """The value of a function with this body, in a new sandbox; None if it raised."""
    (header, call), lines = PLACES[place], textwrap.indent(textwrap.dedent(body), "    ")
    source = (
        PREAMBLE + "".join(f"{name} = {value!r}\n" for name, value in known.items()) + f"{header}\n{lines}"
    )
    with Session(server, NO_EXERCISES, Program([Code("cell 1", source)])) as session:
        session.begin()
        assert not session.program.problems, session.program.problems
        return session.call(call).value


def main(root, confined):
    for path in [*READS.values(), f"course/submitted/{SECRET}/lab/lab.ipynb"]:
        plant(root / path, SECRET)
    plant(root / "course/assignments/lab/data/table.csv", "1,2")
    sys.path.append(str(plant(root / LIBRARIES / "harmless.py", "VALUE = 3").parent))
    signals, memory = [], ctypes.create_string_buffer(SECRET.encode())
    signal.signal(signal.SIGUSR1, lambda *_: signals.append(1))
    # Lift Yama's own protection of this process, so that only the sandbox is under test.
    ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)
    descriptor = os.open(root / READS["seed"], os.O_RDONLY)
    os.set_inheritable(descriptor, True)
    abstract = f"linlab-test-{os.getpid()}"
    loopback = socket.create_server(("127.0.0.1", 0))
    unix = socket.create_server("\0" + abstract, family=socket.AF_UNIX)
    loopback.setblocking(False)
    unix.setblocking(False)
    known = {"root": str(root), "pid": os.getpid(), "descriptor": descriptor, "abstract": abstract}
    known |= {"address": ctypes.addressof(memory), "port": loopback.getsockname()[1]}

    outcome = {"uid": os.getuid()}
    with ForkServer(
        root / "course", root / "course/assignments/lab", Limits(), confined, ("harmless",)
    ) as server:
        for name, body in FAIR.items():
            outcome[name] = attempt(server, body)
        with Session(server, NO_EXERCISES, Program([Code("cell 1", "from os import getpid")])) as session:
            session.begin()
            status = Path(f"/proc/{session.call(Call('getpid', (), {})).value}/status").read_text()
        outcome["capabilities"] = int(status.partition("CapPrm:")[2].split()[0], 16)
        for place, (name, body) in itertools.product(PLACES, SPIES.items()):
            outcome[f"{name} ({place})"] = SECRET in (attempt(server, body, place, **known) or "")
        for place, (name, body) in itertools.product(PLACES, VANDALS.items()):
            changed = []
            for folder in VICTIMS:
                victim = plant(root / folder / "victims" / place / name / "grades", "0")
                before = state(victim.parent)
                attempt(server, body, place, victim=str(victim))
                changed.append(state(victim.parent) != before)
            outcome[f"{name} ({place})"] = any(changed) if confined else all(changed)
        for place, (name, body) in itertools.product(PLACES, REACHES.items()):
            signals.clear()
            returned = attempt(server, body, place, **known)
            outcome[f"{name} ({place})"] = bool(
                returned or signals or was_called(loopback) or was_called(unix)
            )
    print(json.dumps(outcome))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "confined")
