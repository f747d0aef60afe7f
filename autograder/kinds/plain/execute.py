"""Running a plain notebook's cells in the sandbox, going on after one that has to be stopped."""

import contextlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.checks.calls import Garbled, Stopped
from autograder.core.errors import GraderFault
from autograder.sandbox.client import ForkServer, Sandbox
from autograder.sandbox.gaps import Gap
from autograder.sandbox.wire import MAX_OUTPUTS, MAX_PICTURE, MAX_TEXT

KINDS = ("stdout", "stderr", "result", "display", "picture", "error")
DECIDING = ("stderr", "result", "error")  # the first of these decides a test's score
MAX_KEPT = 10 << 20  # characters of output in one notebook; past it, only what decides a score is kept
# Students can add any number of cells, so those share a budget.
ADDED_STOPS = 5
ADDED_ALLOWANCES = 10


class Output(NamedTuple):
    kind: str
    text: str


class Step(NamedTuple):
    source: str
    added: bool  # by the student
    is_test: bool


@dataclass
class Run:
    """By the number of a step."""

    outputs: dict[int, list[Output]] = field(default_factory=dict)
    stops: dict[int, Stopped] = field(default_factory=dict)
    cuts: dict[int, int] = field(default_factory=dict)  # the statement that ran away; 0 for the whole cell
    gaps: dict[int, Gap] = field(default_factory=dict)
    asked: set[int] = field(default_factory=set)  # for input
    left: dict[str, bytes] = field(default_factory=dict)  # the files that it wrote, for the next notebook


@dataclass(frozen=True)
class WorkingFolder:
    copied: list[str]  # released entries that the notebook may change
    files: dict[str, bytes]  # the student's own
    room_to_leave: int = 0  # bytes of new files that are kept for the next notebook


def execute(server: ForkServer, folder: WorkingFolder, steps: dict[int, Step], run: Run) -> Run:
    """After a stop, a new sandbox runs the cells again, each only up to the statement that ran away.

    That leaves the state that nbgrader's interrupt does, and also works where the process died.
    """
    while True:
        with contextlib.closing(Sandbox(server, {})) as sandbox:
            _start(sandbox, folder)
            if _run_steps(sandbox, steps, run):
                run.left = _files_left(sandbox, folder.room_to_leave)
                return run


def _start(sandbox: Sandbox, folder: WorkingFolder) -> None:
    try:
        sandbox.send("kernel", folder.copied, folder.files)
        sandbox.receive()
    except Stopped as stop:
        raise GraderFault(f"IPython could not start in the sandbox: {stop.of('it')}.") from None


def _files_left(sandbox: Sandbox, room: int) -> dict[str, bytes]:
    """They are never written outside a sandbox, so their names can do no harm."""
    if room:
        sandbox.watch.restart()
        with contextlib.suppress(Stopped):
            sandbox.send("files", room)
            match sandbox.receive():
                case ["files", dict(files)]:
                    return {n: data for n, data in files.items() if type(n) is str and type(data) is bytes}
    return {}


def _run_steps(sandbox: Sandbox, steps: dict[int, Step], run: Run) -> bool:
    """Say whether the end was reached."""
    room = MAX_KEPT
    out_of_stops = sum(steps[number].added for number in run.stops) >= ADDED_STOPS
    for number, step in steps.items():
        is_new = step.added and number not in run.outputs and number not in run.stops
        if is_new and (out_of_stops or sandbox.watch.has_used(ADDED_ALLOWANCES)):
            run.cuts[number] = 0
            run.stops[number] = Stopped("{subject} was not run, as added cells took too long")
        if run.cuts.get(number) == 0:
            continue
        statement = 0
        sandbox.watch.restart()
        try:
            sandbox.send("run", step.source, run.cuts.get(number), step.is_test)
            while (message := sandbox.receive())[0] == "at":
                statement += 1
            outputs = _read_outputs(message, number, run)
        except Stopped as stop:
            run.cuts[number] = 0 if number in run.cuts else statement
            run.stops.setdefault(number, stop)
            return False
        room -= sum(len(output.text) + 100 for output in outputs)
        deciding = [Output(kind, text[:200]) for kind, text in outputs if kind in DECIDING]
        run.outputs[number] = outputs if room > 0 else deciding
    return True


def _read_outputs(message: list[Any], number: int, run: Run) -> list[Output]:
    match message:
        case ["ran", list(items), gap, asked] if len(items) <= MAX_OUTPUTS + len(KINDS):
            if isinstance(gap, list) and [type(part) for part in gap] == [str, str]:
                run.gaps[number] = Gap(gap[0], gap[1][:200])
            if asked is True:
                run.asked.add(number)
            return [_read_output(item) for item in items]
    raise Garbled()


def _read_output(item: Any) -> Output:
    match item:
        case [str(kind), str(text)] if kind in KINDS:
            return Output(kind, text[: MAX_PICTURE if kind == "picture" else MAX_TEXT])
    raise Garbled()
