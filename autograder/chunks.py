"""Cutting Python source at its top-level statements, even where it does not parse."""

import ast
import re
import warnings
from typing import NamedTuple

# Parsing costs a hundred times the text's size in memory, so the trusted side leaves huge cells alone.
MAX_PARSED = 200_000
_OPENS = re.compile(r"(?!(?:else|elif|except|finally)\b)[A-Za-z_@%!]")
_DEFINES = re.compile(
    r"(?:async[ \t]+)?(?:def|class)[ \t]+\w|@\w|import[ \t]+\w|from[ \t]+[\w.]+[ \t]+import\b"
)
_BINDS = re.compile(r"^[ \t]*(?:def[ \t]+(\w+)|(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=))", re.MULTILINE)


class Chunk(NamedTuple):
    line: int  # lines before it in the cell
    text: str


def parse(source: str) -> ast.Module | None:
    if len(source) > MAX_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def split(source: str) -> list[Chunk]:
    """Pieces that join up to `source`, one statement each as far as can be told."""
    lines = source.split("\n")
    tree = parse(source)
    starts = [first_line(node) - 1 for node in tree.body] if tree else _guess_starts(lines)
    bounds = sorted({0, *starts[1:]})
    return [Chunk(a, "\n".join(lines[a:b])) for a, b in zip(bounds, [*bounds[1:], len(lines)], strict=True)]


def _guess_starts(lines: list[str]) -> list[int]:
    starts: list[int] = []
    for number, line in enumerate(lines):
        if not _OPENS.match(line) or (number and lines[number - 1].startswith("@")):
            continue
        # Unindented text may sit inside a string or brackets; only a definition surely ends a broken piece.
        if not starts or _DEFINES.match(line) or not _left_open(lines[starts[-1] : number]):
            starts.append(number)
    return starts


def _left_open(lines: list[str]) -> bool:
    if len(lines) > 300:
        return False
    text = "\n".join(lines)
    quotes = text.count('"""') % 2 or text.count("'''") % 2
    brackets = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
    return bool(quotes or brackets) and parse(text) is None


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def bound_names(source: str) -> set[str]:
    """The names that `source` seems to define or assign."""
    return {function or variable for function, variable in _BINDS.findall(source)}


def is_stub(node: ast.stmt) -> bool:
    """Whether this defines a function with nothing in it but a docstring and a placeholder."""

    def placeholder(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Raise):
            return "NotImplementedError" in ast.unparse(statement)
        return isinstance(statement, ast.Pass) or (
            isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        )

    return isinstance(node, ast.FunctionDef) and all(map(placeholder, node.body))
