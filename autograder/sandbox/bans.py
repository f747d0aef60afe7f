"""Noticing the banned functions that a graded call really reaches, under whatever name."""

import inspect
import pkgutil
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.sandbox.standins import Substitutes


def redirect(function: Any, target: Callable[..., Any]) -> bool:
    """Make a Python function call `target` instead, in place, so that every alias follows."""

    def relay(*args: Any, _target: Any = None, **kwargs: Any) -> Any:
        return _target(*args, **kwargs)

    if not isinstance(function, types.FunctionType) or function.__closure__:
        return False
    function.__code__, function.__kwdefaults__ = relay.__code__, {"_target": target}
    return True


class Guard:
    """Watches functions, and serves stand-ins for the libraries that are off limits.

    With stand-ins a grade does not depend on whether SciPy is installed, and importing it beside an answer
    is free. `called` collects what was reached inside a `with` block.
    """

    def __init__(self, libraries: list[str], functions: list[str]) -> None:
        self.judging = False
        self.called: set[str] = set()
        sys.meta_path.insert(0, Substitutes(libraries, lambda name: OffLimits(name, self)))
        for name in functions:
            self._watch(name)

    def __enter__(self) -> None:
        self.judging, self.called = True, set()

    def __exit__(self, *_: object) -> None:
        self.judging = False

    def _watch(self, name: str) -> None:
        owner, _, attribute = name.rpartition(".")
        found = pkgutil.resolve_name(name)
        inner = inspect.unwrap(found)
        # Matplotlib inverts its own transforms, which is no use of a banned function by the student.
        if isinstance(inner, types.FunctionType) and not inner.__closure__:
            original = types.FunctionType(inner.__code__, inner.__globals__, argdefs=inner.__defaults__)
            original.__kwdefaults__ = inner.__kwdefaults__
            redirect(inner, self._noting(name, original, "matplotlib.", depth=2))
        else:
            setattr(pkgutil.resolve_name(owner), attribute, self._noting(name, found, "matplotlib."))
        # NumPy's compiled routine of the same name. NumPy itself uses some of them for other purposes.
        compiled = np.linalg._umath_linalg
        if owner == "numpy.linalg" and hasattr(compiled, attribute):
            setattr(compiled, attribute, self._noting(name, getattr(compiled, attribute), "numpy."))

    def _noting(
        self, name: str, function: Callable[..., Any], unless_from: str, depth: int = 1
    ) -> Callable[..., Any]:
        def noted(*args: Any, **kwargs: Any) -> Any:
            if not sys._getframe(depth).f_globals.get("__name__", "").startswith(unless_from):
                self.called.add(name)
            return function(*args, **kwargs)

        return noted


class OffLimits(types.ModuleType):
    def __init__(self, name: str, guard: Guard) -> None:
        super().__init__(name)
        self._guard = guard

    def __getattr__(self, name: str) -> "OffLimits":
        if name.startswith("__"):
            raise AttributeError(name)
        return OffLimits(f"{self.__name__}.{name}", self._guard)

    def __instancecheck__(self, _: object) -> bool:
        return False

    def __call__(self, *args: Any, **kwargs: Any) -> "OffLimits":
        if not self._guard.judging:
            return self
        self._guard.called.add(self.__name__)
        raise RuntimeError(f"{self.__name__} is off limits, so a graded function cannot call it")
