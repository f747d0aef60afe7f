"""From the text of a cell to its statements, without IPython's shell and despite syntax errors."""

import ast
import contextlib
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from autograder.core import chunks
from autograder.sandbox import syntax

_CELL_MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*[ \t]*)%%(\w+)(.*)")
_WRAPPERS = {"time", "timeit", "capture", "prun", "python", "python3"}
_TRANSFORMER = TransformerManager()  # type: ignore[no-untyped-call]


class QuietShell:
    """What magics and `!commands` become: those that wrap Python run it, and the rest do nothing."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str, *_: Any) -> Any:
        if name == "time":
            tree = chunks.parse(line)
            is_value = tree is not None and [type(node) for node in tree.body] == [ast.Expr]
            return (eval if is_value else exec)(line, self._namespace, sys._getframe(1).f_locals)
        if name == "run":
            self._run(Path(line.split()[-1].removesuffix(".py") + ".py").read_text(encoding="utf-8-sig"))
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        """How a cell magic looks once the notebook is exported as a script."""
        self._run(_unwrap(f"%%{name} {line}\n{body}"))

    def _run(self, source: str) -> None:
        exec(compile(ast.Module(_parse(source, 0), []), "<string>", "exec"), self._namespace)

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


def statements(source: str, broken: Callable[[chunks.Chunk, Exception], None]) -> Iterator[ast.stmt]:
    source = _unwrap(source)
    try:
        nodes = _parse(source, 0)
    except Exception:
        nodes = []
        for chunk in chunks.split(source):
            try:
                nodes += _parse(chunk.text, chunk.line)
            except Exception as error:
                broken(chunk, error)
    for node in nodes:
        if isinstance(node, ast.Import):
            # One library that is not installed must not take the others on its line with it.
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def _unwrap(source: str) -> str:
    """The Python under a cell magic, on the same lines."""
    if not (magic := _CELL_MAGIC.match(source)):
        return source
    body = source[magic.end() :]
    if magic[2] in ("writefile", "file"):
        with contextlib.suppress(OSError, IndexError, ValueError):
            words = magic[3].split()
            with Path(words[-1]).open("a" if "-a" in words else "w", encoding="utf-8") as file:
                file.write(body[1:] + "\n")
            importlib.invalidate_caches()
    return _unwrap(magic[1] + body) if magic[2] in _WRAPPERS else ""


def _parse(source: str, offset: int) -> list[ast.stmt]:
    try:
        tree = syntax.parse(source)
    except SyntaxError as plain:
        try:
            tree = syntax.parse(_TRANSFORMER.transform_cell(source))
        except SyntaxError:
            raise plain from None
        # IPython drops leading blank lines.
        offset += source[: len(source) - len(source.lstrip())].count("\n")
    return (ast.increment_lineno(tree, offset) if offset else tree).body
