"""Undoing what editors do to code: splitting it inside a definition, and mixing up its spaces."""

import ast
import re
import textwrap
from dataclasses import replace

from autograder.core import chunks
from autograder.core.messages import Message
from autograder.intake.cells import Cell

# Each join parses the joined text again.
MAX_JOINED, MAX_REPAIRS = 20_000, 100
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_METHOD = re.compile(r"\s+(@|def \w+\(\s*(self\b|cls\b|$))")
_OPENING = re.compile(r"^[ \t]*[^\s#].*", re.MULTILINE)


def mend_cells(cells: list[Cell], repairs: list[Message]) -> list[Cell]:
    mended: list[Cell] = []
    for cell in cells:
        if cell.is_code and (plain := plain_spaces(cell.text)) != cell.text:
            note = Message("Tabs or unusual spaces in cell {number} were read as ordinary spaces.")
            repairs.append(note.with_fields(number=cell.number))
            cell = replace(cell, text=plain)
        if mended and len(repairs) < MAX_REPAIRS and _continues(first := mended[-1], cell):
            note = Message("Cell {number} continues the code of cell {first}, so they were joined.")
            repairs.append(note.with_fields(number=cell.number, first=first.number))
            joined = plain_spaces(f"{first.text}\n{cell.text}")
            mended[-1] = replace(first, text=joined, grade_id=first.grade_id or cell.grade_id)
        elif cell.text.strip() or cell.grade_id:
            mended.append(cell)
    return mended


def plain_spaces(code: str) -> str:
    """Code that Python accepts is left exactly as it is."""
    plain = code if code.isascii() else _INVISIBLE.sub("", _ODD_SPACES.sub(" ", code))
    if "\t" in plain and ("\n " in plain or "\t " in plain):
        plain = _INDENT.sub(lambda indent: indent[0].expandtabs(4), plain)
    return plain if plain != code and chunks.parse(code) is None else code


def _continues(first: Cell, second: Cell) -> bool:
    if not (first.is_code and second.is_code) or len(first.text) + len(second.text) > MAX_JOINED:
        return False
    opening = found[0] if (found := _OPENING.search(second.text)) else ""
    if opening.startswith("def ") and first.text.rstrip().rpartition("\n")[2].startswith("@"):
        return True
    if not opening.startswith((" ", "\t", ")")):
        return False
    tail = chunks.split(first.text)[-1].text
    tree = chunks.parse(tail)
    last = tree.body[-1] if tree and tree.body else None
    if isinstance(last, ast.ClassDef):
        return _continues_class(last, opening) and _parse_as_one(tail, second.text)
    # IPython runs an indented cell as it is, so a whole definition must stay alone.
    alone = chunks.parse(textwrap.dedent(second.text))
    if alone and opening.lstrip().startswith("def ") and not any(map(_leaves, alone.body)):
        return False
    if tree is None:
        return "def " in tail or tail.lstrip().startswith("class ")
    is_open = isinstance(last, ast.FunctionDef) and not _leaves(last.body[-1])
    return is_open and (alone is None or _parse_as_one(tail, second.text))


def _continues_class(last: ast.ClassDef, opening: str) -> bool:
    """With another method, or with the rest of its last one. Indented scratch work is neither."""
    member = last.body[-1]
    if len(opening) - len(opening.lstrip()) <= member.col_offset:
        return bool(_METHOD.match(opening))
    return isinstance(member, ast.FunctionDef) and not _leaves(member.body[-1])


def _parse_as_one(first: str, second: str) -> bool:
    return chunks.parse(plain_spaces(f"{first}\n{second}")) is not None


def _leaves(statement: ast.stmt) -> bool:
    """Whether nothing after this statement of a function could run."""
    if isinstance(statement, ast.If) and statement.orelse:
        return _leaves(statement.body[-1]) and _leaves(statement.orelse[-1])
    return isinstance(statement, ast.Return | ast.Raise)
