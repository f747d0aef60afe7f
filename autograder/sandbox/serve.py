"""The sandbox's side of the conversation. Nothing that it says is trusted.

-> ["ready"]                                     once confined, before any student's code
<- ["load", cells, skip, definitions_only, exercises, off_limits, watched, offered modules]
-> ["at", cell, step] ... ["loaded", problems]
<- ["call", what `Stage.invoke` takes, whether a test's function takes tables]
-> ["ask", function number or helper name, packed (args, kwargs)]  <- ["answer", packed]  or  ["refuse", why]
-> ["done", *what it reports]
<- ["echo", number]                              -> ["echo", number]
<- ["forward", helpers]                          from now on, in a load too, these are answered from outside
<- ["kernel", ...]                               from now on the conversation is that of `kernel`
"""

import functools
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from autograder.sandbox import bans, lent, standins, unattended, versions, wire
from autograder.sandbox.invoke import Stage
from autograder.sandbox.kernel import serve_cells
from autograder.sandbox.program import Loader, new_namespace

SMALL_QUESTION, ANSWERS_KEPT = 1 << 13, 512


class Discard(io.TextIOBase):
    """Prints cost no system call and no memory."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._reader = os.fdopen(descriptor, "rb", 1 << 16)
        self._recall = functools.lru_cache(ANSWERS_KEPT)(self._answer_to)

    def send(self, *message: Any) -> None:
        data = memoryview(wire.frame(list(message)))
        while data:
            data = data[os.write(self._descriptor, data) :]

    def receive(self) -> Any:
        (size,) = wire.HEADER.unpack(self._reader.read(wire.HEADER.size))
        return wire.unpack(self._reader.read(size))

    def ask(self, target: int | str, tables: bool, args: Any, kwargs: dict[str, Any]) -> Any:
        question = wire.pack([list(args), kwargs], tables)
        # A loop asks a helper the same thing again and again. A test's own function may count its calls.
        is_worth_keeping = isinstance(target, str) and len(question) <= SMALL_QUESTION
        answer = (self._recall if is_worth_keeping else self._answer_to)(target, question)
        return wire.unpack(answer, tables=True)

    def _answer_to(self, target: int | str, question: bytes) -> bytes:
        self.send("ask", target, question)
        kind, body = self.receive()
        if kind == "refuse":
            raise ValueError(body)
        return bytes(body)


def serve(descriptor: int) -> None:
    channel = Channel(descriptor)
    namespace = new_namespace()
    sys.stdout = sys.stderr = Discard()

    stage, meets_tables = Stage(namespace), False
    replace_helpers: Callable[[], object] = tuple

    def callback(number: int) -> Any:
        return lambda *args, **kwargs: channel.ask(number, meets_tables, args, kwargs)

    def progress(cell: int, line: int) -> None:
        channel.send("at", cell, line)
        replace_helpers()

    channel.send("ready")
    while True:
        match channel.receive():
            case ["load", cells, skip, definitions_only, exercises, off_limits, watched, offered]:
                standins.offer_only(offered)
                versions.even_out_versions()
                guard = bans.Guard(off_limits, watched)
                unattended.silence_displays()
                loader = Loader(namespace, exercises, progress)
                channel.send("loaded", loader.load(cells, set(skip), definitions_only))
                unattended.press_enter()
            case ["call", request, meets_tables]:
                replace_helpers()
                with guard:
                    report = stage.invoke(request, callback)
                channel.send("done", *report, sorted(guard.called))
            case ["kernel", copied, files]:
                serve_cells(channel.send, channel.receive, copied, files)
            case ["echo", number]:
                channel.send("echo", number)
            case ["forward", helpers]:
                replace_helpers = lent.lend(helpers, namespace, channel.ask)
