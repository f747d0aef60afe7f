"""One program in the sandbox, started again without its runaway statements whenever it has to be stopped."""

import contextlib
import time
from typing import Any

from autograder.checks.calls import BUILD, Call, Error, Frame, Garbled, Reply, Step, Stopped
from autograder.core.messages import Message
from autograder.course.master import Master
from autograder.intake.graft import GIVEN, Code
from autograder.kinds.shared.program import Program
from autograder.sandbox import wire
from autograder.sandbox.client import ForkServer, Sandbox
from autograder.sandbox.lent import Helper
from autograder.sandbox.libraries import offered_modules
from autograder.sandbox.replies import pack_step, read_error, read_reply, request_for
from autograder.sandbox.watch import Watch

MAX_RESTARTS = 40
# In allowances, which are one statement's limit of time. Past the first, only definitions are run.
LOAD_ALLOWANCES, MOST_WASTED = 3, 12


class Session(contextlib.AbstractContextManager["Session"]):
    def __init__(self, server: ForkServer, master: Master, program: Program) -> None:
        self._server, self._master, self.program = server, master, program
        self._sandbox: Sandbox | None = None
        self._hopeless: Stopped | None = None
        self._out_of_memory: Error | None = None
        self._replaced: dict[str, Helper] = {}
        self._while_loading = False
        self._latest: dict[str, tuple[Call, Reply]] = {}  # by class
        self._model: Session | None = None
        self.forwarded: set[str] = set()

    def replace(self, helpers: dict[str, Helper], while_loading: bool = False) -> None:
        """Answer calls of `helpers` with the model solution, which runs in a sandbox of its own.

        It is never readable from the student's, and hostile arguments cannot harm the grader.
        """
        cells = [Code(GIVEN, text, given=True) for text in self._master.model_solution()]
        self._replaced, self._model = helpers, Session(self._server, self._master, Program(cells))
        self._while_loading = while_loading

    def begin(self) -> None:
        """Have the program loaded, and start a new allowance of time."""
        if self._hopeless:
            raise self._hopeless
        if self._sandbox:
            # What one exercise has used up must not be missed by the next.
            self._sandbox.watch.check_holdings()
            if self._sandbox.watch.over_limit or self._out_of_memory or not _is_in_step(self._sandbox):
                self.close()
        self._out_of_memory = None
        self._sandbox = self._sandbox or self._load()
        self._sandbox.watch.restart()
        if self._model:
            self._model.begin()

    @property
    def cpu_used(self) -> float:
        return self._sandbox.watch.cpu_used if self._sandbox else 0.0

    def call(self, call: Call) -> Reply:
        reply = self._exchange(request_for(call, self._latest.pop(call.name, None)), call)
        if call.form == "class":
            self._latest[call.name] = call, reply
        return reply

    def value_of(self, variable: str) -> Reply:
        return self.call(Call(variable, (), {}, form="variable"))

    def lend(self, request: list[Any], call: Call, borrower: Sandbox) -> Reply:
        """Answer a call from another sandbox, whose limits are the ones that end a loop of such calls."""
        assert self._sandbox
        self._sandbox.watch.restart()
        reply = self._exchange(request, call)
        borrower.watch.charge(self.cpu_used)
        return reply

    def _exchange(self, request: list[Any], call: Call) -> Reply:
        assert self._sandbox, "begin() comes first"
        sandbox = self._sandbox
        try:
            sandbox.send("call", request, call.meets_tables)
            while (message := sandbox.receive())[0] == "ask":
                self._answer(sandbox, message, call)
            if message[0] != "done":
                raise Garbled()
            reply = read_reply(message[1:], call.gives_tables)
            if reply.changed and not set(reply.changed) <= set(range(len(call.values))):
                raise Garbled()
            if reply.error and "MemoryError" in reply.error.kinds:
                self._out_of_memory = self._out_of_memory or reply.error
            return reply
        except BaseException as stop:
            if isinstance(stop, Stopped) and not isinstance(stop, Garbled):
                stop.frames = tuple(Frame(*place, "") for place in reversed(sandbox.whereabouts()))
                if self._out_of_memory and not stop.frames:  # too little was left to say where again
                    stop.frames = self._out_of_memory.frames
            self.close()
            raise

    def _answer(self, sandbox: Sandbox, message: list[Any], during: Call) -> None:
        started = time.thread_time()
        sandbox.send(*self._answer_to(sandbox, message, during))
        sandbox.watch.charge(time.thread_time() - started)

    def _answer_to(self, sandbox: Sandbox, message: list[Any], during: Call) -> tuple[str, Any]:
        try:
            _, target, packed = message
            if type(target) is int:
                args, kwargs = wire.unpack(packed, tables=during.meets_tables)
                return "answer", wire.pack(during.values[target](*args, **kwargs))
            if self._model is None or target not in self._replaced:
                raise Garbled()
            helper = self._replaced[target]
            request, call = _lent_call(target, helper, *wire.unpack(packed, tables=bool(helper.meets_tables)))
        except Exception as error:
            kind = type(error).__name__
            return "refuse", f"the function that you were given could not use these arguments ({kind})"
        self.forwarded.add(target)
        reply = self._model.lend(request, call, sandbox)
        if helper.form == "class":
            kinds, why = reply.error[:2] if reply.error else ((), "")
            return "answer", wire.pack((reply.value, kinds, why))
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
                if not self._learn_from(stop, step, sandbox.watch):
                    self._hopeless = stop
                    raise
            except BaseException:
                sandbox.close()
                raise

    def _learn_from(self, stop: Stopped, step: list[tuple[int, int]], watch: Watch) -> bool:
        """Leave out what ran away. False when nothing more can be left out."""
        program = self.program
        could_run_less = program.wasted < LOAD_ALLOWANCES
        program.wasted += watch.allowances_used
        if could_run_less and (watch.over_limit or not step):
            program.wasted = max(program.wasted, LOAD_ALLOWANCES)
            clause = stop.of(Message("Code outside the functions"))
            program.note_stop(Message("{stop}, so only definitions were run.", stop=clause))
            return True
        if not step or len(program.skip) >= MAX_RESTARTS or program.wasted > MOST_WASTED:
            return False
        program.skip += step
        line, clause = program.line_at((Frame(*step[0], ""),)), stop.of(Message("Code outside a function"))
        where = line.message if line else GIVEN
        program.note_stop(Message("{stop}, and was skipped ({where}).", stop=clause, where=where))
        return True

    def _run_cells(self, sandbox: Sandbox, step: list[tuple[int, int]]) -> None:
        """Load the program, keeping in `step` the statement that would be to blame."""
        program, master = self.program, self._master
        watched = sorted({name for exercise in master.exercises.values() for name in exercise.bans})
        code = [cell.text for cell in program.cells], program.skip, program.wasted >= LOAD_ALLOWANCES
        offered = offered_modules(self._server.libraries)
        if self._model and self._while_loading:
            self._model.begin()
            sandbox.send("forward", self._replaced)
        defined = [name for name, exercise in master.exercises.items() if exercise.form != "variable"]
        sandbox.send("load", *code, defined, list(master.off_limits), watched, offered)
        while True:
            match sandbox.receive():
                case ["at", int(cell), int(line)]:
                    if sandbox.watch.has_used(LOAD_ALLOWANCES):
                        step.clear()
                        raise Stopped("{subject} took too long in all", timeout=True)
                    step[:] = [(cell, line)]
                    sandbox.watch.restart()
                case ["ask", *_] as message if self._while_loading:
                    self._answer(sandbox, message, Call("", (), {}))
                case ["loaded", list(problems)]:
                    program.problems = [_read_problem(problem) for problem in problems[:200]]
                    break
                case _:
                    raise Garbled()
        sandbox.watch.check_holdings()
        if sandbox.watch.over_limit:
            raise sandbox.watch.over_limit
        if self._replaced and not self._while_loading:
            sandbox.send("forward", self._replaced)

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        self._latest.clear()
        try:
            if sandbox:
                sandbox.close()
        finally:
            if self._model:
                self._model.close()

    def __exit__(self, *_: object) -> None:
        self.close()


