"""While practice calls run, the notebook is as the grader will find it: bans count, and its data are gone."""

import ast
import builtins
import contextlib
import pkgutil
import sys
import traceback
import types
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from autograder.core.files import digest

Stack = list[tuple[types.FrameType, int]]


@contextlib.contextmanager
def noting_bans(
    namespace: dict[str, Any], functions: Collection[str], libraries: Collection[str]
) -> Iterator[dict[str, Stack]]:
    """Yield the banned functions that the notebook's own code calls, each with its first call's stack."""
    called: dict[str, Stack] = {}
    real_import = builtins.__import__

    def note(name: str, frame: types.FrameType) -> None:
        if frame.f_globals is namespace and name not in called:
            called[name] = [*traceback.walk_stack(frame)][::-1]

    def importing(name: str, globals: Any = None, *args: Any, **kwargs: Any) -> Any:
        module = real_import(name, globals, *args, **kwargs)
        is_barred = globals is namespace and name.partition(".")[0] in libraries
        return _Noting(module, module.__name__, note) if is_barred else module

    with contextlib.ExitStack() as undo:

        def swap(names: dict[str, Any], key: str, new: Any) -> None:
            undo.callback(names.__setitem__, key, names[key])
            names[key] = new

        banned = {}
        for name in functions:
            path, _, attribute = name.rpartition(".")
            with contextlib.suppress(ImportError):
                owner = pkgutil.resolve_name(path)
                if isinstance(owner, types.ModuleType) and attribute in vars(owner):
                    banned[id(function := vars(owner)[attribute])] = name
                    swap(vars(owner), attribute, _Noting(function, name, note))
        for key, value in list(namespace.items()):
            if name := banned.get(id(value)) or _name_in(libraries, value):
                swap(namespace, key, _Noting(value, name, note))
        swap(vars(builtins), "__import__", importing)
        yield called


class _Noting:
    def __init__(self, real: Any, name: str, note: Callable[[str, types.FrameType], None]) -> None:
        self._real, self._name, self._note = real, name, note

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(self._real, attribute)
        is_code = callable(value) or isinstance(value, types.ModuleType)
        return _Noting(value, f"{self._name}.{attribute}", self._note) if is_code else value

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._note(self._name, sys._getframe(1))
        return self._real(*args, **kwargs)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._real)


def _name_in(libraries: Collection[str], value: Any) -> str:
    """Its full name, if it comes from one of `libraries`."""
    if isinstance(value, types.ModuleType):
        names = [value.__name__]
    elif isinstance(value, np.ufunc):  # which does not know its module
        own = value.__name__
        homes = [] if hasattr(np, own) else sorted(sys.modules)
        homes = [home for home in homes if home.partition(".")[0] in libraries]
        names = [f"{h}.{own}" for h in homes if getattr(sys.modules[h], "__dict__", {}).get(own) is value]
    else:
        named: Any = value if isinstance(value, type | types.FunctionType) else type(value)
        names = [f"{named.__module__}.{named.__name__}"]
    return next((name for name in names if name.partition(".")[0] in libraries), "")


def statement_digests(code: str) -> dict[str, set[str]]:
    """For each top-level statement, the names that it binds."""
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError):
        return {}
    return {digest((ast.get_source_segment(code, node) or "").split())[:8]: _bound_by(node) for node in body}


def _bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    parts = list(ast.walk(node))
    stored = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return stored | {part.asname or part.name for part in parts if isinstance(part, ast.alias)}


@contextlib.contextmanager
def hiding(
    namespace: dict[str, Any], variables: Collection[str], statements: Collection[str]
) -> Iterator[None]:
    """Take away the lesson's `variables`, but for those that the student also sets in code of their own."""
    history = namespace.get("_ih")  # the cells that IPython has run
    present = {name for name in variables if name in namespace}
    if history is None:
        present = {name for name in present if isinstance(namespace[name], np.ndarray)}
    for cell in set(history or ()):
        if len(cell) < 50_000 and any(name in cell for name in present):
            present.difference_update(*(v for k, v in statement_digests(cell).items() if k not in statements))
    hidden = {name: namespace.pop(name) for name in present}
    try:
        yield
    finally:
        namespace.update(hidden)
