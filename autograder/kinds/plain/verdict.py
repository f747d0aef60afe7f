"""Scoring one test cell from what it showed."""

import builtins
import re

from autograder.core.messages import NOTHING, Message
from autograder.core.result import ExerciseResult, ExerciseStatus
from autograder.kinds.plain.built import PlainCell
from autograder.kinds.plain.execute import DECIDING, Output, Run
from autograder.kinds.shared.holds import REASONS, reason_for
from autograder.sandbox.gaps import Gap

_STATUSES: dict[str, ExerciseStatus] = {"AssertionError": "failed", "NotImplementedError": "missing"}
_GAPS = {
    "process": Message("The code needs another process, which the sandbox cannot start{what}."),
    "network": Message("The code needs the network, which the sandbox does not have{what}."),
    "call": Message(
        "The code needs something of the system that the sandbox refuses, such as another process{what}."
    ),
    "file": Message("The code needs a file that the sandbox may not open{what}."),
    "open files": Message("The code opens more files at once than the sandbox allows{what}."),
}


def explain(gap: Gap | None, quote: bool = True) -> Message:
    if gap and gap.kind in REASONS:
        return reason_for(gap.kind, gap.detail if quote else Message("(not named in a hidden test)"))
    what = f" ({gap.detail})" if quote and gap and gap.detail else ""
    return _GAPS[gap.kind].with_fields(what=what) if gap and gap.kind in _GAPS else NOTHING


class CellScorer:
    def __init__(self, ignored_stderr: str) -> None:
        self._ignored = ignored_stderr

    def verdict(self, cell: PlainCell, number: int, shown: Run, scored: Run) -> ExerciseResult:
        """Nothing is quoted from the run with hidden tests."""
        points, status, message = self.score(cell, number, scored)
        held = NOTHING
        if status != "passed":
            gap = scored.gaps.get(number)
            held = explain(gap, quote=gap in shown.gaps.values())
            if scored is not shown:
                visible = self.score(cell, number, shown)
                message = visible[2] if visible[0] <= points else self._hidden_failure(status, number, scored)
        return ExerciseResult(
            name=cell.name, status=status, points=points, max_points=cell.points, headline=message, held=held
        )

    def score(self, cell: PlainCell, number: int, run: Run) -> tuple[float, ExerciseStatus, Message]:
        """nbgrader's rule: the first error, warning or value decides, and a cell with none passes."""
        if stop := run.stops.get(number):
            return 0.0, "timeout" if stop.timeout else "error", stop.sentence(Message("The test"))
        match self._deciding(number, run):
            case ("stderr", text):
                message = Message("The test showed a warning, which counts as failing: {text}")
                return 0.0, "failed", message.with_fields(text=text[:300].rstrip())
            case ("error", text):
                status = _STATUSES.get(text.partition(":")[0], "error")
                return 0.0, status, Message("The test raised {error}", error=text[:300])
            case ("result", text) if (points := _partial_credit(text, cell.points)) < cell.points:
                message = Message("The test gave {points:g} of {most:g} points.")
                return points, "failed", message.with_fields(points=points, most=cell.points)
        return cell.points, "passed", NOTHING

    def _deciding(self, number: int, run: Run) -> Output | None:
        for output in run.outputs.get(number, []):
            ignored = output.kind == "stderr" and self._ignored and re.search(self._ignored, output.text)
            if output.kind in DECIDING and not ignored:
                return output
        return None

    def _hidden_failure(self, status: ExerciseStatus, number: int, run: Run) -> Message:
        """Only words of our own: the name of a built-in exception at most."""
        if status == "timeout":
            return Message("A hidden test ran out of time.")
        output = self._deciding(number, run)
        name = output.text.partition(":")[0] if output and output.kind == "error" else ""
        kind = f" ({name})" if name.endswith("Error") and hasattr(builtins, name) else ""
        return Message("A hidden test did not pass{kind}.", kind=kind)


def _partial_credit(value: str, most: float) -> float:
    try:
        points = float(value)
    except ValueError:
        return most
    return points if 0 <= points <= most else most
