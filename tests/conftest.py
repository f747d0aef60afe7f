import json
import os
import shutil
from types import SimpleNamespace

from autograder.core.processes import ONE_THREAD

os.environ.update(ONE_THREAD)

import pytest
from hypothesis import HealthCheck, settings
from ordinary import write_assignment
from support import ROOT, copy_course, hand_in

from autograder.authoring.init import create_course
from autograder.batch.plan import make_plan
from autograder.batch.worker import Worker
from autograder.course.layout import Course
from autograder.course.master import model_answers
from autograder.demo.notebooks import fill_in
from autograder.kinds.lesson.examples import examples_for
from autograder.kinds.open import open_assignment

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
pytest_plugins = ["term_fixtures"]


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """A course that holds `perceptron`, with its examples drawn. Change only copies of it."""
    course = create_course(tmp_path_factory.mktemp("pristine"), only=["perceptron"], seed="tests")
    examples_for(course, "perceptron")
    return course


@pytest.fixture(autouse=True)
def usual_umask():
    """A command that runs in this process tightens it, which must not reach the next test."""
    yield
    os.umask(0o022)


@pytest.fixture
def course(pristine, tmp_path):
    return copy_course(pristine, tmp_path / "course")


@pytest.fixture
def old(tmp_path):
    """A course that was made, graded and marked with Linlab 0.1.0; upgrade/make_course.py says how."""
    shutil.unpack_archive(ROOT / "tests/upgrade/course-0.1.0.tar.xz", tmp_path / "old", filter="tar")
    return Course.open(tmp_path / "old")


@pytest.fixture(scope="session")
def grade(pristine):
    """Grade a `perceptron` notebook with a grader that stays warm, and return its Result."""
    with open_assignment(pristine, "perceptron").sandboxes(confined=True) as server:
        grader = make_plan(pristine, "perceptron", confined=True).assignment.grader(server)
        yield (
            lambda content, name="perceptron.ipynb", only=None: (
                grader.grade(hand_in(content, name), only).result
            )
        )


@pytest.fixture(scope="session")
def ordinary(pristine, tmp_path_factory):
    """The assignment of tests/ordinary, built, with `grade(only, **answers)` on a warm grader."""
    course = copy_course(pristine, tmp_path_factory.mktemp("ordinary") / "course")
    write_assignment(course)
    (lesson := open_assignment(course, "ordinary")).build()
    right = model_answers(lesson.master)
    with lesson.sandboxes(confined=True) as server:
        grader = lesson.grader(server)

        def grade(only, edit=lambda cells: cells, **answers):
            work = json.loads(fill_in(lesson.master, right | answers))
            work["cells"] = edit(work["cells"])
            result = grader.grade(hand_in(work, "ordinary.ipynb"), only).result
            return result.exercises[0] if only else result

        yield SimpleNamespace(course=course, lesson=lesson, right=right, grade=grade)


@pytest.fixture(scope="session")
def warm(pristine):
    with Worker(make_plan(pristine, "perceptron", confined=True)) as worker:
        yield worker


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed; on Debian, run `apt-get install chromium`")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker and its fixtures, but each audit goes to whichever worker is free."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem + item.path.parent.name))
