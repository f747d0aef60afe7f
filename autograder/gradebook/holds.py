"""The reasons for which a grade waits for a person. Routine steps, such as marking, are not among them."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from autograder.core.messages import Message
from autograder.core.times import MINUTE, spell_time
from autograder.course.deadlines import Deadline
from autograder.gradebook.receipts import History, in_utc
from autograder.gradebook.teams import Claim

CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Hold:
    reason: Message
    key: str  # what `linlab accept` records to end it; empty if only a correction does
    blocks: bool = True  # False where an earlier grade stands, and is final
    exercise: str = ""  # the one that the grader could not run
    marked: str = ""  # the cell whose mark must be corrected


def code_hold(exercise: str, reason: Message, hand_in: str) -> Hold:
    message = Message("{exercise}: {reason}", exercise=exercise, reason=reason)
    return Hold(message, f"code {exercise} {hand_in}", exercise=exercise)


def mark_hold(name: str, cell: str, mark: float, most: float) -> Hold:
    reason = Message(
        "The mark of {mark:g} for {cell} is above its maximum of {most:g}, and must be corrected."
    )
    return Hold(reason.with_fields(mark=mark, cell=cell, most=most), "", marked=name)


def after_feedback_key(hand_in: str) -> str:
    return f"after feedback {hand_in}"


def after_feedback_hold(hand_in: str, closed: datetime, zone: tzinfo, has_earlier: bool) -> Hold:
    if has_earlier:
        reason = Message("New answers came after feedback was released at {when}. The earlier grade stands.")
    else:
        reason = Message("The hand-in came after feedback was released at {when}.")
    reason = reason.with_fields(when=spell_time(closed, zone))
    return Hold(reason, after_feedback_key(hand_in), blocks=not has_earlier)


def partner_key(sender: str) -> str:
    return f"partner of {sender}"


def claim_hold(claim: Claim) -> Hold:
    senders = list(claim.senders)
    if claim.state == "own work":
        reason = Message(
            "The notebook of {senders} names this student as a partner. Their own hand-in counts.",
            senders=senders,
        )
        return Hold(reason, f"named by {' '.join(senders)}", blocks=False)
    if claim.state == "contested":
        return Hold(
            Message(
                "The notebooks of more than one team name this student as a partner: {senders}.",
                senders=senders,
            ),
            "",
        )
    reason = Message(
        "The notebook of {senders} names this student as a partner, and nothing confirms it.", senders=senders
    )
    return Hold(reason, partner_key(senders[0]))


def two_teams_hold(names: list[str]) -> Hold:
    return Hold(
        Message("Moodle's worksheets put this student in more than one team: {names}.", names=names), ""
    )


def order_hold(counted: str, other: str, hand_ins: str) -> Hold:
    reason = Message(
        "{counted} and {other} handed in different answers for one team, and nothing says which came last. "
        "Those of {counted} were graded.",
        counted=counted,
        other=other,
    )
    return Hold(reason, f"order {hand_ins}")


def time_doubt(history: History, deadline: Deadline | None, zone: str | None) -> Hold | None:
    """A student can forge a time, but not when the files changed. It blocks if points depend on it."""
    receipts = history.with_latest_answers(zone) if history.receipts else []
    if not (deadline and receipts) or any(receipt.given for receipt in receipts):
        return None
    claimed, first = history.time_that_counts(zone), receipts[0]
    key = f"time {first.received}"
    if claimed is None:
        reason = Message(
            "The files changed but their time in Moodle's worksheet did not, so their time is unknown."
        )
        return Hold(reason, key, deadline.percent_lost(first.collected) > 0) if first.origin.stale else None
    seen = min(filter(None, (r.origin.changed or in_utc(r.origin.time, zone) for r in receipts)))
    times = {"said": spell_time(claimed, deadline.zone), "found": spell_time(seen, deadline.zone)}
    lost = deadline.percent_lost(claimed)
    if claimed - seen > CLOCK_SKEW:
        reason = Message(
            "The hand-in is dated {said}, which was still in the future when it was sent at {found}."
        )
        return Hold(reason.with_fields(**times), key, lost > 0)
    if seen - claimed > MINUTE and deadline.delay(seen):
        reason = Message(
            "The hand-in is dated {said}, but its files were changed in the exchange at {found}."
        )
        return Hold(reason.with_fields(**times), key, lost != deadline.percent_lost(seen))
    return None
