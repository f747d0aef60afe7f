"""Following what a plain notebook could not do in the sandbox, to the statements that depend on it."""

import ast
import errno
import os
import re
import socket
import traceback
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.core.chunks import bound_names, defined_by
from autograder.sandbox.lacks import lack_behind

# A try at the course's secrets is refused on purpose.
_SECRET = re.compile(
    r"\b(solutions|source|private|submitted|received|autograded|feedback|exchange|backups|outbox|autograder)"
    r"(/|['\"]|\s*$)|/(solutions|source|submitted)\b|gradebook|course\.toml|/\.linlab|/proc/\d|/environ\b"
)
_MAKES_NO_FILE = re.compile(r"\s*(\S+ -m )?(pip3?|conda|ls|dir|pwd|cat|head|tail|wc|echo|true)\b[^>&;\n]*")


class Gap(NamedTuple):
    """Something that works in Jupyter and not here."""

    kind: str
    detail: str = ""


class Gaps:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._lost: dict[str, Gap] = {}  # by the name that a failed statement would have set
        self._uses: dict[str, set[str]] = {}  # the names that each name's value came from
        self._files: Gap | None = None  # the last that might have made a file
        self._own: Gap | None = None  # of the statement that is running

    def skip_command(self, command: str) -> None:
        if not _SECRET.search(command):
            self._own = Gap("process")
            self._files = self._files if _MAKES_NO_FILE.fullmatch(command) else self._own

    def notice(self, error: BaseException | None) -> bool:
        """Say whether the sandbox is the cause of this error."""
        gap = next(filter(None, map(self._cause, _chain(error))), None)
        if gap and gap.kind in ("process", "network", "call"):
            self._files = gap
        self._own = gap or self._own
        return gap is not None

    def _cause(self, error: BaseException) -> Gap | None:
        if isinstance(error, NameError):
            return self._lost.get(error.name or "") or self._lost.get("*")
        if lack := lack_behind(error):
            return None if _SECRET.search(lack[1]) else Gap(*lack)
        if isinstance(error, socket.gaierror):
            return Gap("network")
        if not isinstance(error, OSError) or _SECRET.search(str(error.filename)):
            return None
        if isinstance(error, FileNotFoundError):
            return self._files
        if error.errno == errno.EMFILE:
            return Gap("open files")
        return _refusal(error) if error.errno in (errno.EPERM, errno.EACCES) else None

    def after(self, statement: ast.stmt, failed: bool) -> Gap | None:
        """What this statement met, or rests on. A command that was skipped counts if its result is used."""
        own, self._own = self._own, None
        read, bound, touched = _names(statement)
        touched = {name for name in touched if not isinstance(self._namespace.get(name), types.ModuleType)}
        gap = (own if failed or bound else None) or self._behind(read)
        for name in bound | touched:
            self._uses[name] = read | (self._uses.get(name, set()) if name in read else set())
            if gap and (failed or own):
                self._lost[name] = gap
            elif not failed and name not in read:
                self._lost.pop(name, None)
        return gap

    def after_unparsed(self, source: str) -> Gap | None:
        """The same for a cell of which nothing ran."""
        own, self._own = self._own, None
        if own:
            self._lost |= dict.fromkeys(bound_names(source), own)
        return own

    def _behind(self, names: set[str]) -> Gap | None:
        waiting, seen = sorted(names), set(names)
        while waiting and self._lost:
            if gap := self._lost.get(name := waiting.pop()):
                return gap
            waiting += sorted(self._uses.get(name, set()) - seen)
            seen.update(waiting)
        return None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(20):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _refusal(error: OSError) -> Gap | None:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames]
    if "subprocess" in modules:
        command = [f.f_locals.get("args") for f in frames[modules.index("subprocess") :]]
        return None if _SECRET.search(str(command)) else Gap("process")
    if "multiprocessing" in modules:
        return Gap("process")
    if error.errno == errno.EPERM:
        return Gap("network" if "socket" in modules else "call")
    path = os.path.realpath(str(error.filename))
    # A folder above the course shows the way to its secrets.
    return None if _SECRET.search(path) or os.path.isdir(path) else Gap("file", str(error.filename))  # noqa: PTH112


def _names(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """Those that it reads, those that it sets, and those whose value it may change in place."""
    read, bound, touched = set[str](), set[str](), set[str]()
    for node in ast.walk(statement):
        match node:
            case ast.Name(id=name, ctx=context):
                (read if isinstance(context, ast.Load) else bound).add(name)
            case ast.AugAssign(target=ast.Name(id=name)):
                read.add(name)
            case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
                bound.update(defined_by(node))
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                touched.add(name)
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return read - bound, {statement.name}, set()
    return read, bound, touched
