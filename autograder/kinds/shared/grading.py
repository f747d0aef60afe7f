"""The steps that every kind's grader takes: from a hand-in to its work, and from findings to a `Result`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any, Generic, TypeVar

from autograder.core.errors import LinlabError, Unreadable
from autograder.core.result import Result
from autograder.intake.handin import HandIn
from autograder.kinds.protocol import Graded

FoundWork = TypeVar("FoundWork")


def require_exercise(only: str | None, names: Collection[str]) -> None:
    if only and only not in names:
        raise LinlabError(f"There is no exercise {only!r}. Choose from: {', '.join(names)}.")


class BaseGrader(ABC, Generic[FoundWork]):
    def __init__(self, name: str, points: dict[str, float], recognise: Callable[[HandIn], FoundWork]) -> None:
        self._name, self._points, self._recognise = name, points, recognise

    def grade(self, hand_in: HandIn, only: str | None = None) -> Graded:
        require_exercise(only, self._points)
        try:
            work = self._recognise(hand_in)
        except Unreadable as error:
            return Graded(self._result(only, status="unreadable", reason=error.cause), {})
        return self._grade(work, only)

    @abstractmethod
    def _grade(self, work: FoundWork, only: str | None) -> Graded: ...

    def _result(self, only: str | None, status: Any = "graded", **found: Any) -> Result:
        most = self._points[only] if only else sum(self._points.values())
        return Result(assignment=self._name, max_points=most, status=status, **found)
