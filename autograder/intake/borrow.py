"""The course's figure and check code is not run, but an answer may rely on what it imports or defines."""

import ast
import re
from collections.abc import Iterable

from autograder.core import chunks
from autograder.intake.match import squeeze

_NAME = re.compile(r"(?<![@.\w])[^\W\d]\w*")
_IS_CHECK = re.compile(r"^@check\(|^(?:def )?linlab_unpack\(", re.MULTILINE)
HAS_CHECKS = re.compile(r"@check\(|check_answer\(|linlab_unpack\(")
# A notebook that Linlab 0.1.0 built has the helpers of its checks written out, and a quiz's has more of them.
WRITTEN_OUT_HELPERS = re.compile(
    r'''"""The helpers behind the visible checks\..{0,3500}?\n    return run\b'''
    r"(?:.{0,12000}?Read as \{show_answer\(answer\)\}\..\))?",
    re.DOTALL,
)
# The notebook's own is unpacked with its checks. Here it has nothing to tell.
EXPECT = "expect", "def expect(*args, **kwargs):\n    pass"


def offers_of(texts: Iterable[str]) -> list[tuple[str, str]]:
    """(name, source) for each import, definition and literal constant, in order."""
    offers = []
    for node in (node for tree in map(chunks.parse, texts) if tree for node in tree.body):
        match node:
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    node.names = [alias]
                    offers.append((chunks.defined_by(node)[0], ast.unparse(node)))
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if name != "_":
                offers.append((name, ast.unparse(node)))
            case ast.Assign(targets=[ast.Name(id=name)]) if not any(
                isinstance(part, ast.Name) for part in ast.walk(node.value)
            ):
                offers.append((name, ast.unparse(node)))
    return offers


def borrowed(offers: list[tuple[str, str]], texts: Iterable[str]) -> str:
    """The source of the offers that `texts` mention, and of those that they need in turn."""
    wanted = {name for text in texts for name in _NAME.findall(text)}
    taken = []
    for name, source in reversed(offers):
        if name in wanted:
            taken.append(source)
            wanted.update(_NAME.findall(source))
    return "\n".join(reversed(taken))


def statement_keys(text: str) -> set[str]:
    return {_essence(chunk.text) for chunk in chunks.split(text)}


def without(known: set[str], text: str) -> str:
    """`text` with blank lines for the course's statements, so that errors keep their line numbers."""
    return "\n".join(
        "\n" * part.count("\n") if _essence(part) in known or _IS_CHECK.search(part) else part
        for _, part in chunks.split(text)
    )


def _essence(text: str) -> str:
    return squeeze("".join(line for line in text.split("\n") if not line.lstrip().startswith("#")))
