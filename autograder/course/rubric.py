"""The rubric of a written question, as its author writes it under the model answer."""

import re
from typing import Annotated

from pydantic import BaseModel, ConfigDict, FiniteFloat, StringConstraints

MAX_ITEMS = 26  # a spreadsheet names them by letters
MAX_SENTENCE = 1000
_NUMBER = r"[-+−]?\d*[.,]?\d+"
_HEADING = re.compile(r"^[#*_ ]*Rubric[*_: ]*$", re.MULTILINE | re.IGNORECASE)
_ITEM = re.compile(rf"^[-*] +({_NUMBER}) +points?: +(\S.*(?:\n +\S.*)*)", re.MULTILINE | re.IGNORECASE)
_NOTE = re.compile(r"^[*_]*Marking:[*_]*(.*?)[*_]*(?=\n\n|\s*\Z)", re.MULTILINE | re.DOTALL)
_WORDS = {"half a": 0.5, "a": 1.0, "one": 1.0, "two": 2.0, "three": 3.0}
_CLAUSE = re.compile(
    rf"(?:^|[;,.] )(?:and )?({_NUMBER}|{'|'.join(_WORDS)}) points? (each )?for ", re.IGNORECASE
)


class RubricItem(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]  # stays when the item is changed
    points: FiniteFloat
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_SENTENCE)]


def split_rubric(text: str) -> tuple[str, list[RubricItem]]:
    """The model answer alone, and the items. A note in prose, "Marking: 1 point for ...", gives items too."""
    if found := _ITEM.findall(text):
        text, pairs = _HEADING.sub("", _ITEM.sub("", text)), [(_number(n), words) for n, words in found]
    else:
        note = _NOTE.search(text)
        pairs = _clauses(" ".join(note[1].split())) if note else []  # the note stays, as it may say more
    return text.strip(), [
        RubricItem(id=f"master-{number}", points=points, text=" ".join(words.split())[:MAX_SENTENCE])
        for number, (points, words) in enumerate(pairs[:MAX_ITEMS], 1)
    ]


def has_rubric(text: str) -> bool:
    return bool((heading := _HEADING.search(text)) and _ITEM.search(text, heading.end()))


def rubric_fault(text: str, max_points: float) -> str:
    """What is wrong with the rubric in a question's cell, if anything."""
    heading = _HEADING.search(text)
    if heading and (stray := _ITEM.sub("", text[heading.end() :]).strip()):
        return f"{stray.splitlines()[0]!r} is not a rubric item. Write it as `- 1 point: A sentence.`"
    points = [_number(number) for number, _ in _ITEM.findall(text)]
    if len(points) > MAX_ITEMS:
        return f"a rubric can have {MAX_ITEMS} items at most."
    if any(abs(value) > max_points for value in points):
        return f"a rubric item is worth more than the question's {max_points:g} points."
    return ""


def _number(text: str) -> float:
    return _WORDS.get(text.lower()) or float(text.replace(",", ".").replace("−", "-"))


def _clauses(note: str) -> list[tuple[float, str]]:
    parts, pairs = _CLAUSE.split(note)[1:], []
    for amount, each, reasons in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        quoted = re.findall(r'"([^"]+)"', reasons)
        for reason in (quoted or re.split(r",? and |, ", reasons)) if each else [reasons]:
            if sentence := reason.replace('"', "").strip(". "):
                pairs.append((_number(amount), f"{sentence[0].upper()}{sentence[1:]}."))
    return pairs
