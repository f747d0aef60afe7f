"""`linlab score`: judging loose files, and storing nothing."""

from collections.abc import Iterator
from pathlib import Path

from autograder.course.layout import Course
from autograder.errors import LinlabError
from autograder.grader.kinds import open_grader
from autograder.grader.plan import make_plan, start_server
from autograder.intake.handin import read_files, read_folder
from autograder.result import Result


def score_files(
    course: Course, assignment: str, paths: list[Path], only: str | None = None, confined: bool = True
) -> Iterator[Result]:
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise LinlabError(f"There is no file {path}.")
    with start_server(course, course.require(assignment), confined) as server:
        grader = open_grader(make_plan(course, assignment, confined), server)
        server.wait_until_ready()
        for path in paths:
            yield grader.grade(
                read_folder(path) if path.is_dir() else read_files({path.name: path}), only
            ).result
