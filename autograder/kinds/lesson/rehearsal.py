"""Putting the course's own answers through the notebook's check, as a student would run its cells."""

import contextlib
import io
import symtable
import sys
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

from autograder.core import chunks
from autograder.course.master import HELPERS, Master, text_of
from autograder.intake.borrow import offers_of
from autograder.kinds.lesson.catalogue import model_namespace
from autograder.kinds.protocol import Trial


class Rehearsal:
    def __init__(self, master: Master, helpers: str, folder: Path) -> None:
        """`folder` holds the files that are beside the notebook."""
        self._master, self._folder = master, folder
        self._installed: dict[str, Any] = {}
        exec(helpers, self._installed)
        if needed := _needed_by_the_checks(master):
            known, shown = set(sys.modules), model_namespace(master, folder)
            with (
                contextlib.chdir(folder),
                contextlib.redirect_stdout(io.StringIO()),
                mock.patch.multiple(sys, path=[str(folder), *sys.path], dont_write_bytecode=True),
            ):
                exec(needed, shown)
            for module in {path.stem for path in folder.glob("*.py")} - known:
                sys.modules.pop(module, None)  # the next lesson has its own
            self._installed = shown | self._installed

    def check(self, name: str, cells: list[str]) -> AssertionError | None:
        """How the check of `name` fails once `cells` have run on top of the model solution, if it does."""
        namespace, model = model_namespace(self._master, self._folder), self._master.model_solution()
        for key, value in self._installed.items():
            namespace.setdefault(key, value)
        (check,) = (cell for cell in self._master.having("check") if cell.name == name)
        with (
            contextlib.chdir(self._folder),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            try:
                for cell in [*(cell for cell in cells if cell not in model), text_of(check.released)]:
                    exec(cell, namespace)
            except AssertionError as failure:
                return failure
        return None

    def judge(self, trial: Trial, cells: list[str]) -> Trial:
        failure = self.check(trial.exercise, cells)
        named, said = getattr(failure, "mistakes", ()), str(failure).partition("\n")[0]
        breach = ""
        if failure and trial.kind == "right":
            breach = f"is right, but the notebook's check objects: {said}"
        practice: Any = "named" if trial.name in named else "stopped" if failure else "passed"
        return trial._replace(breach=trial.breach or breach, practice=practice)


def _needed_by_the_checks(master: Master) -> str:
    """The statements of the shown cells that set what a check mentions, and what those mention in turn."""
    wanted: set[str] = set()
    taken = []
    for cell in reversed(master.having("shown", "check")):
        for part in reversed(chunks.split(cell.text)) if cell.name != HELPERS else ():
            names = chunks.variables(part.text) | {name for name, _ in offers_of([part.text])}
            if cell.role == "check" or names & wanted:
                taken += [part.text] * (cell.role == "shown")
                wanted |= _globals_in(part.text)
    return "\n".join(reversed(taken))


def _globals_in(code: str) -> set[str]:
    tables, names = [symtable.symtable(code, "cell", "exec")], set()
    for table in tables:
        tables += table.get_children()
        names |= {one.get_name() for one in table.get_symbols() if one.is_global() and one.is_referenced()}
    return names
