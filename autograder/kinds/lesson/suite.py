"""An assignment's hidden tests. pytest collects them and resolves their fixtures once, not once a student."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

from autograder.checks.proxy import Interface
from autograder.core.errors import LinlabError

_UNUSED_PLUGINS = (
    "cacheprovider",
    "terminal",
    "faulthandler",
    "logging",
    "unraisableexception",
    "threadexception",
)


@dataclass(frozen=True)
class HiddenTest:
    id: str
    exercise: str
    title: str
    weight: float
    side: bool
    function: Callable[..., None]  # as written, perhaps under @given
    fixtures: dict[str, Any]
    place: str
    edge: str = ""  # the kind of slip that it tests for
    interface: Interface = field(default_factory=Interface)

    @property
    def is_drawn(self) -> bool:
        return hasattr(self.function, "hypothesis")

    @property
    def body(self) -> Callable[..., None]:
        return self.function.hypothesis.inner_test if self.is_drawn else self.function  # type: ignore[attr-defined]


def explain(error: BaseException, folder: Path) -> str:
    """An error in an author's file, with its file and line."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    ours = [_place(Path(file), line) for file, line in places if Path(file).parent == folder]
    message = error.msg if isinstance(error, SyntaxError) else str(error).strip().partition("\n")[0]
    return f"{ours[-1] if ours else folder}: {type(error).__name__}: {message}"


def _place(file: Path, line: int | None) -> str:
    return f"{Path(*file.parts[-4:])}:{line}"


class _Collector:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tests: list[HiddenTest] = []
        self.errors: list[str] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "exercise")

    @pytest.fixture(scope="session")
    def student(self) -> None:
        """A placeholder: each replay passes its own."""

    def pytest_exception_interact(
        self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]
    ) -> None:
        assert call.excinfo
        error = call.excinfo.value
        if isinstance(error, pytest.FixtureLookupError) and isinstance(node, pytest.Function):
            self.errors.append(f"{self._place_of(node)}: nothing supplies the argument {error.argname!r}")
        else:
            self.errors.append(explain(error.__cause__ or error, self.folder))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        item, place = pyfuncitem, self._place_of(pyfuncitem)
        mark, title = item.get_closest_marker("exercise"), inspect.getdoc(item.obj)
        wanted = inspect.signature(item.obj).parameters
        if mark is None or not title or "student" not in wanted or not mark.args[1] > 0:
            needs = (
                "@exercise or @side_condition with a positive weight, a `student` argument and a docstring"
            )
            self.errors.append(f"{place}: {item.name} needs {needs}")
            return True
        fixtures = {
            name: value for name, value in item.funcargs.items() if name in wanted and name != "student"
        }
        title = " ".join(title.partition("\n\n")[0].split())
        if hasattr(item, "callspec"):
            title += f" ({item.callspec.id})"
        name, weight, side = mark.args
        edge = mark.kwargs.get("edge", "")
        self.tests.append(HiddenTest(item.name, name, title, weight, side, item.obj, fixtures, place, edge))
        return True

    def _place_of(self, item: pytest.Function) -> str:
        return _place(item.path, (item.location[1] or 0) + 1)


def collect(folder: Path) -> list[HiddenTest]:
    """The tests in an assignment's `private/` folder, in the order written."""
    files = sorted(folder.glob("test_*.py"))
    for file in files:
        sys.modules.pop(file.stem, None)  # another course's tests may have had this name
    collector = _Collector(folder)
    options = ["-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}", "--import-mode=importlib"]
    options += ["--assert=plain", "--capture=no", *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS)]
    # Inside another pytest, its import hook would add the compared values to the tests' messages.
    finders = [finder for finder in sys.meta_path if type(finder).__name__ != "AssertionRewritingHook"]
    # Cached bytecode goes by the second and the size, so it could hide a quick mend of a test.
    with (
        mock.patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS=""),
        mock.patch.object(sys, "dont_write_bytecode", True),
        mock.patch.object(sys, "meta_path", finders),
    ):
        if files:
            pytest.main([*map(str, files), *options], plugins=[collector])
    if collector.errors:
        raise LinlabError(collector.errors[0])
    if not collector.tests:
        raise LinlabError(f"There are no tests in {folder}. Write them in test_{folder.parent.name}.py.")
    return collector.tests
