"""A notebook that was exported as a `.py` file: its code, and the written answers in its comments."""

import re

from autograder.core import chunks
from autograder.course.master import Master

# Colab comments out the whole of a cell that starts with a magic.
_COMMENTED = re.compile(
    r"^# Commented out IPython magic.*\n# %%(?:time|capture)\b.*\n((?:#.*\n?)+)", re.MULTILINE
)
_MARIMO_APP = re.compile(r"^app = marimo\.App\(", re.MULTILINE)
_MARIMO_CELL = re.compile(
    r"^(?:@app\.cell\b[\s\S]*?^(?:async )?def [^:]*|with app\.setup\b[^:]*):.*", re.MULTILINE
)
_MARIMO_MARK = re.compile(r"^@app\.(?:function|class_definition)\b.*", re.MULTILINE)
_MARIMO_UNPARSED = re.compile(r'^app\._unparsable_cell\(\s*r?"""([\s\S]*)"""', re.MULTILINE)
_RETURN = re.compile(r"^return\b[\w\s,()]*\Z", re.MULTILINE)
# How exporters set text apart from code, and cells from each other.
_WRAPPING = re.compile(r"""^# ?(?:MAGIC ?)?|^\s*(?:mo\.md\(\s*)?(?:r?f?\"{3}|$)|\"{3}\)?\s*$""")
_MARKER = re.compile(r"%%.*|In ?\[[\d ]*\]:|COMMAND -+|%md|[-+)]|\+ .*=.*|<\w+cell>")
_PROSE = re.compile(r"""^(?:#.*|(?:mo\.md\(\s*)?r?f?\"{3}[\s\S]*?\"{3})""", re.MULTILINE)
_TELLING = 12  # characters that a line needs before it can mark the end of an answer


def code_of(script: str) -> str:
    if _MARIMO_APP.search(script):
        return "\n".join(_out_of_marimo(chunk.text) for chunk in chunks.split(script))
    return _COMMENTED.sub(lambda cell: "\n\n" + re.sub(r"(?m)^# ?", "", cell[1]), script)


def _out_of_marimo(statement: str) -> str:
    """marimo wraps each cell in a function that returns the cell's names. Line numbers are kept."""
    if unparsed := _MARIMO_UNPARSED.search(statement):
        start, end = unparsed.span(1)
        return _blank(statement[:start]) + _dedent(unparsed[1].replace('\\"', '"')) + _blank(statement[end:])
    if not (header := _MARIMO_CELL.search(statement)):
        return _MARIMO_MARK.sub("", statement)
    body = _RETURN.sub(lambda last: _blank(last[0]), _dedent(statement[header.end() :]))
    return _blank(statement[: header.end()]) + body


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _dedent(text: str) -> str:
    return re.sub(r"(?m)^    ", "", text)


def written_in(script: str, master: Master) -> dict[str, str]:
    """By question: what stands between its prompt and the course's next words.

    Where the prompt is gone, the marker gets all the text that may be the answer.
    """
    lines = _unwrapped(script)
    keys = [_key(line) for line in lines]
    course = {_key(line) for cell in master.cells for line in cell.text.split("\n")}
    answers = {}
    for place, cell in enumerate(master.cells):
        if cell.role != "written":
            continue
        prompt = {key for key in line_keys(master.cells[place - 1].text) if len(key) >= _TELLING}
        later = [line_keys(after.text) for after in master.cells[place + 1 :] if after.role != "written"]
        ends = {key for its in later for n, key in enumerate(its) if len(key) >= _TELLING or n == 0} - prompt
        start = next((n for n, key in enumerate(keys) if key in prompt), None)
        if start is None:
            found = _unwrapped("\n".join(_PROSE.findall(script)))
        else:
            found = lines[start : next((n for n in range(start, len(keys)) if keys[n] in ends), None)]
        own = [line for line in found if not _key(line) or _key(line) not in course]
        answers[cell.name] = re.sub(r"\n{3,}", "\n\n", "\n".join(own)).replace(cell.text, "").strip()
    return answers


def _unwrapped(script: str) -> list[str]:
    lines = (_WRAPPING.sub("", line).rstrip() for line in script.replace("mo.md(\n", "\n").split("\n"))
    return [line for line in lines if not _MARKER.fullmatch(line.strip())]


def _key(line: str) -> str:
    """Exporters change spaces, quotes and backslashes, but no letter or digit."""
    return re.sub(r"[\W_]+", "", line)


def line_keys(text: str) -> list[str]:
    return list(filter(None, map(_key, text.split("\n"))))
