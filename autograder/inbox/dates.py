"""Times, as a worksheet spells them."""

import re
from collections.abc import Iterable
from datetime import datetime

from autograder.core.times import read_iso
from autograder.roster.names import words

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {
    spelling: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday "
    "segunda terca quarta quinta sexta sabado domingo lunes martes miercoles jueves viernes"
)
_FILLERS = {"feira", "de", "del", "as", "at", "a", "la", "las"}
_FILLERS |= {day[:end] for day in _WEEKDAYS.split() for end in (3, 4, None)} - _MONTHS.keys()
_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d{4}")
_CLOCK = re.compile(r"(?<!\d)(\d\d?)[:h](\d\d)(?::(\d\d))?(?:\s*([ap])\.?\s?m\b\.?)?", re.IGNORECASE)


def is_day_first(texts: Iterable[str]) -> bool | None:
    """As the dates of one file show, such as 13/03/2026. None if none does, or if they disagree."""
    pairs = [(int(found[1]), int(found[2])) for text in texts if (found := _IN_DIGITS.search(text))]
    shown = {first > 12 for first, second in pairs if max(first, second) > 12}
    return shown.pop() if len(shown) == 1 else None


def read_time(text: str, day_first: bool | None = None) -> datetime:
    """With no zone unless the text has one. Raises ValueError, with the cause, if it is in any doubt."""
    clock = _CLOCK.search(text)
    if not clock:
        raise ValueError("it has no time of day")
    if iso := read_iso(text):
        return iso
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    year, month, day = _read_day(words(f"{text[: clock.start()]} {text[clock.end() :]}"), day_first)
    return datetime(year, month, day, hour, int(clock[2]), int(clock[3] or 0))


def _read_day(parts: list[str], day_first: bool | None) -> tuple[int, int, int]:
    parts = [part for part in parts if part not in _FILLERS]
    years = [int(part) for part in parts if re.fullmatch(r"\d{4}", part)]
    small = [int(found[1]) for part in parts if (found := re.fullmatch(r"(\d\d?)(st|nd|rd|th|o)?", part))]
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    if len(parts) != 3 or len(years) != 1 or not small or len(small + months) != 2:
        raise ValueError("it is not a date in English, Portuguese or Spanish, with a year of four digits")
    if months or parts[0] == str(years[0]):
        month, day = months + small
    elif max(small) > 12 or small[0] == small[1]:
        month, day = sorted(small)
    elif day_first is not None:
        month, day = small[::-1] if day_first else small
    else:
        raise ValueError("its day and its month could be either way round")
    return years[0], month, day
