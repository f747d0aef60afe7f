"""One program in the sandbox, started again without its runaway statements whenever it has to be stopped."""

import time
from dataclasses import dataclass, field
from typing import Any, Self

from autograder.course.master import Master
from autograder.grader.calls import Call, Error, Frame, Reply
from autograder.intake.graft import Code
from autograder.sandbox import wire
from autograder.sandbox.client import ForkServer, Sandbox
from autograder.sandbox.watch import Stopped

TIMEOUTS_BEFORE_DEFINITIONS_ONLY = 3
MAX_RESTARTS = 40
LOAD_ALLOWANCES = 3  # all top-level code together may take this many times one statement's limit


@dataclass
class Program:
    """A student's code, and what has been learnt from running it."""

    cells: list[Code]
    modules: dict[str, bytes] = field(default_factory=dict)
    skip: list[tuple[int, int]] = field(default_factory=list)
    timeouts: int = 0
    stopped: list[str] = field(default_factory=list)
    problems: list[tuple[list[str], Error]] = field(default_factory=list)  # names left undefined, and why

    def line_at(self, frames: tuple[Frame, ...]) -> str:
        """The innermost of the student's own lines, as 'cell 7, line 3: x = 1'."""
        for cell, line, _ in reversed(frames):
            if 0 <= cell < len(self.cells) and not self.cells[cell].given:
                code, lines = self.cells[cell], self.cells[cell].text.split("\n")
                if 0 < line <= len(lines):
                    return f"{code.label}, line {line}: {lines[line - 1].strip()[:200]}"
                return code.label
        return ""

    def note_stop(self, note: str) -> None:
        if note not in self.stopped and len(self.stopped) < 30:
            self.stopped.append(note)


class Session:
    def __init__(self, server: ForkServer, master: Master, program: Program) -> None:
        self._server, self._master, self.program = server, master, program
        self._sandbox: Sandbox | None = None
        self._hopeless: Stopped | None = None
        self._replaced: list[str] = []
        self._model: Session | None = None
        self.forwarded: set[str] = set()

    def replace(self, helpers: list[str]) -> None:
        """Answer calls of `helpers` with the model solution, which runs in a sandbox of its own.

        It is never readable from the student's, and hostile arguments cannot harm the grader.
        """
        cells = [Code("the course", text, given=True) for text in self._master.model_solution()]
        self._replaced, self._model = helpers, Session(self._server, self._master, Program(cells))

    def begin(self) -> None:
        """Have the program loaded, and start a new allowance of time."""
        if self._hopeless:
            raise self._hopeless
        self._sandbox = self._sandbox or self._load()
        self._sandbox.watch.restart()
        if self._model:
            self._model.begin()

    @property
    def cpu_used(self) -> float:
        return self._sandbox.watch.cpu_used if self._sandbox else 0.0

    def call(self, call: Call) -> Reply:
        return self._exchange(["call", call.name, call.packed(), list(call.kwargs)], call.values)

    def value_of(self, variable: str) -> Reply:
        return self._exchange(["get", variable], [])

    def _exchange(self, request: list[Any], arguments: list[Any]) -> Reply:
        assert self._sandbox, "begin() comes first"
        sandbox = self._sandbox
        try:
            sandbox.send(*request)
            while (message := sandbox.receive())[0] == "ask":
                started = time.thread_time()
                sandbox.send(*self._answer(message, arguments))
                sandbox.watch.charge(time.thread_time() - started)
            if message[0] != "done":
                raise Stopped.garbled()
            return Reply.read(message[1:])
        except BaseException:
            self.close()
            raise

    def _answer(self, message: list[Any], arguments: list[Any]) -> tuple[str, Any]:
        try:
            _, target, packed = message
            args, kwargs = wire.unpack(packed)
            if type(target) is int:
                return "answer", wire.pack(arguments[target](*args, **kwargs))
            if self._model is None or target not in self._replaced:
                raise Stopped.garbled()
            call = Call(target, tuple(args), dict(kwargs))
            call.packed()
        except Exception as error:
            return (
                "refuse",
                f"the function that you were given could not use these arguments ({type(error).__name__})",
            )
        self.forwarded.add(target)
        reply = self._model.call(call)
        return ("refuse", f"{target}: {reply.error}") if reply.error else ("answer", wire.pack(reply.value))

    def _load(self) -> Sandbox:
        program = self.program
        while True:
            sandbox = Sandbox(self._server, program.modules)
            step: list[tuple[int, int]] = []
            try:
                self._run_cells(sandbox, step)
                return sandbox
            except Stopped as stop:
                sandbox.close()
                if not step or len(program.skip) >= MAX_RESTARTS or program.timeouts > 8:
                    self._hopeless = stop
                    raise
                program.skip += step
                program.timeouts += stop.timeout
                where = program.line_at((Frame(*step[0], ""),)) or "a given cell"
                program.note_stop(f"Code outside a function {stop.reason}, and was skipped ({where}).")
            except BaseException:
                sandbox.close()
                raise

    def _run_cells(self, sandbox: Sandbox, step: list[tuple[int, int]]) -> None:
        """Load the program, keeping in `step` the statement that is running."""
        program, master = self.program, self._master
        watched = sorted({name for exercise in master.exercises.values() for name in exercise.bans})
        definitions_only = program.timeouts >= TIMEOUTS_BEFORE_DEFINITIONS_ONLY
        texts = [cell.text for cell in program.cells]
        sandbox.send("load", texts, program.skip, definitions_only, list(master.off_limits), watched)
        while True:
            match sandbox.receive():
                case ["at", int(cell), int(line)]:
                    if sandbox.watch.has_used(LOAD_ALLOWANCES):
                        if definitions_only:
                            step.clear()
                        else:
                            program.timeouts = TIMEOUTS_BEFORE_DEFINITIONS_ONLY - 1
                        raise Stopped("took too long in all", timeout=True)
                    step[:] = [(cell, line)]
                    sandbox.watch.restart()
                case ["loaded", list(problems)]:
                    program.problems = [_read_problem(problem) for problem in problems[:200]]
                    break
                case _:
                    raise Stopped.garbled()
        if self._replaced:
            sandbox.send("forward", self._replaced)

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        try:
            if sandbox:
                sandbox.close()
        finally:
            if self._model:
                self._model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _read_problem(raw: Any) -> tuple[list[str], Error]:
    match raw:
        case [list(names), error]:
            return [name for name in names if isinstance(name, str)], Error.read(error)
    raise Stopped.garbled()
