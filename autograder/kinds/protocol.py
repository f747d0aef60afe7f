"""What the engine asks of an assignment, whatever its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from autograder.core.errors import LinlabError, Unreadable
from autograder.core.messages import ENGLISH, Language
from autograder.core.result import Result
from autograder.course.layout import Course
from autograder.course.questions import Question
from autograder.intake.handin import HandIn
from autograder.kinds.fingerprint import fingerprint_of
from autograder.sandbox.client import ForkServer

AnswerKind = Literal["right", "lazy", "mistake"]
FoundWork = TypeVar("FoundWork")


class Recognised(Protocol):
    """The work in a hand-in."""

    def answers_digest(self) -> str:
        """Equal for two hand-ins with the same answers, whatever their outputs and file names."""

    def proper_names(self) -> dict[str, str]:
        """What its files should be called in submitted/, by their present names."""


class Graded(NamedTuple):
    result: Result
    notebooks: dict[str, str]  # for formgrader, by file name


def require_exercise(only: str | None, names: Collection[str]) -> None:
    if only and only not in names:
        raise LinlabError(f"There is no exercise {only!r}. Choose from: {', '.join(names)}.")


class Grader(ABC, Generic[FoundWork]):
    """The steps that every kind takes: from a hand-in to its work, and from findings to a `Result`."""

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


@dataclass(frozen=True)
class Outline:
    """What the pages tell of an assignment itself. It holds none of the solutions' code."""

    course: str
    name: str
    title: str
    sections: dict[str, str] = field(default_factory=dict)  # by exercise, the part of the lesson to revisit
    prompts: dict[str, str] = field(default_factory=dict)  # by written question
    questions: dict[str, Question] = field(default_factory=dict)  # of a quiz
    labels: dict[str, str] = field(default_factory=dict)  # by written question, such as "Question 1"


class Trial(NamedTuple):
    """One answer that an audit graded."""

    assignment: str
    exercise: str
    seed: int
    kind: AnswerKind
    name: str
    breach: str = ""
    tests: tuple[str, ...] = ()
    caught_by: tuple[str, ...] = ()
    cpu_seconds: float = 0.0
    practice: Literal["", "passed", "stopped", "named"] = ""  # what the notebook's check made of it, if tried


class Answers(NamedTuple):
    """To one exercise, as the text of its cell, for simulated students to choose from."""

    right: list[str]  # the model solution first
    wrong: list[str]
    endless: str


class Assignment(Protocol):
    """A kind inherits from this, and leaves out the methods with a body that do not apply to it."""

    course: Course
    name: str

    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name

    def is_of_this_kind(self) -> bool: ...

    def build(self) -> list[Path]:
        """Return the files that changed. On an error nothing has been written."""

    def translate(self) -> None:
        """Put what has been built into the course's language. `build` does so too, and takes longer."""

    def require_built(self) -> None:
        """Refuse notebooks that are missing, or older than their source."""

    def require_releasable(self) -> None:
        """Also refuse a released notebook whose checks or language are out of date, which grading allows."""
        self.require_built()

    def recognise(self, hand_in: HandIn) -> Recognised:
        """For collecting and for grading alike. It raises `Unreadable`, with the cause."""

    def grader(self, server: ForkServer) -> Grader[Any]: ...

    def fingerprint(self) -> str:
        """Of all but the hand-in that a result depends on, the drawn examples too. Deadlines are not."""
        return fingerprint_of(self.course, self.name)

    def prepare(self) -> None:
        """Settle once what every worker needs. The assignment is then pickled for them."""
        self.require_built()

    def outline(self, language: Language = ENGLISH) -> Outline:
        return Outline(self.course.settings.course_id, self.name, self.name)

    def texts(self) -> list[tuple[str, str]]:
        """All of its own that a student can read and a catalogue can translate, each with its place."""
        return []

    def model_failures(self, can_confine: Callable[[], bool]) -> list[str]:
        """Where the built model solution fails in the sandbox, if `build` itself cannot know."""
        return []

    def audit(self, seed: int, only: str | None, confined: bool) -> list[Trial]:
        """Seed 0 is the course's own."""
        return []

    def sample_answers(self) -> dict[str, Answers]:
        raise LinlabError(f"{self.name} has no catalogue of answers for a simulated class.")

    def one_file(self) -> str | None:
        """The released notebook with the files beside it packed inside, where the kind can do that."""
        return None

    def moodle_xml(self) -> str:
        raise LinlabError(f"{self.name} is not a quiz. For grades, use --format moodle.")

    def needs_pandas(self) -> bool:
        """Whether every hand-in imports it. It is then imported once, before the sandboxes are forked."""
        return False

    def sandboxes(self, confined: bool) -> ForkServer:
        course, settings = self.course, self.course.settings
        return ForkServer(
            course.root,
            course.released(self.name),
            settings.limits,
            confined,
            settings.libraries,
            self.needs_pandas(),
        )
