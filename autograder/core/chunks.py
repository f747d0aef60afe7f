"""Cutting Python source at its top-level statements, even where it does not parse."""

import ast
import re
import warnings
from typing import NamedTuple

# Parsing costs a hundred times the text's size in memory, so the trusted side leaves huge cells alone.
MAX_PARSED = 200_000
_OPENS = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#]")
_TOKEN = re.compile(r"""\\.|\"{3}|'{3}|["'#()\[\]{}]""")
_DEFINES = re.compile(
    r"(?:async[ \t]+)?(?:def|class)[ \t]+\w|@\w|import[ \t]+\w|from[ \t]+[\w.]+[ \t]+import\b"
)
_BINDS = re.compile(r"^(?:[ \t]*(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=))", re.MULTILINE)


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
    starts, quote, depth, in_prose = [], "", 0, False
    for number, line in enumerate(lines):
        before = lines[number - 1] if number else ""
        # Unindented text may sit inside a string or brackets; only a definition surely ends a broken piece.
        if not in_prose and _DEFINES.match(line):
            quote, depth = "", 0
        if not quote and not depth and _OPENS.match(line) and before[:1] != "@" and before[-1:] != "\\":
            starts.append(number)
            in_prose = line.startswith(('"""', "'''"))  # which may quote whole definitions
        quote, depth = _left_open(line, quote, depth)
        in_prose = in_prose and bool(quote)
    # What comes before the first start is a piece of its own, unless it is only comments.
    return [0, *starts] if starts and parse("\n".join(lines[: starts[0]])) is None else starts


def _left_open(line: str, quote: str, depth: int) -> tuple[str, int]:
    """The triple quote and the number of brackets that are still open after `line`."""
    for token in _TOKEN.findall(line):
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] in "\"'":
            quote = token
        else:
            depth = max(0, depth + (token in "([{") - (token in ")]}"))
    return quote if len(quote) == 3 else "", depth


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def bound_names(source: str) -> set[str]:
    """The names that `source` seems to define, or to assign at its top level."""
    return {function or variable for function, variable in _BINDS.findall(source)}


def defined_by(node: ast.stmt) -> list[str]:
    """The names that this statement sets, if it is a definition, an import or an assignment."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return assigned_in(node) if isinstance(node, ast.Assign | ast.AnnAssign) else []


def assigned_in(node: ast.stmt) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def variables(source: str) -> set[str]:
    """The names that `source` assigns outside its functions, in loops and by unpacking too."""
    body = tree.body if (tree := parse(source)) else []
    return {name for node in body if not isinstance(node, ast.FunctionDef) for name in assigned_in(node)}


def is_stub(node: ast.stmt) -> bool:
    """Whether this is a function with only a docstring and a placeholder, or a class of such methods."""
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
        # The constructor may be handed out whole.
        return bool(methods) and all(map(is_stub, [m for m in methods if m.name != "__init__"] or methods))

    def placeholder(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Raise):
            return "NotImplementedError" in ast.unparse(statement)
        return isinstance(statement, ast.Pass) or (
            isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        )

    return isinstance(node, ast.FunctionDef) and all(map(placeholder, node.body))
