"""Reading the cells of a file that claims to be a notebook, trusting nothing about its form."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from autograder.core.errors import Unreadable
from autograder.core.files import digest
from autograder.core.messages import Message
from autograder.course.master import bare
from autograder.intake.script import code_of

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
MAX_CELLS = 50_000
# Colab keeps a pasted picture in the text itself.
_INLINE = re.compile(rf"(?<=\]\()data:({'|'.join(PICTURES)});base64,([A-Za-z0-9+/=]+)(?=\))")
_NOT_NOTEBOOKS = {
    "%PDF": Message("it is a PDF, not a notebook"),
    "PK\x03\x04": Message("it is a zip archive or an office document, not a notebook"),
    "<": Message("it is a web page, not a notebook"),
}

Pictures = dict[str, dict[str, str]]  # by name, then by media type, as a notebook's attachments are


@dataclass(frozen=True)
class Cell:
    number: int  # its place in the hand-in, from 1
    is_code: bool
    text: str
    id: str = ""
    grade_id: str = ""
    pictures: Pictures = field(default_factory=dict)
    is_script: bool = False  # a whole notebook, exported
    is_stamped: bool = False  # with the digest of its text, as a translated cell is until it is edited

    @property
    def label(self) -> Message:
        return Message("cell {number}", number=self.number)


def decode(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), errors="replace")


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def read_cells(name: str, content: bytes) -> list[Cell]:
    """The cells of a notebook, or a .py file as one cell. Outputs are dropped, but for pictures."""
    text = decode(content).lstrip("\ufeff")
    if not text or text.isspace():
        raise Unreadable("it is empty")
    start = text[:1000].lstrip()
    for signature, cause in _NOT_NOTEBOOKS.items():
        if start.startswith(signature):
            raise Unreadable(cause.key)
    if is_script(name) and not start.startswith("{"):
        return [Cell(1, True, code_of(bare(_text(text))), is_script=True)]
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if start.startswith("{"):
            raise Unreadable("it is cut short or damaged ({error})", error=str(error)) from None
        raise Unreadable("it is not a notebook") from None
    cells = _field(notebook, "cells")
    if not isinstance(cells, list):
        raise Unreadable("it is JSON, but not a notebook of format 4")
    if len(cells) > MAX_CELLS:
        raise Unreadable(
            "it has {count:,} cells, and the limit is {limit:,}", count=len(cells), limit=MAX_CELLS
        )
    return [_cell(number, cell) for number, cell in enumerate(cells, 1) if isinstance(cell, dict)]


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    is_code = cell.get("cell_type") == "code"
    text, pictures = bare(_text(cell.get("source"))), _pictures(number, cell)

    def attach(found: re.Match[str]) -> str:
        name = f"pasted-{number}-{len(pictures)}"
        pictures[name] = {found[1]: found[2]}
        return f"attachment:{name}"

    return Cell(
        number,
        is_code,
        text if is_code else _INLINE.sub(attach, text),
        id=_text(cell.get("id") or _field(cell, "metadata", "id")),
        grade_id=_text(_field(cell, "metadata", "nbgrader", "grade_id")),
        pictures=pictures,
        is_stamped=_field(cell, "metadata", "linlab", "stamp") == digest([text])[:8],
    )


def _pictures(number: int, cell: dict[str, Any]) -> Pictures:
    attachments, outputs = cell.get("attachments"), cell.get("outputs")
    bundles = dict(attachments) if isinstance(attachments, dict) else {}
    for index, output in enumerate(outputs if isinstance(outputs, list) else []):
        bundles[f"output-{number}-{index}"] = _field(output, "data")
    return {
        _text(name): {kind: data}
        for name, bundle in bundles.items()
        for kind in PICTURES
        if _BASE64.fullmatch(data := _text(_field(bundle, kind)))
    }


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    # JSON can carry half a surrogate pair, which nothing downstream can store.
    return value.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
