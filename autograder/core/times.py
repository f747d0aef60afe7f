"""Reading and writing instants."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
ISO_FORM = 'write it in the ISO form, year first and in quotes, as "2026-03-10 23:59"'


def read_iso(text: str, zone: tzinfo | None = None) -> datetime | None:
    """As nbgrader and people write it, with a space before the zone. `zone` is for a text that has none."""
    try:
        time = datetime.fromisoformat(re.sub(r" +(?=[+-]|UTC|Z)", "", text.strip()).replace("UTC", "Z"))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=zone)


def as_nbgrader_writes(time: datetime) -> str:
    """In UTC, as it misreads offsets."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"


def spell_time(time: datetime, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M} ({zone})"
