"""Due dates, and what lateness costs. Nothing here is stored, so a changed rule needs no regrade."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from autograder.core.messages import Message
from autograder.core.times import DAY, ISO_FORM, MINUTE, spell_time

_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[ T]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) *(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
)


class LatePolicy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)

    grace_minutes: float = Field(default=0, ge=0, le=1_000_000)
    percent_per_day: float = Field(default=0, ge=0, le=100)
    cutoff_days: NonNegativeFloat | None = None
    after_feedback: Literal["hold", "count"] = "hold"


@dataclass(frozen=True)
class Deadline:
    """One student's deadline for one assignment."""

    due: datetime
    policy: LatePolicy
    zone: tzinfo = UTC
    extended: bool = False

    def delay(self, handed_in: datetime) -> timedelta:
        """In whole minutes, so that 23:59:30 meets a deadline of 23:59."""
        return max(0, (handed_in - self.due) // MINUTE) * MINUTE

    def percent_lost(self, handed_in: datetime) -> float:
        delay = self.delay(handed_in)
        if delay <= self.policy.grace_minutes * MINUTE:
            return 0.0
        if self._is_cut_off(delay):
            return 100.0
        return min(100.0, math.ceil(delay / DAY) * self.policy.percent_per_day)

    def describe(self, handed_in: datetime | None) -> Message:
        if handed_in is None:
            return Message("The time of the hand-in is unknown, so no late penalty was applied.")
        delay, lost = self.delay(handed_in), self.percent_lost(handed_in)
        deadline = (
            Message("the extended deadline of {time}") if self.extended else Message("the deadline of {time}")
        )
        if not delay:
            message = Message("Handed in on time for {deadline}.")
        elif lost and self._is_cut_off(delay):
            message = Message(
                "Handed in {delay} late for {deadline}, which is past the cut-off and costs all the points."
            )
        elif lost:
            message = Message(
                "Handed in {delay} late for {deadline}, which costs {lost:g}% of the points earned."
            )
        elif self.policy.percent_per_day:
            message = Message("Handed in {delay} late for {deadline}, which is within the grace period.")
        else:
            message = Message("Handed in {delay} late for {deadline}, at no cost.")
        deadline = deadline.with_fields(time=spell_time(self.due, self.zone))
        return message.with_fields(deadline=deadline, delay=spell_delay(delay), lost=lost)

    def _is_cut_off(self, delay: timedelta) -> bool:
        return self.policy.cutoff_days is not None and delay / DAY > self.policy.cutoff_days


def spell_delay(delay: timedelta) -> str:
    parts = {"d": delay.days, "h": delay.seconds // 3600, "min": delay.seconds // 60 % 60}
    return " ".join(f"{count} {unit}" for unit, count in parts.items() if count)


def read_due_date(value: object, zone: tzinfo | None) -> datetime:
    """A date of course.toml, in UTC. A day without a time means its last minute."""
    if isinstance(value, dict):
        raise ValueError('a date is expected here; put a name that holds a dot in quotes, as "ana.silva"')
    found = _ISO.fullmatch(value.isoformat() if isinstance(value, date) else str(value).strip().upper())
    if not found:
        raise ValueError(f"{value} cannot be read as a date; {ISO_FORM}")
    day, clock, offset = found[1], found[2] or "23:59", found[3] or ""
    time = datetime.fromisoformat(f"{day}T{'0' * (clock[1] == ':')}{clock}{offset.replace('UTC', 'Z')}")
    if time.tzinfo is None:
        if zone is None:
            raise ValueError('set time_zone at the top of the file, as time_zone = "America/Sao_Paulo"')
        time = time.replace(tzinfo=zone)
        if time.utcoffset() != time.replace(fold=1).utcoffset():
            raise ValueError(f"the clocks change at {value}; add the offset that you mean, such as -03:00")
    # Lateness is in whole minutes, and 00:00 must not meet a deadline of 23:59:59.
    return time.astimezone(UTC).replace(second=0, microsecond=0)
