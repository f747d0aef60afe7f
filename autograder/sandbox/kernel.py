"""Running whole cells as Jupyter's kernel does, for a plain nbgrader assignment.

<- ["kernel", released entries to copy, the student's files]    -> ["started"]
<- ["run", source, the number of the statement to stop at or None, whether it is a test]
-> ["at"] before each top-level statement, then ["ran", [[kind, text], ...], a gap or None, asked for input]
<- ["files", room]                                              -> ["files", those that the cells wrote]
"""

import ast
import base64
import builtins
import errno
import getpass
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.sandbox import folder, syntax, versions
from autograder.sandbox.adapt import adapt_libraries
from autograder.sandbox.gaps import Gap, Gaps
from autograder.sandbox.unattended import do_nothing
from autograder.sandbox.wire import MAX_OUTPUTS, MAX_PICTURE, MAX_TEXT


class Outputs:
    """What one cell showed, in order. The kinds are stdout, stderr, result, display, picture and error."""

    def __init__(self) -> None:
        self.items: list[list[str]] = []

    def add(self, kind: str, text: str) -> None:
        if kind in ("stdout", "stderr") and self.items and self.items[-1][0] == kind:
            if (room := MAX_TEXT - len(self.items[-1][1])) > 0:
                self.items[-1][1] += text[:room]
        # The first of each kind is always kept, as it may decide the score.
        elif len(self.items) < MAX_OUTPUTS or all(kind != seen for seen, _ in self.items):
            self.items.append([kind, text if kind == "picture" else text[:MAX_TEXT]])

    def add_bundle(self, kind: str, data: dict[str, Any]) -> None:
        picture = data.get("image/png")
        picture = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
        self.add(kind, str(data.get("text/plain", "")))
        if isinstance(picture, str) and len(picture) <= MAX_PICTURE:
            self.add("picture", picture)


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, kind: str, outputs: Outputs) -> None:
        self._kind, self._outputs = kind, outputs

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if text:
            self._outputs.add(self._kind, text)
        return len(text)


class StdinNotImplementedError(NotImplementedError):
    """Named as in Jupyter."""


def serve_cells(
    send: Callable[..., None], receive: Callable[[], Any], copied: list[str], files: dict[str, bytes]
) -> None:
    root = Path.cwd()
    folder.lay_out(copied, files)
    before = {name: hash(content) for name, content in folder.contents(root).items()}
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    adapt_libraries()
    versions.even_out_versions()
    kernel = Kernel(lambda: send("at"))
    send("started")
    while True:
        match receive():
            case ["run", source, stop_at, is_test]:
                send("ran", *kernel.run(source, stop_at, is_test))
            case ["files", room]:
                send("files", folder.changed(root, before, room))


