"""What a check found, and its words."""

import textwrap
from dataclasses import dataclass, field

from autograder.checks.calls import Call, Error, Reply
from autograder.checks.render import is_pasteable, render_call, render_change, render_difference, render_value
from autograder.core.messages import NOTHING, Message

WIDTH = 100


@dataclass
class Finding:
    clause: Message  # what is wrong, with no full stop
    title: Message = NOTHING  # the property that was tried
    call: Call | None = None
    reply: Reply | None = None
    right: Reply | None = None
    names: list[tuple[str, Message]] = field(default_factory=list)  # the mistakes, each with its hint
    changed: tuple[int, str] | None = None  # the place and the name of an argument that the call changes

    def worded(self, name: str) -> str:
        clause = str(self.clause)
        lines = [f"{name}: {clause}" + "." * (not clause.endswith((".", "?", "!")))]
        rows = [(Message("Property:"), textwrap.fill(str(self.title), WIDTH))]
        if self.call and is_pasteable(self.call):
            labels = Message("Call:"), Message("Returned:"), Message("Should be:")
            rows += zip(labels, self._shown(self.call), strict=True)
        rows += [(Message("Hint:"), textwrap.fill(str(hint), WIDTH)) for _, hint in self.names]
        indent = max(len(str(label)) for label, _ in rows) + 1
        table = [
            str(label).ljust(indent) + text.replace("\n", "\n" + " " * indent) for label, text in rows if text
        ]
        return "\n".join([*lines, "", *table]).rstrip()

    def _shown(self, call: Call) -> tuple[str, str, str]:
        if self.changed:
            return render_change(call, *self.changed), "", render_value(call.values[self.changed[0]])
        if self.reply and self.right and not (self.reply.error or self.right.error):
            return render_difference(call, self.reply.value, self.right.value)
        return render_call(call), _outcome(self.reply), _outcome(self.right)


def _outcome(reply: Reply | None) -> str:
    if reply and reply.error:
        return (
            ""
            if reply.error.frames or reply.error.message
            else str(Message("a {error}", error=str(reply.error)))
        )
    return render_value(reply.value) if reply else ""


def explain_error(error: Error, where: Message) -> Message:
    """For an error that the student's own code raised."""
    if "NotImplementedError" in error.kinds and error.frames:
        return Message(
            "{stub} is not written yet. Replace its `raise NotImplementedError()` with your code, and run "
            "its cell again",
            stub=error.frames[-1].function,
        )
    if "AssertionError" in error.kinds:
        said = (
            Message(" with the message '{text}'", text=error.message.strip())
            if error.message.strip()
            else NOTHING
        )
        return Message("an `assert` in your own code failed{said}{where}", said=said, where=where)
    if "MemoryError" in error.kinds and not error.frames:
        return Message("it builds a matrix with a row and a column for each row of the data")
    return Message("it raised {error}{where}", error=str(error).strip().rstrip("."), where=where)
