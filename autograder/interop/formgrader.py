"""The step that is put into formgrader's page for marking."""

import html
from typing import Any


def escape_names(notebook: Any, resources: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Formgrader puts these into its page as they are, and a student may choose their name in an LMS."""
    for key in ("first_name", "last_name", "student", "notebook_path"):
        if resources.get(key):
            resources[key] = html.escape(resources[key])
    return notebook, resources
