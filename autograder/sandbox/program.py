"""Running a notebook's cells one top-level statement at a time, going on after errors."""

import __future__

import ast
import builtins
import contextlib
import re
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from autograder import chunks
from autograder.sandbox.invoke import CELL_FILE, describe

_CELL_MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)*[ \t]*)%%(\w+)(.*)")
_WRAPPERS = {"time", "timeit", "capture", "prun", "python", "python3"}
_TRANSFORMER = TransformerManager()  # type: ignore[no-untyped-call]


class QuietShell:
    """What magics and `!commands` become: `%time` runs its statement, and the rest do nothing."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, name: str, line: str, *_: Any) -> Any:
        if name == "time":
            frame = sys._getframe(1)
            tree = chunks.parse(line)
            is_value = tree is not None and [type(node) for node in tree.body] == [ast.Expr]
            return (eval if is_value else exec)(line, self._namespace, frame.f_locals)
        return None

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


def new_namespace() -> dict[str, Any]:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    shell = QuietShell(vars(module))
    vars(builtins).update(get_ipython=lambda: shell, display=shell.display)
    return vars(module)


def run_cells(
    cells: list[str],
    namespace: dict[str, Any],
    skip: set[tuple[int, int]],
    definitions_only: bool,
    progress: Callable[[int, int], None],
) -> list[list[Any]]:
    """Return [names left undefined, error] for each statement that failed.

    A step is (cell, line), and line 0 is the parsing of the cell. Steps in `skip` ran away before.
    """
    problems: list[list[Any]] = []
    early: list[tuple[int, ast.stmt, dict[str, Any]]] = []

    def run(cell: int, node: ast.stmt) -> BaseException | None:
        progress(cell, node.lineno)
        try:
            # Annotations are never evaluated: a missing import for one must not cost the function.
            flags = __future__.annotations.compiler_flag
            exec(compile(ast.Module([node], []), CELL_FILE.format(cell), "exec", flags, True), namespace)
        except BaseException as error:
            problems.append([_names(node), _locate(error, cell, 0)])
            return error
        return None

    for cell, source in enumerate(cells):
        if (cell, 0) in skip:
            continue
        progress(cell, 0)
        for node in _statements(source, cell, problems):
            if (cell, node.lineno) in skip or (definitions_only and not _only_defines(node)):
                continue
            names = _names(node)
            if chunks.is_stub(node) and names[0] in namespace:
                continue
            if isinstance(run(cell, node), NameError) and names:
                early.append((cell, node, {name: namespace.get(name) for name in names}))
    # Cells run out of order may use a name from further down. Try those definitions once more.
    for cell, node, before in early:
        if all(
            namespace.get(name) is value or _holds_stub(namespace[name]) for name, value in before.items()
        ):
            with contextlib.suppress(Exception):
                run(cell, node)
    return problems[:200]


def _statements(source: str, cell: int, problems: list[list[Any]]) -> Iterator[ast.stmt]:
    if magic := _CELL_MAGIC.match(source):
        body = source[magic.end() :]
        if magic[2] == "writefile":
            with contextlib.suppress(OSError, IndexError, ValueError):
                Path(magic[3].split()[-1]).write_text(body[1:], encoding="utf-8")
        if magic[2] not in _WRAPPERS:
            return
        source = magic[1] + body
    try:
        nodes = _parse(source, 0)
    except Exception:
        nodes = []
        for chunk in chunks.split(source):
            try:
                nodes += _parse(chunk.text, chunk.line)
            except Exception as error:
                defined = re.findall(r"^(?:def +)?(\w+) *[(=]", chunk.text, re.MULTILINE)[:1]
                problems.append([defined, _locate(error, cell, chunk.line)])
    for node in nodes:
        if isinstance(node, ast.Import):
            # One library that is not installed must not take the others on its line with it.
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def _parse(source: str, offset: int) -> list[ast.stmt]:
    try:
        tree = ast.parse(source)
    except SyntaxError as plain:
        try:
            tree = ast.parse(_TRANSFORMER.transform_cell(source))
        except SyntaxError:
            raise plain from None
        offset += source[: len(source) - len(source.lstrip())].count(
            "\n"
        )  # IPython drops leading blank lines
    return (ast.increment_lineno(tree, offset) if offset else tree).body


def _locate(error: BaseException, cell: int, offset: int) -> list[Any]:
    kinds, message, frames = describe(error)
    if isinstance(error, SyntaxError) and not frames:
        return [kinds, str(error.msg), [[cell, offset + (error.lineno or 1), "<module>"]]]
    return [kinds, message, frames]


def _names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return []


def _holds_stub(value: Any) -> bool:
    return isinstance(value, types.FunctionType) and value.__code__.co_names == ("NotImplementedError",)


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign) and not isinstance(node.value, ast.Lambda):
        # Constants such as np.finfo(float).eps stay; a call of the student's own function may run away.
        calls = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
        return not any(isinstance(call, ast.Name) and not hasattr(builtins, call.id) for call in calls)
    return bool(_names(node))
