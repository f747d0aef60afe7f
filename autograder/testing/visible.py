"""The helpers behind the visible checks. Run this cell once; there is no need to read it."""

import os
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np


class CheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        return [f"✗ {self}"]


def expect(actual: Any, expected: Any, what: str = "the result", tolerance: float = 1e-6) -> None:
    """Compare by value, so that lists, tuples and arrays all pass."""
    if actual is None and expected is not None:
        raise AssertionError(f"{what} is None. Is a return missing?")
    if expected is None or isinstance(expected, str | set | frozenset):
        same = (set(actual) if isinstance(expected, set | frozenset) else actual) == expected
    else:
        found, wanted = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
        if found.shape != wanted.shape:
            raise AssertionError(f"{what} has shape {found.shape}, but should have shape {wanted.shape}.")
        same = np.allclose(found, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
    if not np.all(same):
        raise AssertionError(f"{what} should be {expected}, but yours is {actual}.")


def check(name: str, passed: str = "passes the worked examples") -> Callable[[Callable[[], None]], None]:
    """Run the function below at once, and say in plain words how it went."""

    def run(examples: Callable[[], None]) -> None:
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise CheckFailed(
                "These checks award no points. Grade with `linlab grade`, in the course folder."
            )
        try:
            examples()
        except AssertionError as error:
            raise CheckFailed(f"{name}: {error}") from None
        except NotImplementedError as error:
            stub = traceback.extract_tb(error.__traceback__)[-1].name
            advice = "Replace its `raise NotImplementedError()` with your code, and run its cell again."
            raise CheckFailed(f"{stub} is not written yet. {advice}") from None
        except Exception as error:
            print(f"✗ {name} could not be checked, because of the {type(error).__name__} below.")
            raise
        print(f"✓ {name} {passed}.")

    return run
