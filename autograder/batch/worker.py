"""Grading hand-ins one after another with one warm grader. A fault comes back as a value."""

import shutil
import tempfile
import traceback
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from autograder.batch.plan import Plan
from autograder.core.errors import GraderFault, LinlabError
from autograder.gradebook.submission import find_submission
from autograder.intake.handin import HandIn
from autograder.kinds.protocol import Graded, Grader


@dataclass(frozen=True)
class Outcome:
    student: str
    hand_in: str = ""  # the digest of what was graded
    graded: Graded | None = None
    fault: str = ""  # why it is ungraded, which is never the student's doing


class Worker(ExitStack):
    """Closing it ends its sandboxes. The next hand-in starts new ones."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self._warm: Grader[Any] | None = None

    def grade_folder(self, student: str) -> Outcome:
        try:
            hand_in = find_submission(self.plan.assignment.course, self.plan.assignment.name, student).hand_in
        except OSError as error:
            return Outcome(student, fault=str(error))
        return self.grade(student, hand_in)

    def grade(self, student: str, hand_in: HandIn) -> Outcome:
        grader = self._grader()
        try:
            graded = grader.grade(hand_in)
            self._require_room()
            graded.result.model_dump_json()  # what cannot be stored must fail here, and only for this student
            return Outcome(student, hand_in.digest, graded)
        except Exception as error:
            self.close()  # the next hand-in starts afresh
            place = traceback.extract_tb(error.__traceback__)[-1]
            known = isinstance(error, LinlabError | OSError)
            fault = str(error) if known else f"{error!r} in {place.name}, line {place.lineno}"
            return Outcome(student, fault=fault)

    def _require_room(self) -> None:
        """On a full disk, right code that writes a file would fail as if by the student's mistake."""
        folder, needed = tempfile.gettempdir(), self.plan.assignment.course.settings.limits.scratch_mb
        if shutil.disk_usage(folder).free < needed << 20:
            raise GraderFault(f"{folder} has less than the {needed} MB free that a sandbox may write.")

    def _grader(self) -> Grader[Any]:
        if self._warm is None:
            self.close()  # what a start that failed has left
            self.callback(setattr, self, "_warm", None)
            server = self.enter_context(self.plan.assignment.sandboxes(self.plan.confined))
            grader = self.plan.assignment.grader(server)
            server.wait_until_ready()
            self._warm = grader
        return self._warm
