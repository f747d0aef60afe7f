"""The course's own answers: the model solution, and the entries of mistakes.py and alternatives.py."""

import ast
import contextlib
import copy
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.core.chunks import assigned_in, defined_by
from autograder.core.errors import LinlabError
from autograder.course.master import Master
from autograder.kinds.lesson.suite import explain
from autograder.testing.marks import TAG

Entry = ast.FunctionDef | ast.ClassDef
_MARK = re.compile(r"[\w.]*\b(mistake|alternative|compared_by|traits)\(")


@dataclass(frozen=True)
class Variant:
    exercise: str
    name: str
    hint: str  # empty for a right answer
    function: Any  # or class, or the value of a variable
    source: str  # as a student would hand it in, under the exercise's name
    slip: bool = False


@dataclass
class Catalogue:
    variants: list[Variant] = field(default_factory=list)
    compared_by: dict[str, Callable[..., Any]] = field(default_factory=dict)
    traits: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def of(self, exercise: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.exercise == exercise]


def model_namespace(master: Master, folder: Path = Path()) -> dict[str, Any]:
    """`folder` holds the files that the cells read."""
    namespace: dict[str, Any] = {"__name__": __name__}
    for source in master.model_solution():
        # Importing pyplot would double the grader's start-up, and no answer needs it.
        nodes = [node for node in ast.parse(source).body if not _imports(node, "matplotlib")]
        try:
            with contextlib.chdir(folder):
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
    entries = [n for n in nodes if isinstance(n, Entry) and TAG in vars(namespace[n.name])]
    shared = [n for n in nodes if not isinstance(n, ast.Expr) and not _imports(n, "autograder")]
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
                continue
            form, answer = master.exercises[name].form, function
            if (form == "class") != isinstance(node, ast.ClassDef):
                wanted = "class" if form == "class" else "function"
                raise LinlabError(f"{place}: {name} is a {form}, so {node.name} must be a {wanted}.")
            if form == "variable":
                try:
                    with contextlib.chdir(path.parents[1]):
                        answer = function()
                except Exception as error:
                    raise LinlabError(f"{place}: {node.name}() must return a value: {error!r}") from error
            source = _as_answer(node, name, shared, master)
            catalogue.variants.append(Variant(name, node.name, hint, answer, source, slip))
    return catalogue


def _imports(node: ast.stmt, package: str) -> bool:
    if isinstance(node, ast.Import):
        return all(alias.name.partition(".")[0] == package for alias in node.names)
    return isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == package


def _as_answer(node: Entry, exercise: str, shared: list[ast.stmt], master: Master) -> str:
    """The entry under the exercise's name, after the imports and helpers that it uses."""
    # One that is built on the model solution of its own exercise takes a copy along, under another name.
    model = ast.parse(next(c.solution for c in master.having("answer") if c.name == exercise)).body
    shared = [*model, *(helper for helper in shared if helper is not node)]
    needed: list[ast.stmt] = [node]
    for user in needed:
        used = {part.id for part in ast.walk(user) if isinstance(part, ast.Name)}
        found = [helper for helper in shared if _provides(helper) & used]
        found += model * any(helper in model for helper in found)
        needed += [helper for helper in dict.fromkeys(found) if helper not in needed]
    parts = copy.deepcopy([*(helper for helper in shared if helper in needed), node])
    is_variable = master.exercises[exercise].form == "variable"
    renamed = {exercise: f"plain_{exercise}"} | ({} if is_variable else {node.name: exercise})
    for part in parts:
        if isinstance(part, Entry):
            part.name = renamed.get(part.name, part.name)
            part.decorator_list = [d for d in part.decorator_list if not _MARK.match(ast.unparse(d))]
        for name in ast.walk(part):
            if isinstance(name, ast.Name):
                name.id = renamed.get(name.id, name.id)
    return "\n\n\n".join([*map(ast.unparse, parts), *[f"{exercise} = {node.name}()"] * is_variable])


def _provides(node: ast.stmt) -> set[str]:
    return set(defined_by(node) or assigned_in(node))
