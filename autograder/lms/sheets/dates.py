"""The time of a hand-in, as a worksheet spells it."""

import re
from contextlib import suppress
from datetime import datetime

from autograder.lms.names import words

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
)
_MONTHS = {
    spelling: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday "
    "segunda terca quarta quinta sexta sabado domingo"
)
_FILLERS = {"feira", "de", "as", "at", *(day[:end] for day in _WEEKDAYS.split() for end in (3, 4, None))}
_CLOCK = re.compile(r"(?<!\d)(\d\d?)[:h](\d\d)(?::(\d\d))?(?:\s*([ap])\.?\s?m\b\.?)?", re.IGNORECASE)


def read_time(text: str) -> datetime:
    """With no zone unless the text has one. Raises ValueError, with the cause, if it is in any doubt."""
    clock = _CLOCK.search(text)
    if not clock:
        raise ValueError("it has no time of day")
    with suppress(ValueError):
        return datetime.fromisoformat(re.sub(r" (?=[+-]|UTC)", "", text).replace("UTC", "Z"))
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    year, month, day = _read_day(words(f"{text[: clock.start()]} {text[clock.end() :]}"))
    return datetime(year, month, day, hour, int(clock[2]), int(clock[3] or 0))


def _read_day(parts: list[str]) -> tuple[int, int, int]:
    parts = [part for part in parts if part not in _FILLERS]
    years = [int(part) for part in parts if re.fullmatch(r"\d{4}", part)]
    small = [int(found[1]) for part in parts if (found := re.fullmatch(r"(\d\d?)(st|nd|rd|th|o)?", part))]
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    if len(parts) != 3 or len(years) != 1 or not small or len(small + months) != 2:
        raise ValueError("it is not a date in English or Portuguese, with a year of four digits")
    if months or parts[0] == str(years[0]):
        month, day = months + small
    elif max(small) > 12 or small[0] == small[1]:
        month, day = sorted(small)
    else:
        raise ValueError("its day and its month could be either way round")
    return years[0], month, day
