"""`linlab score`: judging loose files, and storing nothing."""

from collections.abc import Iterator
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.result import Result
from autograder.course.layout import Course
from autograder.intake.handin import read_files, read_folder
from autograder.kinds.open import open_assignment


def score_files(
    course: Course, assignment: str, paths: list[Path], only: str | None = None, confined: bool = True
) -> Iterator[Result]:
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise LinlabError(f"There is no file {path}.")
    opened = open_assignment(course, assignment)
    with opened.sandboxes(confined) as server:
        opened.prepare()  # while the sandboxes warm up
        grader = opened.grader(server)
        server.wait_until_ready()
        for path in paths:
            hand_in = read_folder(path) if path.is_dir() else read_files({path.name: path})
            yield grader.grade(hand_in, only).result
