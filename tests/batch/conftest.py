import pytest
from batch.classes import dump, enrol, grade_warm
from support import copy_course

from autograder.core.files import read_tree


@pytest.fixture
def regrade(course, warm):
    return lambda **options: grade_warm(course, warm, **options)


@pytest.fixture(scope="session")
def unbroken(pristine, warm, tmp_path_factory):
    """The gradebook and graded notebooks that one undisturbed job leaves for a class of this size."""
    known = {}

    def state(size):
        if size not in known:
            course = copy_course(pristine, tmp_path_factory.mktemp("unbroken") / "course")
            enrol(course, size)
            grade_warm(course, warm)
            known[size] = dump(course), read_tree(course.root / "autograded")
        return known[size]

    return state


@pytest.fixture
def scratch(tmp_path):
    """A temporary folder for commands, so that what they leave behind shows."""
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"
