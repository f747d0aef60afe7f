"""One graded class for the tests of marking."""

import pytest
from batch.classes import grade_warm
from marking.markers import ANSWERS, PICTURE, SCRIPT, Server
from support import copy_course, notebook, submit

from autograder.gradebook.database import connect

TORCH = (
    "def margins(Xh, y, w):\n    import torch\n    return (torch.tensor(y) * torch.tensor(Xh @ w)).numpy()"
)


@pytest.fixture(scope="session")
def unmarked(pristine, warm, tmp_path_factory):
    """Its code is right, but for one held exercise. Only the first question is answered."""
    course = copy_course(pristine, tmp_path_factory.mktemp("unmarked") / "course")
    for student, answer in ANSWERS.items():
        work = notebook(reading_the_bound=answer, **({"margins": TORCH} if student == "gil" else {}))
        for cell in work["cells"]:
            if "attachment:" in "".join(cell["source"]):
                cell["attachments"] = {"plot.png": {"image/png": PICTURE}}
        submit(course, student, work)
    submit(course, "cut", '{"cells": [')
    grade_warm(course, warm)
    with connect(course) as db:
        db.execute("UPDATE student SET first_name = ? WHERE id IN ('fay', 'gil')", (SCRIPT,))
    return course


@pytest.fixture
def course(unmarked, tmp_path):
    return copy_course(unmarked, tmp_path / "course")


@pytest.fixture
def serve(course):
    servers = []

    def start(port=0, where=course, assignment="perceptron"):
        servers.append(Server(where, assignment, port))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
