"""The trusted side: starting sandboxes, and hearing from them within limits."""

import contextlib
import json
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from autograder.checks.calls import Garbled, Stopped
from autograder.core.errors import GraderFault, LinlabError
from autograder.core.messages import Message
from autograder.core.processes import start_python
from autograder.core.system import in_container
from autograder.course.settings import Limits
from autograder.sandbox import wire
from autograder.sandbox.libraries import offered_modules, package_folders
from autograder.sandbox.watch import TICK, Watch, remove_scratch

# Matplotlib keeps its font list under the home folder; the others decide which libraries load, and how.
_KEPT = ("HOME", "MPLCONFIGDIR", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
# The package's folder may be a checkout of the course, so it is on the path only during the import.
_BOOT = """
import json, sys
setup = json.loads(input())
sys.path[:] = [*dict.fromkeys(sys.path[:3] + setup["libraries"])]
sys.path.insert(0, setup["package"])
from autograder.sandbox.server import main
del sys.path[0]
main(setup)
"""
_FRAME = re.compile(rb'File "<cell (\d{1,9})>", line (\d{1,9})')


class NoConfinement(LinlabError):
    """This machine cannot confine a sandbox."""


class ForkServer(contextlib.ExitStack):
    def __init__(
        self,
        course: Path,
        released: Path,
        limits: Limits,
        confined: bool,
        libraries: tuple[str, ...] = (),
        with_pandas: bool = False,
    ) -> None:
        """Start warming up in the background; the first sandbox waits for it."""
        super().__init__()
        self.released, self.limits, self.confined = released, limits, confined
        self.libraries = libraries  # that the course adds to those offered to a lesson
        self.scratch_root = Path(tempfile.mkdtemp(prefix="linlab-sandbox-")).resolve()
        self.callback(remove_scratch, self.scratch_root)
        if in_container():
            # Landlock's rules do not match on the folders that Docker Desktop shares with its host.
            self.released = shutil.copytree(released, self.scratch_root / "released", symlinks=True)
        self._control, theirs = socket.socketpair()
        self._ready = False
        self.watches: set[Watch] = set()
        setup = limits.model_dump() | {
            "control": theirs.fileno(),
            "course": str(course),
            "released": str(self.released),
            "scratch_root": str(self.scratch_root),
            "confined": confined,
            "libraries": package_folders(),
            "modules_for_pandas": offered_modules(()) if with_pandas else [],
            "package": str(Path(__file__).parents[2]),
        }
        kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
        self._log = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with theirs:
            process = start_python(
                *("-S", "-X", "utf8", "-c", _BOOT),
                env=kept | {"MPLBACKEND": "agg", "PATH": "/usr/bin:/bin"},
                cwd=self.scratch_root,
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
            )
        self.callback(process.wait)  # it ends once its socket has closed
        self._replies = self.enter_context(self.enter_context(self._control).makefile("rb"))
        assert process.stdin
        with process.stdin as stdin:
            stdin.write(json.dumps(setup).encode() + b"\n")

    def wait_until_ready(self) -> None:
        if not self._ready and (cause := self._reply()["refused"]):
            raise NoConfinement(
                f"Students' code cannot be confined here: {cause}. "
                "Run `linlab doctor` for the next step, or pass --no-sandbox if you trust every submission."
            )
        self._ready = True

    def request(self, message: dict[str, Any], *descriptors: int) -> dict[str, Any]:
        self.wait_until_ready()
        try:
            socket.send_fds(self._control, [json.dumps(message).encode()], descriptors)
            return self._reply()
        except OSError as error:
            raise GraderFault(f"The sandbox server stopped: {error}") from error

    def _reply(self) -> dict[str, Any]:
        if not (line := self._replies.readline()):
            self._log.seek(0)
            last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise GraderFault(f"The sandbox server stopped: {last or 'it was killed'}")
        return dict(json.loads(line))


class Sandbox:
    """One confined process, whose working folder holds the released files and `files`."""

    def __init__(self, server: ForkServer, files: dict[str, bytes]) -> None:
        self._server = server
        self._scratch = Path(tempfile.mkdtemp(dir=server.scratch_root))
        released = {path.name: path for path in server.released.iterdir()}
        for name, path in released.items():
            (self._scratch / name).symlink_to(path)
        for name, content in files.items():
            if Path(name).parts[0] not in released:
                (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self._scratch / name).write_bytes(content)
        self._socket, theirs = socket.socketpair()
        self._last_words, to_leave = socket.socketpair()
        self._stack = b""
        with theirs, to_leave:
            reply = server.request({"fork": str(self._scratch)}, theirs.fileno(), to_leave.fileno())
        self._pid: int | None = reply["pid"]
        self._last_words.setblocking(False)
        self._socket.setblocking(False)
        self._poll = select.poll()
        self._buffer = bytearray()
        self.watch = Watch(self._pid, self._scratch, server.limits, server.watches)
        server.watches.add(self.watch)
        try:
            self.receive()
        except Stopped as stop:
            self.close()
            raise GraderFault(f"A sandbox could not start: {stop.of('it')}.") from None

    def send(self, *message: Any) -> None:
        data = memoryview(wire.frame(list(message)))
        while data:
            try:
                data = data[self._socket.send(data) :]
            except BlockingIOError:
                self._wait(select.POLLOUT)
            except ConnectionError:
                raise self._ended() from None

    def receive(self) -> list[Any]:
        (size,) = wire.HEADER.unpack(self._read(wire.HEADER.size))
        if size > self._server.limits.output_mb << 20:
            raise Stopped(
                "{subject} returned more than the limit of {mb} MB", mb=self._server.limits.output_mb
            )
        try:
            message = wire.unpack(self._read(size))
        except wire.Malformed:
            message = None
        if not (isinstance(message, list) and message and isinstance(message[0], str)):
            raise Garbled()
        self.watch.check()
        return message

    def _read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            self._wait(select.POLLIN)
            try:
                data = self._socket.recv(1 << 16)
            except ConnectionError:
                data = b""
            if not data:
                raise self._ended()
            self._buffer += data
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def _wait(self, event: int) -> None:
        self._poll.register(self._socket, event)
        # Waking on the clock's own ticks samples a series of short sleeps as fairly as one long one.
        while not self._poll.poll(1000 * (TICK - time.monotonic() % TICK)):
            self.watch.sample_idleness()
            self.watch.check()
        self.watch.check()

    def _ended(self) -> Stopped:
        if self.watch.over_limit:
            return self.watch.over_limit
        if not self.watch.has_exited():
            return Garbled()
        code = self.close()
        # A confined process can send no signal, so these came from the machine, perhaps short of memory.
        if self._server.confined and -code in (signal.SIGKILL, signal.SIGTERM):
            raise GraderFault("A sandbox was killed from outside; the machine may be short of memory.")
        if code == wire.OUT_OF_MEMORY:
            return Stopped(
                "{subject} asked for more memory than the limit of {mb} MB", mb=self._server.limits.memory_mb
            )
        how = Message("exit code {code}", code=code) if code >= 0 else signal.strsignal(-code)
        return Stopped("{subject} ended the Python process ({how})", how=how)

    def whereabouts(self) -> list[tuple[int, int]]:
        """End it, and return the (cell, line) of each frame that it was in, innermost first."""
        if self._pid is not None:
            self.watch.interrupt()
        self.close()
        return [(int(cell), int(line)) for cell, line in _FRAME.findall(self._stack)]

    def close(self) -> int:
        if self._pid is None:
            return 0
        pid, self._pid = self._pid, None
        self._server.watches.discard(self.watch)
        try:
            return int(self._server.request({"reap": pid})["exit"])
        finally:
            with self._last_words, contextlib.suppress(OSError):
                self._stack = self._last_words.recv(1 << 14)
            self._socket.close()
            remove_scratch(self._scratch)
