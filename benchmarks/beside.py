"""Hidden tests run beside the student's code, unconfined: in stock nbgrader's cells, and for the floor."""

import contextlib
import copy
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np


class LocalStudent:
    """The `student` fixture, as direct calls."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self.warnings: list[str] = []

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        def call(*args: Any, **kwargs: Any) -> Any:
            given = [copy.copy(value) for value in args]
            named = {key: copy.copy(value) for key, value in kwargs.items()}
            with warnings.catch_warnings(record=True, action="default") as caught:
                result = self._namespace[name](*given, **named)
            self.warnings = [str(warning.message) for warning in caught or ()]
            for before, after in zip([*args, *kwargs.values()], [*given, *named.values()], strict=True):
                assert not isinstance(before, np.ndarray) or before.tobytes() == after.tobytes()
            return result

        return call


def load_tests(source: str, examples: int) -> dict[str, Any]:
    """With no shrinking, which spares stock nbgrader seconds for each failure."""
    from hypothesis import HealthCheck, Phase, settings

    settings.register_profile(
        "cells",
        max_examples=examples,
        phases=[Phase.explicit, Phase.generate],
        derandomize=True,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("cells")
    tests: dict[str, Any] = {}
    exec(source, tests)
    return tests


def run_tests(tests: dict[str, Any], names: list[str], namespace: dict[str, Any]) -> None:
    """Run them all, as partial credit needs, and fail if any did."""
    passed = 0
    for name in names:
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            tests[name](student=LocalStudent(namespace))
            passed += 1
    assert passed == len(names)
