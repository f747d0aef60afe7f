"""Running whole cells as Jupyter's kernel does, for a plain nbgrader assignment.

<- ["kernel", released entries to copy, the student's files]    -> ["started"]
<- ["run", source, the number of the statement to stop at, or None]
-> ["at"] before each top-level statement, then ["ran", [[kind, text], ...]]
"""

import base64
import contextlib
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

MAX_TEXT = 20_000  # characters of one output
MAX_OUTPUTS = 50  # of one cell
MAX_PICTURE = 250_000  # characters of base64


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

    def write(self, text: str) -> int:
        if text:
            self._outputs.add(self._kind, text)
        return len(text)


def serve_cells(
    send: Callable[..., None], receive: Callable[[], Any], copied: list[str], files: dict[str, bytes]
) -> None:
    _lay_out(copied, files)
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    outputs, statement, stop_at = Outputs(), 0, None

    def before_statement() -> bool:
        nonlocal statement
        send("at")
        statement += 1
        return stop_at is None or statement < stop_at

    shell = _new_shell(outputs, before_statement)
    sys.stdout, sys.stderr = Stream("stdout", outputs), Stream("stderr", outputs)
    send("started")
    while True:
        _, source, stop_at = receive()
        outputs.items, statement = [], 0
        outcome = shell.run_cell(source, store_history=True)
        # Read from the outcome, so that a replaced traceback handler hides no failure.
        if not outcome.success:
            outputs.add("error", _describe(outcome.error_before_exec or outcome.error_in_exec))
        send("ran", outputs.items)


def _lay_out(copied: list[str], files: dict[str, bytes]) -> None:
    """Swap links to the released files for copies that can be changed, and add the student's own."""
    for link in map(Path, copied):
        original = link.resolve()
        link.unlink()
        for path in [original, *original.rglob("*")]:
            copy = link / path.relative_to(original)
            copy.mkdir() if path.is_dir() else copy.write_bytes(path.read_bytes())
    for name, content in files.items():
        with contextlib.suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)


def _describe(error: BaseException | None) -> str:
    try:
        return f"{type(error).__name__}: {error}".removesuffix(": ")
    except Exception:
        return type(error).__name__


def _new_shell(outputs: Outputs, before_statement: Callable[[], bool]) -> Any:
    """A real IPython shell, so that magics and displayed values behave as they do for the student."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    def nothing(*_: Any, **__: Any) -> None:
        return None

    profile = Path(".ipython").resolve()
    for folder in ("log", "security", "pid", "startup", "static"):
        (profile / folder).mkdir(0o700, parents=True, exist_ok=True)
    shell: Any = InteractiveShell.instance(
        config=Config(HistoryManager={"enabled": False}),
        ipython_dir=str(profile),
        profile_dir=ProfileDir(location=str(profile)),
    )
    shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = nothing
    # No process can start here, and in Jupyter a `!command` that fails is not an error either.
    shell.system = shell.enable_gui = shell.ask_exit = shell.displayhook.write_output_prompt = nothing
    shell.getoutput = lambda *_, **__: []
    shell.displayhook.write_format_data = lambda data, *_, **__: outputs.add_bundle("result", data)
    shell.display_pub.publish = lambda data, *_, **__: outputs.add_bundle("display", data)
    shell.display_pub.clear_output = lambda *_, **__: outputs.items.clear()
    run_code = shell.run_code

    async def run_statement(*args: Any, **kwargs: Any) -> bool:
        return bool(await run_code(*args, **kwargs)) if before_statement() else True

    shell.run_code = run_statement
    shell.enable_matplotlib("inline")
    # As in Jupyter, the student's modules come before installed ones.
    sys.path.insert(next((i for i, path in enumerate(sys.path) if path.endswith("-packages")), 0), "")
    return shell
