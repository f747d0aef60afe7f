"""Scoring one test cell from what it showed."""

import builtins
import re

from autograder.core.result import ExerciseResult, ExerciseStatus
from autograder.kinds.plain.built import PlainCell
from autograder.kinds.plain.execute import Output, Run
from autograder.kinds.shared.holds import REASONS, reason_for
from autograder.sandbox.gaps import Gap

_GAPS = {
    "process": "The code needs another process, which the sandbox cannot start",
    "network": "The code needs the network, which the sandbox does not have",
    "call": "The code needs something of the system that the sandbox refuses, such as another process",
    "file": "The code needs a file that the sandbox may not open",
    "open files": "The code opens more files at once than the sandbox allows",
}


def explain(gap: Gap | None, quote: bool = True) -> str:
    if gap and gap.kind in REASONS:
        return reason_for(gap.kind, gap.detail if quote else "(not named in a hidden test)")
    if gap is None or gap.kind not in _GAPS:
        return ""
    return f"{_GAPS[gap.kind]}{f' ({gap.detail})' if quote and gap.detail else ''}."


class CellScorer:
    def __init__(self, ignored_stderr: str) -> None:
        self._ignored = ignored_stderr

    def verdict(self, cell: PlainCell, number: int, shown: Run, scored: Run) -> ExerciseResult:
        """Nothing is quoted from the run with hidden tests."""
        points, status, message = self.score(cell, number, scored)
        held = ""
        if status != "passed":
            gap = scored.gaps.get(number)
            held = explain(gap, quote=gap in shown.gaps.values())
            if scored is not shown:
                visible = self.score(cell, number, shown)
                message = visible[2] if visible[0] <= points else self._hidden_failure(status, number, scored)
        return ExerciseResult(
            name=cell.name, status=status, points=points, max_points=cell.points, message=message, held=held
        )

    def score(self, cell: PlainCell, number: int, run: Run) -> tuple[float, ExerciseStatus, str]:
        """nbgrader's rule: the first error, warning or value decides, and a cell with none passes."""
        if stop := run.stops.get(number):
            return 0.0, "timeout" if stop.timeout else "error", f"The test {stop.reason}."
        match self._deciding(number, run):
            case ("stderr", text):
                message = f"The test showed a warning, which counts as failing: {text[:300]}"
                return 0.0, "failed", message.strip()
            case ("error", text):
                statuses: dict[str, ExerciseStatus] = {
                    "AssertionError": "failed",
                    "NotImplementedError": "missing",
                }
                return 0.0, statuses.get(text.partition(":")[0], "error"), f"The test raised {text[:300]}"
            case ("result", text) if (points := _partial_credit(text, cell.points)) < cell.points:
                return points, "failed", f"The test gave {points:g} of {cell.points:g} points."
        return cell.points, "passed", ""

    def _deciding(self, number: int, run: Run) -> Output | None:
        for output in run.outputs.get(number, []):
            ignored = output.kind == "stderr" and self._ignored and re.search(self._ignored, output.text)
            if output.kind in ("stderr", "error", "result") and not ignored:
                return output
        return None

    def _hidden_failure(self, status: ExerciseStatus, number: int, run: Run) -> str:
        """Only words of our own: the name of a built-in exception at most."""
        if status == "timeout":
            return "A hidden test ran out of time."
        output = self._deciding(number, run)
        name = output.text.partition(":")[0] if output and output.kind == "error" else ""
        kind = f" ({name})" if name.endswith("Error") and hasattr(builtins, name) else ""
        return f"A hidden test did not pass{kind}."


def _partial_credit(value: str, most: float) -> float:
    try:
        points = float(value)
    except ValueError:
        return most
    return points if 0 <= points <= most else most
