"""The course's own answers: the model solution, and the entries of mistakes.py and alternatives.py."""

import ast
import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.core.errors import LinlabError
from autograder.course.master import Master
from autograder.kinds.lesson.suite import explain
from autograder.testing.marks import TAG


@dataclass(frozen=True)
class Variant:
    exercise: str
    name: str
    hint: str  # empty for a right answer
    function: Callable[..., Any]
    source: str  # as a student would hand it in, under the exercise's name
    slip: bool = False


@dataclass
class Catalogue:
    variants: list[Variant] = field(default_factory=list)
    compared_by: dict[str, Callable[..., Any]] = field(default_factory=dict)
    traits: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def of(self, exercise: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.exercise == exercise]


def model_namespace(master: Master) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "model"}
    for source in master.model_solution():
        # Importing pyplot would double the grader's start-up, and no answer needs it.
        nodes = [node for node in ast.parse(source).body if not _imports(node, "matplotlib")]
        try:
            exec(compile(ast.Module(nodes, []), "<model>", "exec"), namespace)
        except Exception as error:
            raise LinlabError(
                f"A given or answer cell of {master.name} fails on its own: {error!r}"
            ) from error
    return namespace


def read_catalogue(path: Path, master: Master, model: dict[str, Any]) -> Catalogue:
    """Run the file on top of the model solution, which its `from .notebook import ...` stands for."""
    catalogue = Catalogue()
    if not path.exists():
        return catalogue
    namespace = dict(model)
    try:
        body = ast.parse(path.read_bytes(), str(path)).body
        nodes = [node for node in body if not (isinstance(node, ast.ImportFrom) and node.level)]
        exec(compile(ast.Module(nodes, []), str(path), "exec"), namespace)
    except Exception as error:
        raise LinlabError(explain(error, path.parent)) from error
    entries = [n for n in nodes if isinstance(n, ast.FunctionDef) and hasattr(namespace[n.name], TAG)]
    shared = [
        n for n in nodes if n not in entries and not isinstance(n, ast.Expr) and not _imports(n, "autograder")
    ]
    seen = set(master.exercises)
    for node in entries:
        function = namespace[node.name]
        kind, names, hint, slip = getattr(function, TAG)
        place = f"{Path(*path.parts[-4:])}:{node.lineno}"
        if node.name in seen:
            raise LinlabError(f"{place}: the name {node.name} is already taken. Choose another.")
        seen.add(node.name)
        for name in (name for name in names if name not in master.given_exercises):
            if name not in master.exercises:
                raise LinlabError(f"{place}: there is no exercise {name!r} in the master.")
            if kind in ("compared_by", "traits"):
                getattr(catalogue, kind)[name] = function
            else:
                catalogue.variants.append(
                    Variant(name, node.name, hint, function, _as_answer(node, name, shared, master), slip)
                )
    return catalogue


def _imports(node: ast.stmt, package: str) -> bool:
    if isinstance(node, ast.Import):
        return all(alias.name.partition(".")[0] == package for alias in node.names)
    return isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == package


def _as_answer(node: ast.FunctionDef, exercise: str, shared: list[ast.stmt], master: Master) -> str:
    """The function under the exercise's name, after the imports and helpers that it uses."""
    answer = copy.copy(node)
    answer.name, answer.decorator_list = exercise, []
    # One that is built on the model solution of its own exercise takes a copy along, under another name.
    (model,) = ast.parse(next(c.solution for c in master.having("answer") if c.name == exercise)).body
    shared = [*shared, model]
    needed: list[ast.stmt] = [answer]
    for user in needed:
        used = {part.id for part in ast.walk(user) if isinstance(part, ast.Name)}
        needed += [helper for helper in shared if helper not in needed and _provides(helper) & used]
    parts = copy.deepcopy([*(helper for helper in shared if helper in needed), answer])
    for part in parts:
        if part is not parts[-1] and isinstance(part, ast.FunctionDef) and part.name == exercise:
            part.name = f"plain_{exercise}"
        for name in ast.walk(part):
            if isinstance(name, ast.Name) and name.id == exercise:
                name.id = f"plain_{exercise}"
    return "\n\n\n".join(map(ast.unparse, parts))


def _provides(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    return {
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    }
