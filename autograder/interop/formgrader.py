"""The steps that are put into formgrader's page for marking."""

import html
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat.v4 import new_markdown_cell

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.teams import load_teams
from autograder.kinds.shared.annotate import markdown_cell


def escape_names(notebook: Any, resources: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Formgrader puts these into its page as they are, and a student may choose their name in an LMS."""
    for key in ("first_name", "last_name", "student", "notebook_path"):
        if resources.get(key):
            resources[key] = html.escape(resources[key])
    return notebook, resources


def name_the_team(notebook: Any, resources: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A marker must know whom a mark will reach."""
    folder = Path(resources["metadata"].get("path", "")).resolve()
    with suppress(LinlabError):  # marking can go on, and each button will name the cause
        if "student" in resources and folder.parts[-3:-2] == ("autograded",):
            team = load_teams(Course.open(folder.parents[2]), folder.name).by_id.get(folder.parent.name)
            if team and team.members[1:]:
                text = (
                    f"**This is the work of {team}.** Points and comments count for every member. To change "
                    "an answer's points or comment for this student alone, first type a number in its box "
                    "for extra credit; 0 will do."
                )
                notebook.cells.insert(0, new_markdown_cell(**markdown_cell(text, {})))  # type: ignore[no-untyped-call]
    return notebook, resources
