"""Where Linlab runs."""

import os
import sys

from autograder.core.errors import LinlabError

SEE_DOCTOR = "Run `linlab doctor` for the next step."


def in_container() -> bool:
    """In Linlab's own image, whose Dockerfile sets this."""
    return "LINLAB_CONTAINER" in os.environ


def refuse_windows() -> None:
    """Linlab could neither keep a course private there, nor read hand-ins safely."""
    if sys.platform == "win32":
        raise LinlabError(f"On Windows, Linlab runs in a container or in WSL 2. {SEE_DOCTOR}")
