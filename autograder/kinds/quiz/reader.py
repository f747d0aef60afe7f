"""Reading an answer as people type it. The notebook holds a copy, so this imports nothing of Linlab's."""

import contextlib
import itertools
import numbers
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

Answer = tuple[str, ...] | float  # the letters chosen, in order, or a number

_LONGEST = 200  # characters
_QUOTES = "\"'`´“”‘’«»"
_VERDICTS = dict.fromkeys(["T", "TRUE", "V", "VERDADEIRO", "VERDADEIRA"], True)
_VERDICTS |= dict.fromkeys(["F", "FALSE", "FALSO", "FALSA"], False)
_FILLERS = {"AND", "OPTION", "OPTIONS", "LETTER", "OPÇÃO", "LETRA", "ALTERNATIVA"}
_WANTED = {
    "one": "it should be one letter from A to {last}",
    "truth": "it should be True or False",
    "several": "it should be letters from A to {last}, or True or False for each of the {count}",
}
_ONLY_ONE = {
    "one": "it names {count} options, and should be one letter from A to {last}",
    "truth": "it names {count} options, and should be True or False",
}
_DECIMAL = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"


class UnreadableAnswer(ValueError):
    """It says what to type instead, by a template and its fields."""

    def __init__(self, key: str, **fields: Any) -> None:
        super().__init__(key.format(**fields))
        self.key, self.fields = key, fields


def read_answer(value: Any, form: str, letters: str = "") -> Answer | None:
    """None for a blank. `form` is "one", "several" or "truth" of `letters`, or "number" or "whole"."""
    text = _as_text(value)
    if len(text) > _LONGEST:
        raise UnreadableAnswer("it is too long to be an answer")
    text = re.sub(f"[{_QUOTES}]", " ", text).strip()
    if not text.strip(".… "):
        return None
    return _read_number(text, form) if form in ("number", "whole") else _read_choice(text, form, letters)


def show_answer(answer: Answer) -> str:
    return f"{answer:.10g}" if isinstance(answer, float) else ", ".join(answer) or "none of the options"


def _as_text(value: Any, nested: bool = False) -> str:
    value = value.tolist() if hasattr(type(value), "tolist") else value  # NumPy's arrays and scalars
    if value is None or value is ...:
        return ""
    if isinstance(value, str | bool):
        return str(value)
    if isinstance(value, numbers.Real | Decimal):
        with contextlib.suppress(OverflowError, ValueError):
            # With an exponent, its point can never be taken for a separator of thousands.
            return f"{float(value):.0f}" if float(value) in (0, 1) else f"{float(value):.17e}"
    elif isinstance(value, Iterable) and not nested:
        parts = itertools.chain(*value.items()) if isinstance(value, Mapping) else value
        return "; ".join(_as_text(part, nested=True) for part in itertools.islice(parts, _LONGEST))
    raise UnreadableAnswer("it is neither text nor an ordinary number")


def _read_number(text: str, form: str) -> float:
    text = text.replace("−", "-").replace("–", "-").lstrip("≈~= ").removesuffix(".")
    if ";" in text:
        raise UnreadableAnswer('it holds several values. A decimal comma needs quotes, as in "0,25"')
    if form == "whole" and re.fullmatch(r"[+-]?[1-9]\d{0,2}([.,\s]\d{3})+", text):
        if re.fullmatch(r"[+-]?\d+[.,]000", text):
            raise UnreadableAnswer("{text} could mean two things. Write it with digits only", text=text)
        text = re.sub(r"[.,\s]", "", text)
    found = re.fullmatch(rf"({_DECIMAL})\s*(?:/\s*({_DECIMAL})|(%))?", re.sub(r"^([+-])\s+", r"\1", text))
    if not found:
        raise UnreadableAnswer('it is not a number. Write one such as 0.25, "0,25" or "1/4"')
    top, bottom = (
        float(part.replace(",", ".")) for part in (found[1], found[2] or ("100" if found[3] else "1"))
    )
    if not bottom or not abs(number := top / bottom) < float("inf"):
        raise UnreadableAnswer("it is not a finite number")
    if form == "whole" and abs(number - round(number)) > 1e-9 * max(1, abs(number)):
        raise UnreadableAnswer("it is {number:.10g}, and the question asks for a whole number", number=number)
    return float(round(number)) if form == "whole" else number + 0.0


def _read_choice(text: str, form: str, letters: str) -> tuple[str, ...]:
    words = _words(text, letters, digits=form == "several")
    named = [word for word in words if isinstance(word, str)]
    verdicts = [word for word in words if isinstance(word, bool)]
    chosen: Iterable[str]
    if named and not verdicts and not re.search(r"\w\W*(-|–|\.\.)\W*\w", text):  # "a-c" may be a range
        chosen = named
    elif form == "truth" and len(verdicts) == 1 and named in ([], [letters[not verdicts[0]]]):
        chosen = letters[not verdicts[0]]
    elif form == "several" and not named and len(verdicts) == len(letters):
        chosen = itertools.compress(letters, verdicts)
    elif (
        form == "several" and named and words[::2] == named and len(set(named)) == len(verdicts) == len(named)
    ):
        chosen = itertools.compress(named, verdicts)  # "a) T, b) F"
    else:
        raise UnreadableAnswer(_WANTED[form], last=letters[-1], count=len(letters))
    answer = tuple(sorted(set(chosen)))
    if form != "several" and len(answer) > 1:
        raise UnreadableAnswer(_ONLY_ONE[form], last=letters[-1], count=len(answer))
    return answer


def _words(text: str, letters: str, digits: bool) -> list[str | bool]:
    """The letters and the verdicts, in order. Nothing at all, if the text holds anything else."""
    text, joined = re.subn(r"(?<=[^,;\s])\s+[eE]\s+(?=\S)", " ", text)  # Portuguese for "and"
    if joined and "E" in letters:
        raise UnreadableAnswer('its "e" may be an option or mean "and". Put commas between the letters')
    verdicts = _VERDICTS | ({"1": True, "0": False} if digits else {})
    words: list[str | bool] = []
    for word in re.findall(r"[^\s,;.:()\[\]{}&+/=*–-]+", text.upper()):
        if word in verdicts or set(word) <= set(verdicts):
            words += [verdicts[word]] if word in verdicts else [verdicts[mark] for mark in word]
        elif set(word) <= set(letters):
            words += word
        elif word not in _FILLERS:
            return []
    return words
