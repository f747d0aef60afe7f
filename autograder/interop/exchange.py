"""The instructor's side of nbgrader's exchange. Students use nbgrader's own classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError, default

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.gradebook.due_dates import show_due_dates
from autograder.interop.commands import Commands, commands_for


class Release(default.ExchangeReleaseAssignment):
    def start(self) -> None:
        with _in_the_exchange(self) as commands:
            for assignment in commands.assignments():
                commands.run("release", assignment)


class Collect(default.ExchangeCollect):
    def start(self) -> None:
        with _in_the_exchange(self) as commands:
            if self.before_duedate:
                raise LinlabError(
                    "Linlab keeps every hand-in and counts the latest, so leave out before_duedate. "
                    "What lateness costs is set under [late] in course.toml."
                )
            for assignment in commands.assignments():
                commands.run("collect", assignment)


class ReleaseFeedback(default.ExchangeReleaseFeedback):
    def start(self) -> None:
        with _in_the_exchange(self) as commands:
            for assignment in commands.assignments():
                commands.feedback(assignment)


class List(default.ExchangeList):
    """Formgrader and `NbGraderAPI` list the exchange before they do anything else."""

    def ensure_root(self) -> None:
        """The first release makes the exchange, and formgrader hides that button if this fails."""
        if Path(self.root).exists():
            super().ensure_root()

    def start(self) -> Any:
        try:
            course = Course.open(Path(self.coursedir.root))
            with connect(course) as db:
                show_due_dates(course, db)
        except LinlabError as error:  # marking can go on, and each button will name the cause
            self.log.warning("%s", error)
        return super().start()


@contextmanager
def _in_the_exchange(step: Any) -> Iterator[Commands]:
    with commands_for(step, ExchangeError) as commands:
        course = commands.course
        theirs = Path(step.root, step.coursedir.course_id)
        ours = course.exchange / course.settings.course_id
        if theirs.resolve() != ours.resolve():
            raise LinlabError(
                f"nbgrader's settings put this course's exchange at {theirs}, and course.toml at {ours}. "
                "Set exchange and course_id in course.toml only."
            )
        yield commands