def _lent_call(name: str, helper: Helper, args: Any, kwargs: Any) -> tuple[list[Any], Call]:
    """The request for what a student's sandbox asks of a helper, which may be anything."""
    if helper.form != "class":
        call = Call(name, tuple(args), dict(kwargs), form=helper.form, gives_tables=True)
        return request_for(call, None), call
    match args:
        case [int(number), int(on), str(member), None | [*_] as given] if (
            given is not None if on == BUILD else helper.allows(member, given)
        ):
            step = Step(on, member, None if given is None else tuple(given), dict(kwargs))
            call = Call(name, step.args or (), step.kwargs, gives_tables=True)
            return [name, "lent", True, number, [pack_step(step)]], call
    raise ValueError(args)


def _is_in_step(sandbox: Sandbox) -> bool:
    """False if it has sent a reply too many, which would be taken for the answer to the next call."""
    sandbox.watch.restart()
    with contextlib.suppress(Stopped):
        sandbox.send("echo", number := time.monotonic_ns())
        match sandbox.receive():
            case ["echo", int(echoed)]:
                return echoed == number
    return False


def _read_problem(raw: Any) -> tuple[list[str], Error]:
    match raw:
        case [list(names), error]:
            return [name for name in names if isinstance(name, str)], read_error(error)
    raise Garbled()
