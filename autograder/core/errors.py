"""The failures that Linlab reports in one line, without a traceback."""

from typing import Any

from autograder.core.messages import Message


class LinlabError(Exception):
    """A command cannot do its job. The message names the cause and the next step."""


class GraderFault(LinlabError):
    """Linlab or a hidden test went wrong, so the submission must stay ungraded."""


class Unreadable(Exception):
    """A hand-in holds no work that can be graded. This is a result, not a failure."""

    def __init__(self, key: str, /, **fields: Any) -> None:
        super().__init__(cause := Message(key, **fields))
        self.cause = cause
