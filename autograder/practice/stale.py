"""Noticing that a cell failed before it set a name, which then still holds its earlier value."""

import re
from typing import Any

_BINDS = re.compile(r"^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)


class FailedCells:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._before: dict[str, Any] = {}
        self._left: dict[str, tuple[Any, str]] = {}
        if "get_ipython" in namespace:
            events = namespace["get_ipython"]().events
            events.register("pre_run_cell", self._starting)
            events.register("post_run_cell", self._ended)

    def error_behind(self, name: str) -> str:
        """The kind of error that kept `name` from getting its new value, if one did."""
        value, error = self._left.get(name, (None, ""))
        return error if self._namespace.get(name) is value else ""

    def _starting(self, info: Any) -> None:
        names = (function or variable for function, variable in _BINDS.findall(info.raw_cell or ""))
        self._before = {name: self._namespace.get(name) for name in names}

    def _ended(self, result: Any) -> None:
        error = result and (result.error_before_exec or result.error_in_exec)
        for name, value in self._before.items():
            self._left.pop(name, None)
            if error and self._namespace.get(name) is value:
                self._left[name] = value, type(error).__name__
        self._before = {}
