"""Running a notebook's cells one top-level statement at a time, going on after errors."""

import __future__

import ast
import builtins
import functools
import re
import sys
import types
import warnings
from collections.abc import Callable
from typing import Any

from autograder.core import chunks
from autograder.core.chunks import defined_by
from autograder.sandbox.bans import OffLimits
from autograder.sandbox.invoke import CELL_FILE, describe
from autograder.sandbox.magics import QuietShell, statements

MAX_PROBLEMS = 200
# Annotations are never evaluated: a missing import for one must not cost the function.
_FLAGS = __future__.annotations.compiler_flag


def new_namespace() -> dict[str, Any]:
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    shell = QuietShell(vars(module))
    vars(builtins).update(get_ipython=lambda: shell, display=shell.display)
    return vars(module)


class Loader:
    """A step is (cell, line), and line 0 is the parsing of the cell. `progress` hears of each in advance."""

    def __init__(
        self, namespace: dict[str, Any], exercises: list[str], progress: Callable[[int, int], None]
    ) -> None:
        self._namespace, self._exercises, self._progress = namespace, exercises, progress
        self._problems: list[list[Any]] = []
        self._tools: dict[str, Any] = {}  # the last function, class or module that each name held
        self._functions: list[ast.stmt] = []

    def load(self, cells: list[str], skip: set[tuple[int, int]], definitions_only: bool) -> list[list[Any]]:
        """Return [names left undefined, error] for the statements that failed. `skip` ran away before."""
        early = []
        for cell, source in enumerate(cells):
            if (cell, 0) in skip:
                continue
            self._progress(cell, 0)
            for node in statements(source, functools.partial(self._note_syntax, cell)):
                if (cell, node.lineno) in skip or (definitions_only and not _only_defines(node)):
                    continue
                if chunks.is_stub(node) and self._was_defined(defined_by(node)[0]):
                    continue
                if self._lacks_a_name(cell, node) and (names := defined_by(node)):
                    early.append((cell, node, {name: self._namespace.get(name) for name in names}))
        self._restore_tools()
        # Cells run out of order may use a name from further down. Try those again while that helps.
        while early and len(failed := [entry for entry in early if self._fails_again(*entry)]) < len(early):
            early = failed
            self._restore_tools()
        # Those that left a name undefined explain the most.
        return sorted(self._problems, key=lambda problem: bool(problem[0]))[-MAX_PROBLEMS:]

    def _was_defined(self, name: str) -> bool:
        return name in self._tools or _is_tool(self._namespace.get(name))

    def _lacks_a_name(self, cell: int, node: ast.stmt) -> bool:
        """Run one statement, and say whether it failed for want of a name."""
        self._progress(cell, node.lineno)
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(ast.Module([node], []), CELL_FILE.format(cell), "exec", _FLAGS, True)
                exec(code, self._namespace)
        except MemoryError:
            raise  # it may still hold the memory, so start again without it
        except BaseException as error:
            self._problems.append([defined_by(node) or _names_within(node), _locate(error, cell, 0)])
            return isinstance(error, NameError)
        finally:
            self._note_tools(node)
        return False

    def _fails_again(self, cell: int, node: ast.stmt, before: dict[str, Any]) -> bool:
        now = self._namespace.get
        superseded = any(now(name) is not old and not _holds_stub(now(name)) for name, old in before.items())
        return not superseded and self._lacks_a_name(cell, node)

    def _note_syntax(self, cell: int, chunk: chunks.Chunk, error: Exception) -> None:
        defined = re.findall(r"^(?:def +|class +)?(\w+) *[(=:[]", chunk.text, re.MULTILINE)[:1]
        self._problems.append([defined, _locate(error, cell, chunk.line)])

    def _note_tools(self, node: ast.stmt) -> None:
        names = defined_by(node)
        for name in names if names and "*" not in names else list(self._namespace):
            if _is_tool(value := self._namespace.get(name)) and (old := self._tools.get(name)) is not value:
                # A library's namesake, fetched to compare with, is not a new answer.
                borrowed = isinstance(value, OffLimits) or isinstance(node, ast.Import | ast.ImportFrom)
                if borrowed and name in self._exercises and _is_answer(old):
                    self._namespace[name] = old
                else:
                    self._tools[name] = value
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            self._functions.append(node)

    def _restore_tools(self) -> None:
        """Undo scratch work such as `error = error(X, y)` or `sum = 0`, which defines nothing."""
        namespace = self._namespace
        for name in [*self._tools, *(namespace.keys() & vars(builtins).keys())]:
            if name.startswith("__") or _is_tool(namespace.get(name)):
                continue
            tool = self._tools.get(name)
            if name in self._exercises or any(_uses(node, name, tool) for node in self._functions):
                namespace[name] = tool
                if tool is None:
                    del namespace[name]  # so that the builtin shows again


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, types.ModuleType)


def _uses(function: ast.stmt, name: str, tool: Any) -> bool:
    """Whether `function` calls this name or, if it was a module, reaches into it."""
    used = [node.func for node in ast.walk(function) if isinstance(node, ast.Call)]
    if isinstance(tool, types.ModuleType):
        used += [node.value for node in ast.walk(function) if isinstance(node, ast.Attribute)]
    return any(isinstance(node, ast.Name) and node.id == name for node in used)


def _is_answer(value: Any) -> bool:
    return getattr(value, "__module__", "") == "__main__" and not _holds_stub(value)


def _holds_stub(value: Any) -> bool:
    return isinstance(value, types.FunctionType) and value.__code__.co_names == ("NotImplementedError",)


def _locate(error: BaseException, cell: int, offset: int) -> list[Any]:
    kinds, message, frames, *causes = describe(error)
    if isinstance(error, SyntaxError) and not frames:
        message, frames = str(error.msg), [[cell, offset + (error.lineno or 1), "<module>"]]
    return [kinds, message, frames, *causes]


def _names_within(node: ast.stmt) -> list[str]:
    """Those that an `if`, `try` or `with` may have been about to define."""
    body = node.body if isinstance(node, ast.If | ast.Try | ast.With) else []
    return [name for part in body for name in defined_by(part) or _names_within(part)]


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.If | ast.Try):
        return all(map(_only_defines, node.body))
    if isinstance(node, ast.Assign | ast.AnnAssign) and not isinstance(node.value, ast.Lambda):
        # Constants such as np.finfo(float).eps stay; a call of the student's own function may run away.
        calls = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
        return not any(isinstance(call, ast.Name) and not hasattr(builtins, call.id) for call in calls)
    return bool(defined_by(node))
