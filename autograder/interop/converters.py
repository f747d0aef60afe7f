"""Generate, Autograde and Generate Feedback.

nbgrader has no setting for a converter's class, only for its exporter. That is too late: by then it has
deleted the old output, and refused a hand-in that has no notebook of the right name. So importing this
module wraps the converters' `start`. A converter whose exporter is not one of these runs as it always did.
"""

from typing import Any

from nbconvert.exporters.notebook import NotebookExporter
from nbgrader.converters.base import BaseConverter, NbGraderException

from autograder.core.errors import LinlabError
from autograder.gradebook.database import connect
from autograder.gradebook.results import load_result
from autograder.gradebook.teams import authors
from autograder.interop.commands import Commands, commands_for


class Replacement(NotebookExporter):
    """Takes the place of the whole converter whose exporter it is."""

    @staticmethod
    def run(commands: Commands, assignment: str) -> None:
        raise NotImplementedError


class Build(Replacement):
    @staticmethod
    def run(commands: Commands, assignment: str) -> None:
        commands.run("build", assignment)


class Grade(Replacement):
    @staticmethod
    def run(commands: Commands, assignment: str) -> None:
        chosen = commands.students(assignment)
        for options in [[f"--student={student}"] for student in chosen] if chosen else [[]]:
            commands.run("grade", assignment, *options)
        with connect(commands.course) as db:
            for student in chosen or authors(commands.course, assignment):
                result = load_result(db, assignment, student)
                if result and result.status == "unreadable":
                    cause = f"The hand-in of {student} is unreadable, so it has no grade: {result.reason}."
                    if chosen == [student]:  # formgrader would say "Successfully autograded"
                        raise LinlabError(cause)
                    commands.log.warning("%s", cause)


class PreviewFeedback(Replacement):
    @staticmethod
    def run(commands: Commands, assignment: str) -> None:
        commands.feedback(assignment, "--preview")


def _start(converter: Any) -> None:
    if not issubclass(converter.exporter_class, Replacement):
        _stock_start(converter)
        return
    with commands_for(converter, NbGraderException) as commands:
        converter.run_pre_convert_hook()
        for assignment in commands.assignments():
            converter.exporter_class.run(commands, assignment)
        converter.run_post_convert_hook()


_stock_start, BaseConverter.start = BaseConverter.start, _start
