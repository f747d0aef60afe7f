"""The instructor's side of nbgrader's exchange. Students use nbgrader's own classes."""

from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError, default

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.gradebook.due_dates import show_due_dates
from autograder.interop.commands import Commands, commands_for


class _Step:
    """Takes the place of one of nbgrader's steps, and does `run` for each assignment."""

    def start(self: Any) -> None:
        with commands_for(self, ExchangeError) as commands:
            theirs = Path(self.root, self.coursedir.course_id)
            ours = commands.course.exchange / commands.course.settings.course_id
            if theirs.resolve() != ours.resolve():
                raise LinlabError(
                    f"nbgrader's settings put this course's exchange at {theirs}, and course.toml at {ours}. "
                    "Set exchange and course_id in course.toml only."
                )
            for assignment in commands.assignments():
                self.run(commands, assignment)


class Release(_Step, default.ExchangeReleaseAssignment):
    def run(self, commands: Commands, assignment: str) -> None:
        commands.run("release", assignment)


class Collect(_Step, default.ExchangeCollect):
    def run(self, commands: Commands, assignment: str) -> None:
        if self.before_duedate:
            raise LinlabError(
                "Linlab keeps every hand-in and counts the latest, so leave out before_duedate. "
                "What lateness costs is set under [late] in course.toml."
            )
        commands.run("collect", assignment)


class ReleaseFeedback(_Step, default.ExchangeReleaseFeedback):
    def run(self, commands: Commands, assignment: str) -> None:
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
