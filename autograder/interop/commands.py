"""Running a `linlab` command for one of nbgrader's steps, which a button, a command or its API started."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.teams import authors, load_teams


class Commands:
    def __init__(self, step: Any) -> None:
        self._asked, self.log = step.coursedir, step.log
        self.course = Course.open(Path(self._asked.root))

    def assignments(self) -> list[str]:
        """nbgrader takes a pattern wherever it takes a name."""
        pattern = self._asked.assignment_id
        found = [name for name in self.course.assignments() if fnmatchcase(name, pattern)]
        return found or [self.course.require(pattern)]

    def students(self, assignment: str) -> list[str] | None:
        """Those who were asked for, or None for the whole class."""
        pattern, left_out = self._asked.student_id or "*", self._asked.student_id_exclude
        if pattern == "*" and not left_out:
            return None
        team = load_teams(self.course, assignment).by_id.get(pattern)  # formgrader lists a team's folder too
        named = team.members if team and pattern in team.folders else ()
        everyone = authors(self.course, assignment)
        found = [
            s for s in everyone if (s in named or fnmatchcase(s, pattern)) and s not in left_out.split(",")
        ]
        if not found:
            raise LinlabError(
                f"There is no submitted/{pattern}/{assignment}/. Check the id, or collect first."
            )
        return found

    def feedback(self, assignment: str, *options: str) -> None:
        chosen = [f"--student={student}" for student in self.students(assignment) or ()]
        self.run("feedback", assignment, *options, *chosen)

    def run(self, *words: str) -> None:
        """In a process of its own, so that a button does and says exactly what the command does."""
        done = subprocess.run(
            [sys.executable, "-P", "-m", "autograder", *words],
            cwd=self.course.root,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        said = f"linlab {' '.join(words)}\n{done.stdout.rstrip()}"
        if done.returncode:
            raise LinlabError(said)
        self.log.info("%s", said)


@contextmanager
def commands_for(step: Any, failure: type[Exception]) -> Iterator[Commands]:
    """`failure` is the error that the step's callers in nbgrader expect."""
    try:
        yield Commands(step)
    except LinlabError as error:
        step.log.error("%s", error)
        raise failure(str(error)) from None
