"""The settings that make stock nbgrader work on a Linlab course.

Every course's nbgrader_config.py imports `configure_nbgrader` from here, so neither may move.
"""

import logging
from pathlib import Path
from typing import Any

from autograder.core.errors import LinlabError
from autograder.course.layout import Course


def configure_nbgrader(config: Any, root: Path) -> None:
    config.CourseDirectory.root = str(root.resolve())
    config.CourseDirectory.release_directory = "assignments"
    # nbgrader releases every file that this does not name, and copies it beside each submission.
    config.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "private"]
    config.Exchange.timezone = "UTC"  # it misreads offsets
    config.GenerateAssignment.exporter_class = "autograder.interop.converters.Build"
    config.Autograde.exporter_class = "autograder.interop.converters.Grade"
    config.GenerateFeedback.exporter_class = "autograder.interop.converters.PreviewFeedback"
    config.ExchangeFactory.release_assignment = "autograder.interop.exchange.Release"
    config.ExchangeFactory.collect = "autograder.interop.exchange.Collect"
    config.ExchangeFactory.release_feedback = "autograder.interop.exchange.ReleaseFeedback"
    config.ExchangeFactory.list = "autograder.interop.exchange.List"
    config.HTMLExporter.preprocessors = [
        "autograder.interop.formgrader.escape_names",
        "autograder.interop.formgrader.name_the_team",
    ]
    try:
        course = Course.open(root)
    except LinlabError as error:
        # If this raised, nbgrader would drop all of the above, and run students' code with no sandbox.
        logging.getLogger(__name__).warning("%s", error)
        return
    config.CourseDirectory.course_id = course.settings.course_id
    config.Exchange.root = str(course.exchange)
