"""The settings that make stock nbgrader work on a Linlab course."""

from pathlib import Path
from typing import Any

from autograder.course.layout import Course


def configure_nbgrader(config: Any, root: Path) -> None:
    course = Course.open(root)
    config.CourseDirectory.root = str(course.root)
    config.CourseDirectory.course_id = course.settings.course_id
    config.CourseDirectory.release_directory = "assignments"
    # nbgrader releases every file that this does not name, and copies it beside each submission.
    config.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "private"]
    config.Exchange.root = str(course.exchange)
    config.Exchange.timezone = "UTC"  # it misreads offsets
    # An exporter and not a preprocessor, as nbgrader gives up on a damaged notebook before preprocessing it.
    config.Autograde.exporter_class = "autograder.batch.exporter.GradingExporter"
    config.GenerateFeedback.exporter_class = "autograder.feedback.formgrader.PageExporter"
    config.HTMLExporter.preprocessors = ["autograder.feedback.formgrader.escape_names"]