class Kernel:
    def __init__(self, announce_statement: Callable[[], None]) -> None:
        self._announce, self._outputs = announce_statement, Outputs()
        self._shell = shell = _new_shell(self._outputs)
        self._gaps = Gaps(shell.user_ns)
        self._begin(None, False)
        self._run_nodes, shell.run_ast_nodes = shell.run_ast_nodes, self._run_statements
        shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = self._show_error
        # No process can start here, and in Jupyter a `!command` that fails is not an error either.
        shell.system = self._gaps.skip_command
        shell.getoutput = self._output_of_command
        for name in ("bash", "sh", "script"):
            shell.register_magic_function(self._refuse_script, "cell", name)
        self._system, vars(os)["system"] = os.system, self._try_command
        vars(builtins)["input"] = vars(getpass)["getpass"] = self._ask
        sys.stdout, sys.stderr = Stream("stdout", self._outputs), Stream("stderr", self._outputs)

    def _begin(self, stop_at: int | None, is_test: bool) -> None:
        self._outputs.items, self._statement, self._stop_at, self._is_test = [], 0, stop_at, is_test
        self._gap: Gap | None = None
        self._asked = self._goes_on = False

    def run(self, source: str, stop_at: int | None, is_test: bool) -> list[Any]:
        self._begin(stop_at, is_test)
        outcome = self._shell.run_cell(source, store_history=True)
        if outcome.error_before_exec:
            self._gap = self._gaps.after_unparsed(source)
        # Read from the outcome, so that a replaced traceback handler hides no failure.
        if not outcome.success and all(kind != "error" for kind, _ in self._outputs.items):
            self._outputs.add("error", _describe(outcome.error_before_exec or outcome.error_in_exec))
        return [self._outputs.items, self._gap and list(self._gap), self._asked]

    async def _run_statements(
        self, nodes: list[ast.stmt], name: str, interactivity: str = "last_expr", **options: Any
    ) -> bool:
        """Say whether one failed. After one that fails only here, the rest of an answer still run."""
        failed = False
        for node in nodes:
            self._announce()
            self._statement += 1
            if self._stop_at is not None and self._statement >= self._stop_at:
                return True
            shown = interactivity if node is nodes[-1] or interactivity == "all" else "none"
            raised = bool(await self._run_nodes([node], name, interactivity=shown, **options))
            self._gap = self._gaps.after(node, raised) or self._gap
            failed |= raised
            if raised and (self._is_test or not self._goes_on):
                break
        return failed

    def _show_error(self, raised: Any = None, *_: Any, **__: Any) -> None:
        """`%run` and `%%capture` show an error without raising it, and nbgrader counts that."""
        error = raised[1] if isinstance(raised, tuple) else sys.exception()
        self._outputs.add("error", _describe(error))
        self._goes_on |= self._gaps.notice(error) or isinstance(error, StdinNotImplementedError)

    def _ask(self, *_: Any, **__: Any) -> str:
        """Outside a test it fails, which ends a loop that asks again."""
        self._asked = True
        if not self._is_test:
            raise StdinNotImplementedError("nobody is there to type an answer")
        return ""

    def _output_of_command(self, command: str, *_: Any, **__: Any) -> list[str]:
        self._gaps.skip_command(command)
        return []

    def _try_command(self, command: str) -> int:
        if status := self._system(command):
            self._gaps.skip_command(str(command))
        return status

    def _refuse_script(self, _: str, script: str) -> None:
        raise PermissionError(errno.EPERM, "No process can start here", script)


def _describe(error: BaseException | None) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def _parse(source: str, filename: str = "<unknown>", *_: Any) -> ast.Module:
    try:
        return ast.parse(source, filename)
    except SyntaxError:
        tree = syntax.parse(source)
    # Type parameters were dropped, so the annotations that name them must not be evaluated.
    tree.body[:0] = ast.parse("from __future__ import annotations").body
    return tree


def _new_shell(outputs: Outputs) -> Any:
    """A real IPython shell, so that magics and displayed values behave as they do for the student."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    profile = Path(".ipython").resolve()
    for part in ("log", "security", "pid", "startup", "static"):
        (profile / part).mkdir(0o700, parents=True, exist_ok=True)
    shell: Any = InteractiveShell.instance(
        config=Config(HistoryManager={"enabled": False}),
        ipython_dir=str(profile),
        profile_dir=ProfileDir(location=str(profile)),
    )
    shell.enable_gui = shell.ask_exit = shell.displayhook.write_output_prompt = do_nothing
    shell.displayhook.write_format_data = lambda data, *_, **__: outputs.add_bundle("result", data)
    shell.display_pub.publish = lambda data, *_, **__: outputs.add_bundle("display", data)
    shell.display_pub.clear_output = lambda *_, **__: outputs.items.clear()
    shell.compile.ast_parse = _parse
    # By this name, `lacks` tells the notebook's frames from a library's.
    shell.compile.get_code_name = lambda _, code, number: f"<cell {number}-{hash(code):x}>"
    shell.enable_matplotlib("inline")
    # As in Jupyter, the student's modules come before installed ones.
    sys.path.insert(next((i for i, path in enumerate(sys.path) if path.endswith("-packages")), 0), "")
    return shell
